package fuzz_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/impl/tracking"
	"github.com/roamcheck/roamcheck/internal/testkit/toy"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
	"github.com/roamcheck/roamcheck/traces/replay"
)

// Without the go command no source is read. That has tests of its own, and would take half the time of these.
func TestMain(m *testing.M) {
	_ = os.Unsetenv("PATH")
	m.Run()
}

func campaign(t *testing.T, model spec.Model, o fuzz.Options, want checker.Verdict) *checker.Result {
	t.Helper()
	r, err := fuzz.Run(t.Context(), model, o)
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != want {
		t.Fatalf("want %s:\n%v", want, r)
	}
	for _, f := range r.Properties {
		if f.Verdict == checker.Violated {
			if again, err := replay.Trace(f.Trace, model); err != nil || again.Outcome != replay.Reproduced {
				t.Errorf("replay of %s = %+v, %v", f.Name, again, err)
			}
		}
	}
	return r
}

func TestSeedDecidesAllWhateverTheWorkers(t *testing.T) {
	for want, crashes := range map[checker.Verdict]string{checker.Passed: "0", checker.Violated: "2"} {
		o := fuzz.Options{
			Settings: spec.Settings{"nodes": "12", "node-failures": crashes}, Properties: []string{"mutual-exclusion", "starvation-freedom"},
			Seed: 7, Runs: 40, Workers: 1,
		}
		first := campaign(t, tracking.Tree, o, want)
		o.Workers = 8
		r := campaign(t, tracking.Tree, o, want)
		r.Seconds = first.Seconds
		if diff := cmp.Diff(first, r, cmp.Comparer(func(a, b *traces.Trace) bool { return a == b || a.Story() == b.Story() })); diff != "" {
			t.Errorf("1 worker and %d:\n%s", o.Workers, diff)
		}
		o.Seed++
		if campaign(t, tracking.Tree, o, want).Steps == first.Steps {
			t.Error("another seed took the same steps")
		}
	}
}

func TestFailureIsShrunkOnEventsAndParameters(t *testing.T) {
	o := fuzz.Options{Settings: spec.Settings{"node-failures": "1"}, Properties: []string{"mutual-exclusion"}}
	trace := campaign(t, tracking.Tree, o, checker.Violated).Finding("mutual-exclusion").Trace
	if len(trace.Steps) > 6 || trace.Parameters["nodes"] != "2" {
		t.Errorf("6 steps of 2 nodes suffice:\n%s", trace.Story())
	}
}

func TestLongQueueIsNotStarvation(t *testing.T) {
	campaign(t, toy.Queue(toy.Server{}, nil), fuzz.Options{Settings: spec.Settings{"nodes": "1500"}, Runs: 3}, checker.Passed)
}

func TestStarvationAmongOthersWhoKeepAskingIsALasso(t *testing.T) {
	trace := campaign(t, toy.Queue(toy.Server{LIFO: true}, nil), fuzz.Options{}, checker.Violated).Finding("starvation-freedom").Trace
	if trace.Loop == nil || *trace.Loop == len(trace.Steps) || len(trace.Steps) > 40 {
		t.Errorf("want a short lasso:\n%s", trace.Story())
	}
}

func TestStallWithNoRepeatedStateIsOnlySuspected(t *testing.T) {
	r := campaign(t, toy.Model(func(s *spec.System) {
		s.Node("a", toy.New(func(ctx spec.Context, n *toy.Node, e spec.Event) {
			n.N++
			ctx.SetTimer(0, e)
		}, "tick"))
		s.LeadsTo("done", nil, toy.Done)
	}), fuzz.Options{Runs: 2}, checker.Incomplete)
	if f := r.Finding("done"); f.Trace == nil || f.Trace.Violation || !strings.Contains(f.Reason, "suspected") {
		t.Errorf("want a suspicion with its trace:\n%v", r)
	}
}

func TestBoundGivesTheWorstValueMet(t *testing.T) {
	bounded := func(limit int) spec.Model { return toy.Queue(toy.Server{}, func(l *spec.Lock) { l.Overtaken(limit) }) }
	f := campaign(t, bounded(1_000_000), fuzz.Options{Runs: 20}, checker.Passed).Finding("fairness-bound")
	if *f.Worst < 19 || !strings.Contains(f.Trace.Summary, "its worst") {
		t.Errorf("the worst is %d, but any of 19 others can go first", *f.Worst)
	}
	campaign(t, bounded(*f.Worst-1), fuzz.Options{Runs: 20}, checker.Violated)
}

func TestUnmetSituationAndTimeLimitAreIncomplete(t *testing.T) {
	campaign(t, toy.Model(func(s *spec.System) {
		s.Node("a", toy.New(toy.Idle, "tick"))
		s.Sometimes("done", toy.Done)
	}), fuzz.Options{Runs: 5}, checker.Incomplete)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	r, err := fuzz.Run(ctx, tracking.Tree, fuzz.Options{Runs: 1 << 30})
	if err != nil || r.Verdict != checker.Incomplete || !strings.Contains(r.String(), "time limit") {
		t.Errorf("%v, %v", r, err)
	}
}

func TestShardsMakeTheSameRuns(t *testing.T) {
	o := fuzz.Options{Settings: spec.Settings{"nodes": "8"}, Runs: 10}
	whole := campaign(t, tracking.Tree, o, checker.Passed)
	var runs, steps int64
	for o.Shards, o.Shard = 3, 1; o.Shard <= o.Shards; o.Shard++ {
		r := campaign(t, tracking.Tree, o, checker.Passed)
		runs += r.Runs
		steps += r.Steps
	}
	if runs != whole.Runs || steps != whole.Steps || whole.Events["link-fail"] == 0 {
		t.Errorf("the shards made %d runs of %d steps:\n%v", runs, steps, whole)
	}
}

func TestHandlerThatHangsAtASmallerSizeLosesNoTrace(t *testing.T) {
	t.Parallel() // it only waits
	release := make(chan struct{})
	defer close(release)
	r := campaign(t, toy.Model(func(s *spec.System) {
		nodes := s.Int("nodes", spec.Size{Check: 1, Fuzz: 3, Min: 1})
		s.Nodes("n", nodes, toy.New(func(_ spec.Context, n *toy.Node, _ spec.Event) {
			n.Done = true
			if nodes == 1 {
				<-release
			}
		}, "tick"))
		toy.Never(s, toy.Done)
	}), fuzz.Options{}, checker.Violated)
	if nodes := r.Finding("never").Trace.Parameters["nodes"]; nodes != "3" {
		t.Errorf("the trace has %s nodes, want the 3 that failed", nodes)
	}
}

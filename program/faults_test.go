//go:build linux

package program_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces/replay"
)

// volatile is a register that keeps its value in memory. If it is mended, it is spared crashes.
func volatile(mended bool) spec.Model {
	return model(func(s *spec.System) {
		ids := program.Nodes(s, "n", s.Int("nodes", spec.Size{Check: 3, Min: 1}), func(p *program.Process) {
			defer panic("a deferred call has run")
			value := 0
			for call := range p.Calls() {
				if write, ok := call.(spec.Write); ok {
					value = write.Value
					p.Emit(spec.Reply{})
				} else {
					p.Emit(spec.Reply{Value: value})
				}
			}
		})
		s.Register(ids[:1])
		s.Allow(spec.NodeFail, 0, 3)
		if mended {
			s.Restrict("no crash", func(spec.State, spec.Occasion) bool { return false }, spec.NodeFail)
		}
		s.Allow(spec.Pause, 0, 3)
	})
}

func TestFailureIsShrunkAndReplayed(t *testing.T) {
	trace := breaks(t, volatile(false), "linearizable", "n0 crashes", "n0 restarts")
	if count(trace, spec.NodeFail, spec.Pause) != 1 || count(trace, spec.Request) != 2 || len(trace.Nodes) != 1 {
		t.Errorf("want one node, one fault and two calls:\n%s", trace.Story())
	}
	if again := must(replay.Trace(trace, volatile(false))); again.Outcome != replay.Reproduced || again.Trace.Story() != trace.Story() {
		t.Errorf("the replay is %s:\n%s", again.Outcome, again.Trace.Story())
	}
	if again := must(replay.Trace(trace, volatile(true))); again.Outcome != replay.Gone || !strings.Contains(again.Reason, "first differs at step") {
		t.Errorf("the replay on mended code is %s: %s", again.Outcome, again.Reason)
	}
}

func TestResultDoesNotDependOnWorkers(t *testing.T) {
	var counts []string
	for _, workers := range []int{1, 3} {
		r := must(fuzz.Run(t.Context(), volatile(true), fuzz.Options{Runs: 12, Workers: workers}))
		counts = append(counts, fmt.Sprint(r.Verdict, r.Steps, r.Events))
	}
	if counts[0] != counts[1] || !strings.HasPrefix(counts[0], "passed") {
		t.Error(counts)
	}
}

func TestProgramsAreNeverSearched(t *testing.T) {
	r := must(checker.Check(t.Context(), volatile(true), checker.Options{}))
	if r.Verdict != checker.Incomplete || !strings.Contains(r.Properties[0].Reason, "never searched") {
		t.Error(r)
	}
	if _, err := volatile(true).Start(nil); err == nil || !strings.Contains(err.Error(), "one by one") {
		t.Errorf("a scenario starts with %v", err)
	}
	if all := roamcheck.Verify(t, volatile(true), roamcheck.Runs(3)); len(all) != 1 || all[0].Verdict != checker.Passed {
		t.Error(all)
	}
}

func TestFailureThatDoesNotReplayIsIncomplete(t *testing.T) {
	if os.Getenv("MARK") == "" { // a child keeps its parent's
		t.Setenv("MARK", t.TempDir()+"/mark")
	}
	_, missing := os.Stat(os.Getenv("MARK"))
	if os.Getenv("ROAMCHECK_SEED") != "" { // the first child leaves a mark on the real disk, which the next one sees
		check(os.MkdirAll(os.Getenv("MARK"), 0o700))
	}
	r := must(fuzz.Run(t.Context(), alone(func(*program.Process) {
		fmt.Println("first:", missing != nil)
		if missing != nil {
			os.Exit(1)
		}
	}), fuzz.Options{Runs: 1}))
	if f := r.Finding(checker.WellBehaved); r.Verdict != checker.Incomplete || !strings.Contains(f.Reason, "first differs at step 1") {
		t.Error(r)
	}
}

func TestLateStartAndCrashForGood(t *testing.T) {
	passes(t, model(func(s *spec.System) {
		ids := program.Nodes(s, "n", 2, func(p *program.Process) {
			expect("a restart", p.Restarted(), "false")
			p.Emit(time.Now().Second() > 2)
		})
		s.StartLater(ids[1])
		s.CrashForGood()
		s.Allow(spec.NodeFail, 0, 1, ids[0])
		s.Sometimes("n1 starts late, and n0 is gone", func(state spec.State) bool {
			late, _ := program.Last[bool](state.Node(ids[1]))
			return late && !state.Node(ids[0]).Up()
		})
	}), 12)
}

func TestNodeCanFailItsTest(t *testing.T) {
	breaksAtOnce(t, alone(func(*program.Process) { t.Error("not so") }), "fails the test", "not so")
}

func TestBadModelsAreRefused(t *testing.T) {
	idle := func(*program.Process) {}
	for want, build := range map[string]func(*spec.System){
		"both handlers and programs": func(s *spec.System) {
			program.Node(s, "a", idle)
			s.Node("b", func(spec.Context) spec.Node { return nil })
		},
		"has no function":       func(s *spec.System) { program.Node(s, "a", nil) },
		"from a millisecond":    func(s *spec.System) { program.Length(s, 0) },
		"no fault of programs":  func(s *spec.System) { program.Allow(s, "floods", 1) },
		"this network has none": func(s *spec.System) { s.Allow(spec.Doze, 1, 1, program.Node(s, "a", idle)) },
	} {
		if _, err := fuzz.Run(t.Context(), model(build), fuzz.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

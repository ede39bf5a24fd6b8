//go:build linux

package register

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/internal/testkit/repeat"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
)

var keep = flag.String("keep", "", "save the traces of the known bugs in this `folder`")

func TestRunsRepeat(t *testing.T) { repeat.Twice(t, Model, nil, repeat.Size(10, 1000)) }

// A bug is one of the library's issues. It is looked for under all the faults and the whole workload.
type bug struct {
	issue, property string
	// feature is what the bug needs. The rivals are turned off, since their bugs would end the campaign first.
	feature string
	rivals  []string
	// hasCause reports whether a trace shows what the issue reports.
	hasCause func(*traces.Trace) bool
	// absentIn is at least ten times the runs that it takes to find the bug, on average.
	absentIn int
}

var bugs = []bug{
	{"695", "log-agreement", "fast-path", []string{"snapshots", "transfers", "far-commits"}, divergesAtUsurpedEntry, 3000},
	{"612", "convergence", "pipeline", []string{"snapshots", "transfers", "fast-path", "torn-appends"}, pipelineIsDeadlocked, 1300},
	{"696", "progress", "transfers", []string{"snapshots", "pipeline", "torn-appends"}, refusesForStuckTransfer, 1300},
}

var endlessSnapshots = bug{
	issue: "697", property: "replicas-advance", rivals: []string{"pipeline", "transfers", "fast-path", "torn-appends"}, hasCause: installsSnapshotsInVain,
}

func (b bug) options(off ...string) fuzz.Options {
	o := fuzz.Options{Settings: spec.Settings{}, Properties: []string{b.property}}
	for _, feature := range slices.Concat(b.rivals, off) {
		o.Settings[feature] = "off"
	}
	return o
}

// runsInAMinute are about what a minute of one core buys. A limit in runs gives the same result on every machine.
const runsInAMinute = 1000

func TestKnownBugsAreFoundOnNineSeedsOfTen(t *testing.T) {
	// The short form looks for two bugs, and stops at the first seed that shows each.
	for _, b := range bugs[:repeat.Size(2, len(bugs))] {
		t.Run(b.issue, func(t *testing.T) {
			if found := b.seedsThatShow(t, repeat.Size(1, 10)); found < repeat.Size(1, 9) {
				t.Errorf("it was found, with its cause and at most five faults, on %d seeds of 10", found)
			}
		})
	}
}

func TestEndlessSnapshotsAreFound(t *testing.T) {
	needed := repeat.Size(0, 1)
	if needed == 0 {
		t.Skip("it takes half a minute, so it needs -long")
	}
	if found := endlessSnapshots.seedsThatShow(t, needed); found < needed {
		t.Error("none of ten seeds shows it")
	}
}

// seedsThatShow tries ten seeds, or stops when enough of them have shown the bug.
func (b bug) seedsThatShow(t *testing.T, enough int) (found int) {
	for seed := uint64(1); seed <= 10 && found < enough; seed++ {
		if shown := b.search(t, seed); shown {
			found++
		}
	}
	return found
}

// search makes one campaign, and reports whether that shows the bug with its cause, in at most five faults.
func (b bug) search(t *testing.T, seed uint64) bool {
	o := b.options()
	o.Seed = seed
	o.Runs = runsInAMinute
	began := repeat.CPU()
	var searched time.Duration
	o.Progress = func(int64) { searched = repeat.CPU() - began }
	result := must(fuzz.Run(t.Context(), switched, o))
	trace := result.Finding(b.property).Trace
	if trace == nil || !trace.Violation {
		t.Logf("seed %d: %v", seed, result)
		return false
	}
	if *keep != "" {
		must(0, trace.Save(filepath.Join(*keep, fmt.Sprintf("%s-%d.json", b.issue, seed))))
	}
	t.Logf("seed %d: found in %d runs and %.0f CPU s; shrunk to %d faults and %d steps by %.0f s; has the cause: %v",
		seed, result.Runs, searched.Seconds(), faultsIn(trace), len(trace.Steps), (repeat.CPU() - began).Seconds(), b.hasCause(trace))
	return b.hasCause(trace) && faultsIn(trace) <= 5
}

func faultsIn(trace *traces.Trace) (count int) {
	for _, s := range trace.Steps {
		if slices.Contains([]string{"node-fail", "link-fail", "pause", "disk-fail"}, s.Event.Kind.String()) {
			count++
		}
	}
	return count
}

func TestBugsGoWithTheirFeatures(t *testing.T) {
	for _, b := range bugs {
		t.Run(b.issue, func(t *testing.T) {
			o := b.options(b.feature)
			o.Runs = repeat.Size(20, b.absentIn)
			if result := must(fuzz.Run(t.Context(), switched, o)); result.Verdict != results.Passed {
				t.Error(result)
			}
		})
	}
}

func TestFileSnapshotsNeedMoreThanPOSIXPromises(t *testing.T) {
	o := fuzz.Options{Settings: spec.Settings{"disks": "posix"}, Properties: []string{"linearizable"}, Runs: 200}
	result := must(fuzz.Run(t.Context(), Model, o))
	if f := result.Finding(checker.WellBehaved); f == nil || !strings.Contains(f.Reason, "panics") {
		t.Error(result)
	}
}

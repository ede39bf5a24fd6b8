//go:build linux

package register

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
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
	// absentIn is ten times the runs that it takes to find the bug, on average.
	absentIn int
}

var bugs = []bug{
	{"695", "log-agreement", "fast-path", []string{"snapshots", "transfers", "far-commits"}, divergesAtUsurpedEntry, 3000},
	{"612", "convergence", "pipeline", []string{"snapshots", "transfers", "fast-path", "torn-appends"}, pipelineIsDeadlocked, 1000},
	{"696", "progress", "transfers", []string{"snapshots", "pipeline", "torn-appends"}, refusesForStuckTransfer, 1000},
	{"697", "replicas-advance", "snapshots", []string{"pipeline", "transfers", "fast-path", "torn-appends"}, installsSnapshotsInVain, 1000},
}

// firstGroup returns what the pattern's group matches in the text, or "nothing".
func firstGroup(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return "nothing"
}

// told counts the steps of a trace that match a pattern.
func told(trace *traces.Trace, pattern string) (count int) {
	wanted := regexp.MustCompile(pattern)
	for _, s := range trace.Steps {
		if wanted.MatchString(s.Notes[0].String()) {
			count++
		}
	}
	return count
}

func leads(node string, trace *traces.Trace) bool {
	return strings.Contains(trace.Summary, node+": select in raft.(*Raft).leaderLoop")
}

// The nodes disagree on the very entry that a deposed leader made in its successor's term.
func divergesAtUsurpedEntry(trace *traces.Trace) bool {
	return told(trace, "dispatchLogs makes entry "+firstGroup(`at index (\d+)`, trace.Summary)+" in term") > 0
}

// The node whose transfer waits for a replication that has ended leads again, and refuses calls.
func refusesForStuckTransfer(trace *traces.Trace) bool {
	node := firstGroup(`(n\d): chan send in raft.\(\*Raft\).leadershipTransfer`, trace.Summary)
	return leads(node, trace) && told(trace, node+" reports Refused.*transfer in progress") > 0
}

// A leader's pipeline can take no request, since it waits to hand over a response that nobody reads.
func pipelineIsDeadlocked(trace *traces.Trace) bool {
	node := firstGroup(`(n\d): select in raft.\(\*netPipeline\).AppendEntries`, trace.Summary)
	return strings.Contains(trace.Summary, node+": select in raft.(*netPipeline).decodeResponses (net_transport.go:852)") && leads(node, trace)
}

// The follower keeps its stale entries when it installs a snapshot, and so rejects what comes next.
// The one at the snapshot's index has another term, or has been compacted while later ones remain.
func installsSnapshotsInVain(trace *traces.Trace) bool {
	node := firstGroup(`^(n\d)`, trace.Summary)
	return told(trace, node+" logs.*Installed remote snapshot") > 10 && told(trace, node+" logs.*(previous log term mis-match|failed to get previous log)") > 10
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
			found, needed := 0, repeat.Size(1, 9)
			for seed := 1; seed <= 10 && found < repeat.Size(1, 10); seed++ {
				if shown := b.search(t, uint64(seed)); shown {
					found++
				}
			}
			if found < needed {
				t.Errorf("it was found, with its cause and at most five faults, on %d seeds of 10", found)
			}
		})
	}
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

//go:build linux

package etcd

import (
	"strings"
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/internal/testkit/repeat"
	"github.com/roamcheck/roamcheck/spec"
)

func TestRunsRepeat(t *testing.T) { repeat.Twice(t, Model, nil, repeat.Size(5, 100)) }

// Progress is left out, since a crash during the very first start can keep the cluster from ever forming.
func TestRegisterIsLinearizable(t *testing.T) {
	roamcheck.Fuzz(t, Model, roamcheck.Only("linearizable"), roamcheck.Runs(repeat.Size(20, 1000)))
}

// A follower renames a snapshot over its database, and does not sync the folder.
func TestLostRenamingOfASnapshotGivesStaleReads(t *testing.T) {
	runs := repeat.Size(0, 3000)
	if runs == 0 {
		t.Skip("it takes minutes, so it needs the flag -long")
	}
	result := roamcheck.Fuzz(t, Model, roamcheck.Set("snapshots", "often"), roamcheck.Breaks("linearizable"), roamcheck.Runs(runs))
	if trace := result.Finding("linearizable").Trace; trace != nil && !strings.Contains(trace.Story(), ".snap.db to member/snap/db") {
		t.Errorf("the cause is another:\n%s", trace.Story())
	}
}

// Most crashes leave a server that panics, which roamcheck.Fuzz would stop at.
func TestUnsafeNoFsyncIsRefuted(t *testing.T) {
	options := fuzz.Options{Settings: spec.Settings{"fsync": "off"}, Properties: []string{"linearizable"}, Runs: repeat.Size(8, 400), KeepGoing: true}
	result := must(fuzz.Run(t.Context(), Model, options))
	t.Log(result)
	broken := []string{checker.WellBehaved}
	if options.Runs > 8 { // a lost write is far rarer than a panic
		broken = append(broken, "linearizable")
	}
	for _, name := range broken {
		if f := result.Finding(name); f == nil || f.Verdict != checker.Violated || !strings.Contains(f.Trace.Story(), "unsynced bytes of member/") {
			t.Errorf("%s is not violated by a loss of data", name)
		}
	}
}

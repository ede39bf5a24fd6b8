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

func needsLong(t *testing.T) {
	t.Helper()
	if repeat.Size(0, 1) == 0 {
		t.Skip("it takes a minute or more, so it needs the flag -long")
	}
}

// wantStory checks that a property is violated, and that the story has some words.
func wantStory(t *testing.T, result *checker.Result, property, words string) {
	t.Helper()
	f := result.Finding(property)
	if f == nil || f.Verdict != checker.Violated {
		t.Fatalf("%s is not violated:\n%s", property, result)
	}
	if !strings.Contains(f.Trace.Story(), words) {
		t.Errorf("the story lacks %q:\n%s", words, f.Trace.Story())
	}
}

func TestUnsafeNoFsyncIsRefuted(t *testing.T) {
	result := roamcheck.Fuzz(t, Model, roamcheck.Set("fsync", "off"), roamcheck.Breaks(checker.WellBehaved))
	wantStory(t, result, checker.WellBehaved, "unsynced bytes of member/")
}

// Far more crashes leave a server that panics, and roamcheck.Fuzz would stop at the first of those.
func TestUnsafeNoFsyncLosesAWrite(t *testing.T) {
	needsLong(t)
	options := fuzz.Options{Settings: spec.Settings{"fsync": "off"}, Properties: []string{"linearizable"}, Runs: 500, KeepGoing: true}
	wantStory(t, must(fuzz.Run(t.Context(), Model, options)), "linearizable", "unsynced bytes of member/wal/")
}

// A follower renames a snapshot over its database, and does not sync the folder.
func TestLostRenamingOfASnapshotGivesStaleReads(t *testing.T) {
	needsLong(t)
	result := roamcheck.Fuzz(t, Model, roamcheck.Set("snapshots", "often"), roamcheck.Breaks("linearizable"), roamcheck.Runs(3000))
	wantStory(t, result, "linearizable", ".snap.db to member/snap/db")
}

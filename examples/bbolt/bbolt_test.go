//go:build linux

package store

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/internal/testkit/repeat"
	"github.com/roamcheck/roamcheck/spec"
)

func TestNoCommitIsLost(t *testing.T) {
	roamcheck.Fuzz(t, Model)
}

// Some runs corrupt the file too, which roamcheck.Fuzz would count as a failure of the test.
func TestNoSyncLosesOne(t *testing.T) {
	result := must(fuzz.Run(t.Context(), Model, fuzz.Options{Settings: spec.Settings{"sync": "off"}, Runs: 30, KeepGoing: true}))
	if result.Finding("linearizable").Verdict != checker.Violated {
		t.Error(result)
	}
}

func TestCreationInPlaceCanLeaveAnInvalidFile(t *testing.T) {
	roamcheck.Fuzz(t, Model, roamcheck.Set("create", "in-place"), roamcheck.Breaks(checker.WellBehaved), roamcheck.Runs(5000),
		roamcheck.Set("requests", "0"), roamcheck.Set("kills", "0"), roamcheck.Set("slow-disks", "0"))
}

func TestRunsRepeat(t *testing.T) { repeat.Twice(t, Model, nil, repeat.Size(10, 100)) }

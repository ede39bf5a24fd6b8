//go:build linux

package streams

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/internal/testkit/repeat"
)

func TestRunsRepeat(t *testing.T) { repeat.Twice(t, Model, nil, repeat.Size(10, 100)) }

// By default the servers acknowledge a message that none of them has synced.
func TestAcknowledgedWriteIsLost(t *testing.T) {
	began := repeat.CPU()
	trace := roamcheck.Fuzz(t, Model, roamcheck.Breaks("linearizable")).Finding("linearizable").Trace
	if t.Failed() {
		return
	}
	t.Logf("found and shrunk in %v of CPU time:\n%s", repeat.CPU()-began, trace.Story())
}

func TestSyncAlwaysLosesNothingOnExt4(t *testing.T) {
	roamcheck.Fuzz(t, Model, roamcheck.Set("sync", "always"), roamcheck.Runs(repeat.Size(30, 1000)))
}

// The server does not sync the folders that it makes, so POSIX lets a crash take all that is in them.
func TestSyncAlwaysStillLosesFolders(t *testing.T) {
	roamcheck.Fuzz(t, Model, roamcheck.Set("sync", "always"), roamcheck.Set("disk", "posix"), roamcheck.Breaks("linearizable"))
}

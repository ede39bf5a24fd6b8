//go:build linux

package streams

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/internal/testkit/repeat"
)

func TestRunsRepeat(t *testing.T) { repeat.Twice(t, Model, nil, repeat.Size(10, 100)) }

func TestAcknowledgedWriteIsLost(t *testing.T) {
	roamcheck.Fuzz(t, Model, roamcheck.Breaks("linearizable"))
}

// The server does not sync the folders that it makes, so a crash can take all that is in them.
func TestSyncAlwaysStillLosesFolders(t *testing.T) {
	roamcheck.Fuzz(t, Model, roamcheck.Set("sync", "always"), roamcheck.Set("disk", "posix"), roamcheck.Breaks("linearizable"))
}

//go:build linux

package streams

import (
	"regexp"
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/internal/testkit/repeat"
	"github.com/roamcheck/roamcheck/traces/replay"
)

func TestRunsRepeat(t *testing.T) { repeat.Twice(t, Model, nil, repeat.Size(10, 100)) }

// lostMessages matches a crash that takes data from the stream's log of Raft.
var lostMessages = regexp.MustCompile(`loses .* unsynced bytes of .*/S-R3F-\w+/msgs/\d+\.blk`)

// By default the servers acknowledge a message that none of them has synced.
func TestAcknowledgedWriteIsLost(t *testing.T) {
	began := repeat.CPU()
	trace := roamcheck.Fuzz(t, Model, roamcheck.Breaks("linearizable")).Finding("linearizable").Trace
	if t.Failed() {
		return
	}
	t.Logf("found and shrunk in %v of CPU time", repeat.CPU()-began)
	if story := trace.Story(); len(lostMessages.FindAllString(story, -1)) < 2 {
		t.Errorf("no majority loses the message:\n%s", story)
	}
	trace.Parameters["sync"] = "always"
	if again := must(replay.Trace(trace, Model)); again.Outcome != replay.Gone {
		t.Errorf("the same faults lose it with sync=always too: %s", again.Reason)
	}
}

func TestSyncAlwaysLosesNothingOnExt4(t *testing.T) {
	roamcheck.Fuzz(t, Model, roamcheck.Set("sync", "always"), roamcheck.Runs(repeat.Size(30, 1000)))
}

// The server does not sync the folders that it makes, so POSIX lets a crash take all that is in them.
func TestSyncAlwaysStillLosesFolders(t *testing.T) {
	roamcheck.Fuzz(t, Model, roamcheck.Set("sync", "always"), roamcheck.Set("disk", "posix"), roamcheck.Breaks("linearizable"))
}

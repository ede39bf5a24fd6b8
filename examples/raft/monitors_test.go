package raft

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/spec"
)

// Two leaders of one term go on to write different entries at one index.
func TestEarlyVoteBreaksLogMatching(t *testing.T) {
	roamcheck.Fuzz(t, EarlyVote, roamcheck.Breaks("log-matching"), roamcheck.Set("terms", 1), roamcheck.Set("links", spec.Unordered))
}

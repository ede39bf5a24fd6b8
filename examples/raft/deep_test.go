//go:build deep

package raft_test

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/examples/raft"
)

func TestDeepReads(t *testing.T) {
	roamcheck.Check(t, raft.Reads, roamcheck.Set("terms", 1))
	roamcheck.Fuzz(t, raft.Reads, roamcheck.Runs(30_000), roamcheck.Seed(2))
}

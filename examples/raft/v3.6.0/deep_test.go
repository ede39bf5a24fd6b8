//go:build raft36 && deep

package stale

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/examples/raft"
)

func TestDeepSearchFindsItInAnyOrderOfCalls(t *testing.T) {
	roamcheck.Check(t, raft.Reads, stale, roamcheck.Only("linearizable"))
}

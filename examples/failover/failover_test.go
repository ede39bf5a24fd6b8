package failover_test

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/examples/failover"
)

func TestEagerPrimaryGrantsTwice(t *testing.T) {
	roamcheck.Check(t, failover.Eager)
	roamcheck.Fuzz(t, failover.Eager, roamcheck.Runs(20_000))
}

func TestWaitingForTheBackupRepairsIt(t *testing.T) { roamcheck.Verify(t, failover.Synchronous) }

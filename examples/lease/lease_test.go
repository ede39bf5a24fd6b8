package lease_test

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/examples/lease"
)

func TestTimeAloneKeepsItSafe(t *testing.T) { roamcheck.Verify(t, lease.Plain, roamcheck.Runs(50)) }

func TestOnePauseLosesAnUpdate(t *testing.T) {
	paused, breaks := roamcheck.Set("pauses", 1), roamcheck.Breaks("no-lost-update")
	roamcheck.Check(t, lease.Plain, paused, breaks, roamcheck.Only("no-lost-update"))
	roamcheck.Fuzz(t, lease.Plain, paused, breaks, roamcheck.Runs(20_000))
}

func TestFencingRepairsIt(t *testing.T) { roamcheck.Verify(t, lease.Fenced, roamcheck.Runs(50)) }

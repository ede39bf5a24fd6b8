//go:build deep

package messaging

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/spec"
)

func prove(t *testing.T, model spec.Model, sizes []string, options ...roamcheck.Option) {
	for _, settings := range sizes {
		t.Run(settings, func(t *testing.T) {
			roamcheck.Check(t, model, set(settings, append([]roamcheck.Option{roamcheck.Memory(6 << 30)}, options...)...)...)
		})
	}
}

// A disconnection can do all that a move can, since the member's last word need never arrive.
func TestDeepNameServer(t *testing.T) {
	prove(t, NameServer, []string{
		"requests=3 node-failures=0",
		"requests=2",
		"requests=2 node-failures=2",
		"node-failures=3",
		"moves=1",
		"disconnects=1 false-alarms=1 roaming=last",
		"requests=2 node-failures=0 disconnects=1 false-alarms=1 roaming=last",
		"requests=0 node-failures=2 disconnects=2 false-alarms=2 roaming=last suspicion=baseless",
		"node-failures=0 moves=2",
		"tries=1",
		"roster=changing",
	})
}

func TestDeepSafetyNeedsNoRecoveredServer(t *testing.T) {
	prove(t, NameServer, []string{"crashes=any node-failures=3"},
		roamcheck.Only("at-most-once", "addressee-only", "in-order", "linearizable", "admission"))
}

func TestDeepHierarchy(t *testing.T) {
	prove(t, Hierarchy, []string{
		"requests=2",
		"zones=3 hosts=3 senders=2",
		"node-failures=1 disconnects=1 roaming=last",
		"requests=0 node-failures=1 disconnects=1 false-alarms=1 roaming=last suspicion=baseless",
	})
}

func TestDeepMeeting(t *testing.T) {
	for _, rule := range []scheme{equal, priority, weighted} {
		t.Run(string(rule), func(t *testing.T) {
			prove(t, Meeting, []string{
				"hosts=4 drops=0 requests=2",
				"drops=0 disconnects=1 roaming=last",
				"drops=0 duplicates=1 requests=2",
			}, roamcheck.Set("scheme", rule))
		})
	}
}

func TestDeepPoolingLosesNoState(t *testing.T) { poolingLosesNoState(t, "failing=primaries") }

func TestDeepFiftyMembers(t *testing.T) {
	for _, model := range []spec.Model{NameServer, Hierarchy, Meeting} {
		t.Run(model.Name, func(t *testing.T) { fuzzWithEveryFault(t, model, set("hosts=50", roamcheck.Runs(20))...) })
	}
}

func TestDeepLassoOfEndlessReplays(t *testing.T) {
	const settings = "tries=2 start=empty requests=0 failing=primaries stranger=absent"
	roamcheck.Check(t, NameServer, set(settings)...)
	refute(t, modelOf(design{endlessReplays: true}), "directory-convergence", settings)
}

func TestDeepLassoOfAMemberThatStaysOff(t *testing.T) {
	spoilt := design{member: func(m *member) spec.Node { return &staysOff{m} }}
	refute(t, modelOf(spoilt), "directory-convergence", "node-failures=0 false-alarms=1")
}

//go:build deep

package cellular

import (
	"slices"
	"strings"
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/engine"
	"github.com/roamcheck/roamcheck/spec"
)

const (
	overtaking = "fairness-bound"
	perRound   = "grants-per-round"

	restless = "moves=endless disconnects=0 uplinks=instant "
)

// proves checks every property but the bounds, which need searches of their own.
func proves(t *testing.T, m spec.Model, sizes ...string) {
	for _, settings := range sizes {
		t.Run(settings, func(t *testing.T) {
			sys, err := engine.Compile(m, automata.Small, parse(settings))
			if err != nil {
				t.Fatal(err)
			}
			names := slices.DeleteFunc(sys.PropertyNames(), func(name string) bool { return name == overtaking || name == perRound })
			roamcheck.Check(t, m, with(settings, roamcheck.Only(names...), roamcheck.Memory(deepMemory))...)
		})
	}
}

func TestDeepRingHosts(t *testing.T) {
	sizes := []string{"moves=2 disconnects=1", "hosts=3 moves=2 disconnects=0", "stations=3 moves=2 disconnects=0"}
	proves(t, RingHosts, append(sizes, "moves=1 disconnects=1 dozes=1")...)
	for i, worst := range []int{1, 2, 1} {
		reaches(t, RingHosts, sizes[i], overtaking, worst)
	}
	reaches(t, RingHosts, "hosts=4 moves=1 disconnects=0", overtaking, 3)
	reaches(t, RingHosts, "hosts=4 moves=1 disconnects=0", perRound, 1)
}

func TestDeepRingSearch(t *testing.T) {
	proves(t, RingSearch,
		"moves=2 disconnects=1", "hosts=1 moves=2 disconnects=2", "stations=3 moves=1 disconnects=1", "moves=endless disconnects=0",
		"stations=3 moves=0 disconnects=0", "moves=3 disconnects=0", "moves=1 disconnects=1 dozes=1",
		restless+"stations=3", restless+"hosts=3",
		restless+"stations=3 fairness=per-traversal", "moves=1 disconnects=1 fairness=per-traversal",
		restless+"fairness=cumulative", "moves=0 disconnects=1 fairness=cumulative")
}

func TestDeepRingInform(t *testing.T) {
	proves(t, RingInform,
		"moves=1 disconnects=1", "stations=3 hosts=1 moves=3", "stations=3 moves=2", restless, "moves=2 dozes=1",
		"moves=2 fairness=per-traversal", "moves=2 fairness=cumulative")
}

func TestDeepRingProxy(t *testing.T) {
	proves(t, RingProxy,
		"stations=4 hosts=1 moves=3", "stations=4 moves=1", "stations=4 hosts=1 moves=1 disconnects=1", "moves=1 disconnects=1",
		"moves=2 dozes=1", "moves=2 fairness=per-traversal", "moves=1 fairness=cumulative")
}

func TestDeepReplicatedRequests(t *testing.T) {
	proves(t, ReplicatedRequests,
		"moves=2 disconnects=1", "stations=3 moves=1 disconnects=0", "hosts=3 moves=1 disconnects=0", "moves=1 disconnects=1 dozes=1",
		"requests=2 moves=2 disconnects=0", "requests=2 stations=3 moves=0 disconnects=0")
}

func TestDeepOvertaking(t *testing.T) {
	for _, c := range []struct {
		model    spec.Model
		settings string
		worst    int
	}{
		{RingSearch, "stations=3 moves=0 disconnects=0", 1},
		{RingSearch, "stations=3 hosts=4 moves=0 disconnects=0", 3},
		{RingSearch, "moves=3 disconnects=0", 2},
		{RingSearch, restless + "stations=3", 3},
		{RingSearch, restless + "stations=4", 4},
		{RingSearch, restless + "hosts=3", 4},
		{RingSearch, restless + "stations=3 fairness=per-traversal", 2},
		{RingSearch, "moves=1 disconnects=1 fairness=per-traversal", 2},
		{RingSearch, restless + "fairness=cumulative", 3},
		{RingSearch, "moves=0 disconnects=1 fairness=cumulative", 2},
		{RingInform, "moves=2", 2},
		{RingInform, "moves=1 fairness=per-traversal", 2},
		{RingInform, "moves=1 fairness=cumulative", 2},
		{RingProxy, "moves=2", 2},
		{RingProxy, "moves=1 fairness=per-traversal", 2},
		{RingProxy, "moves=1 fairness=cumulative", 2},
	} {
		reaches(t, c.model, c.settings, overtaking, c.worst)
	}
	reaches(t, RingSearch, restless+"stations=3 fairness=per-traversal", perRound, 1)
	reaches(t, RingSearch, restless+"fairness=cumulative", perRound, 2)
}

// loansInTraversal counts the grants to all hosts since the token was last at the first station.
type loansInTraversal struct{ count int }

func (m *loansInTraversal) Observe(o spec.Observation) int {
	switch o.Event.(type) {
	case spec.NewRound:
		m.count = 0
	case spec.Granted:
		m.count++
	}
	return m.count
}

func TestDeepLoansInATraversal(t *testing.T) {
	for _, c := range []struct {
		model    spec.Model
		settings string
		most     int
	}{
		{RingHosts, "hosts=3 moves=1 disconnects=0", 3},
		{RingSearch, "stations=3 hosts=3 moves=0 disconnects=0", 3},
		{RingSearch, restless + "stations=3", 6},
		{RingSearch, restless + "stations=3 fairness=per-traversal", 2},
		{RingSearch, restless + "fairness=cumulative", 4},
	} {
		counted := c.model
		counted.Build = func(s *spec.System) {
			c.model.Build(s)
			s.Bound("loans", c.most, "loans in one traversal", func() spec.Meter { return &loansInTraversal{} })
		}
		reaches(t, counted, c.settings, "loans", c.most)
	}
}

// Each run passes only if hosts were seen to move and to disconnect, both while they waited and while they held the lock.
func TestDeepFuzzAtScale(t *testing.T) {
	const large = "stations=32 hosts=256 "
	for _, m := range repaired {
		t.Run(m.Name, func(t *testing.T) { roamcheck.Fuzz(t, m, with(large, roamcheck.Runs(30))...) })
	}
	for _, m := range stationRings {
		for _, s := range []scheme{perTraversal, cumulative} {
			t.Run(m.Name+"/"+string(s), func(t *testing.T) { roamcheck.Fuzz(t, m, with(large+"fairness="+string(s), roamcheck.Runs(30))...) })
		}
	}
}

// A random run ends with every waiting host back and at rest, so only a search finds what needs one that is not.
func TestDeepFuzzRefutesTheVariants(t *testing.T) {
	for _, m := range Models() {
		if m.Breaks != "" && !strings.HasSuffix(m.Name, "/restless-host") && m.Name != "replicated-requests/absent-host" {
			t.Run(m.Name, func(t *testing.T) { roamcheck.Fuzz(t, m, roamcheck.Only(m.Breaks), roamcheck.Runs(1000)) })
		}
	}
}

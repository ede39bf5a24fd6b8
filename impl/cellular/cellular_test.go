package cellular

import (
	"slices"
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/impl/internal/family"
	"github.com/roamcheck/roamcheck/spec"
)

var (
	repaired     = slices.DeleteFunc(Models(), func(m spec.Model) bool { return m.Breaks != "" })
	stationRings = []spec.Model{RingSearch, RingInform, RingProxy}
)

const deepMemory = 5 << 30

func with(settings string, others ...roamcheck.Option) []roamcheck.Option {
	for name, value := range family.Parse(settings) {
		others = append(others, roamcheck.Set(name, value))
	}
	return others
}

func breaking(m spec.Model, property string) spec.Model {
	m.Breaks = property
	return m
}

func TestSchemesOnEveryStrategy(t *testing.T) {
	for _, m := range stationRings {
		for _, s := range []scheme{perTraversal, cumulative} {
			t.Run(m.Name+"/"+string(s), func(t *testing.T) {
				roamcheck.Check(t, m, with("hosts=1 moves=1 disconnects=0 fairness="+string(s))...)
				roamcheck.Fuzz(t, m, with("fairness="+string(s), roamcheck.Runs(30))...)
			})
		}
	}
}

func TestOneStationAndUnevenAreas(t *testing.T) {
	for _, m := range repaired {
		t.Run(m.Name, func(t *testing.T) { roamcheck.Check(t, m, with("stations=1 moves=1 disconnects=0 dozes=1")...) })
	}
	roamcheck.Check(t, RingProxy, with("stations=3 areas=2 hosts=1")...)
}

func TestAreasPartitionTheStations(t *testing.T) {
	for stations := 1; stations <= 12; stations++ {
		for proxies := 1; proxies <= stations; proxies++ {
			l := layout{stations: stations, proxies: proxies}
			for proxy := range l.ring().all() {
				for station := range l.allStations().all() {
					if area := l.area(proxy); area.size == 0 || area.has(station) != (l.lenderOf(station) == proxy) {
						t.Fatalf("%+v: the area of %d is %+v, and the lender of %d is %d", l, proxy, area, station, l.lenderOf(station))
					}
				}
			}
		}
	}
}

func TestLinkFailuresOnlyDelayAndStationFailuresStarve(t *testing.T) {
	const small = "hosts=1 moves=1 disconnects=0 "
	for _, m := range repaired {
		t.Run(m.Name, func(t *testing.T) {
			roamcheck.Check(t, m, with(small+"link-failures=1")...)
			roamcheck.Check(t, breaking(m, starvation), with(small+"node-failures=1")...)
		})
	}
}

func TestHostsOfTheSearchRingAreInterchangeable(t *testing.T) {
	states := func(options ...roamcheck.Option) int64 {
		return roamcheck.Check(t, RingSearch, with("disconnects=0", append(options, roamcheck.Only(exclusion, oneToken))...)...).States
	}
	if reduced, all := states(), states(roamcheck.Unreduced()); reduced > all*6/10 {
		t.Errorf("%d states up to renaming, of %d", reduced, all)
	}
}

func TestPrintedStationsRestartWithoutAPanic(t *testing.T) {
	for _, m := range Models() {
		if m.Variant.Kind != spec.AsPrinted {
			continue
		}
		settings := spec.Settings{"node-failures": "1", "hosts": "1", "moves": "0", "disconnects": "0"}
		r, err := checker.Check(t.Context(), m, checker.Options{Settings: settings, Properties: []string{"at-most-one-grant"}})
		if err != nil || r.Finding("well-behaved-code") != nil {
			t.Errorf("%v, %v", r, err)
		}
	}
}

package cellular

import (
	"fmt"
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// shuttle is a route of so many moves between two cells.
func shuttle(moves, first, second int) []int {
	return slices.Repeat([]int{first, second}, moves)[:moves]
}

// oneRequest has one host ask at the first station and follow a route.
func oneRequest(m spec.Model, stations, areas int, route []int) scenario {
	return scenario{model: m, stations: stations, areas: areas, hosts: 1, requests: 1, route: route}
}

func searchRequest(stations, moves int) scenario {
	return oneRequest(RingSearch, stations, 0, shuttle(moves, 1, 2))
}

func informRequest(stations, moves int) scenario {
	return oneRequest(RingInform, stations, 0, shuttle(moves, 1, 2))
}

// A host that moves between areas needs this many, never to come back to its first.
const costAreas = 3

// proxyRequest has the host make its local moves in the last area that it enters.
func proxyRequest(area, wide, local int) scenario {
	route := shuttle(wide, area, 2*area)
	last := route[wide-1]
	return oneRequest(RingProxy, costAreas*area, costAreas, append(route, shuttle(local, last+1, last)...))
}

// stationTraversal has some of the hosts ask, and move to the next cell.
func stationTraversal(stations, hosts, requests int) scenario {
	return scenario{model: RingSearch, stations: stations, hosts: hosts, requests: requests, route: []int{1}}
}

// hostTraversal takes an even number of hosts, and puts ring neighbours in different cells.
func hostTraversal(stations, hosts, requests int) scenario {
	return scenario{model: RingHosts, stations: stations, hosts: hosts, requests: requests, cells: shuttle(hosts, 1, 0)}
}

// A sweep measures a scenario at each value of one quantity.
type sweep struct {
	title, formulas, over string
	values                []int
	at                    func(x int) (s scenario, corrected, printed int)
}

func (s sweep) table(t *till) spec.Table {
	table := spec.Table{
		Title: s.title, Caption: s.formulas,
		Columns: []string{s.over, "wireless", "wake-ups", "ring", "wired", "search", "wired+search", "corrected", "printed"},
		Plot:    []string{"wired+search", "corrected", "printed"},
	}
	for _, x := range s.values {
		scenario, corrected, printed := s.at(x)
		b := t.play(scenario)
		table.Rows = append(table.Rows, figures(x, b.wireless, b.wakeUps, b.ring, b.wired, b.search, b.fixed(), corrected, printed))
	}
	return table
}

// A contest measures the three strategies on the same routes, at 3 areas of 2 stations.
type contest struct {
	title string
	// split divides the moves into those between areas and those within one.
	split func(moves int) (wide, local int)
}

func (c contest) table(t *till) spec.Table {
	const area = 2
	table := spec.Table{
		Title: c.title, Caption: "wired+search at 6 stations in 3 areas; corrected 2N, M+2 and W+2A+4",
		Columns: []string{"moves", "search", "corrected search", "inform", "corrected inform", "proxy", "corrected proxy"},
		Plot:    []string{"search", "inform", "proxy"},
	}
	for moves := 1; moves <= 12; moves++ {
		wide, local := c.split(moves)
		proxy := proxyRequest(area, wide, local)
		rival := func(m spec.Model) int { return t.play(oneRequest(m, proxy.stations, 0, proxy.route)).fixed() }
		table.Rows = append(table.Rows,
			figures(moves, rival(RingSearch), 2*proxy.stations, rival(RingInform), moves+2, t.play(proxy).fixed(), wide+2*area+4))
	}
	return table
}

// A crossover finds, for each size, where one scenario stops being cheaper than another.
type crossover struct {
	title, formulas, over string
	values                []int
	rivals                func(size, n int) (first, second scenario)
	// tiesGoToFirst moves the crossover to where the second is strictly cheaper.
	tiesGoToFirst bool
	at            func(size int) (corrected, ifNoIsFree, printed int)
}

func (c crossover) table(t *till) spec.Table {
	table := spec.Table{
		Title: c.title, Caption: c.formulas,
		Columns: []string{c.over, "measured", "corrected", "printed", "measured if no is free", "corrected if no is free"},
	}
	for _, size := range c.values {
		corrected, ifNoIsFree, printed := c.at(size)
		table.Rows = append(table.Rows,
			figures(size, c.find(t, size, bill.fixed), corrected, printed, c.find(t, size, bill.fixedIfNoIsFree), ifNoIsFree))
	}
	return table
}

// find returns the least n at which the first rival has lost its lead.
func (c crossover) find(t *till, size int, cost func(bill) int) int {
	const farthest = 100
	for n := 1; n < farthest; n++ {
		first, second := c.rivals(size, n)
		if lead := cost(t.play(second)) - cost(t.play(first)); lead < 0 || lead == 0 && !c.tiesGoToFirst || t.err != nil {
			return n
		}
	}
	t.err = fmt.Errorf("%s: none below %d", c.title, farthest)
	return farthest
}

// loadCrossover finds the load from which a ring of hosts sends less over the air than a ring of stations.
func loadCrossover(t *till) spec.Table {
	table := spec.Table{
		Title:   "requests per traversal from which the ring of hosts uses fewer wireless messages",
		Caption: "the least K with 2H < 3K", Columns: []string{"hosts", "measured", "corrected", "printed"},
	}
	for _, hosts := range []int{2, 4, 6, 8, 12} {
		requests := 0
		for requests < hosts && t.play(hostTraversal(2, hosts, requests)).wireless >= t.play(stationTraversal(2, hosts, requests)).wireless {
			requests++
		}
		table.Rows = append(table.Rows, figures(hosts, requests, 2*hosts/3+1, 2*hosts/3+1))
	}
	return table
}

func figures(counts ...int) (row []float64) {
	for _, n := range counts {
		row = append(row, float64(n))
	}
	return row
}

func costs(tables ...func(*till) spec.Table) func() ([]spec.Table, error) {
	return func() (all []spec.Table, _ error) {
		t := &till{}
		for _, table := range tables {
			all = append(all, table(t))
		}
		return all, t.err
	}
}

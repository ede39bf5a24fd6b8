package plan

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

const (
	// DefaultLength is the longest time for which faults strike, unless the model sets another.
	DefaultLength = 10 * time.Second
	// mostCalls is for one client, and mostFaults for one kind of fault.
	mostCalls, mostFaults = 200, 24
)

// Draw returns the plan of a numbered run. Each run draws its own settings too,
// and leaves some kinds of fault out, since a mix that suits one bug hides another.
func Draw(sys *semantics.System, seed uint64, number int) Plan {
	d := drawer{Rand: rand.New(rand.NewPCG(seed, uint64(number))), sys: sys, budgets: slices.Clone(sys.Budgets)}
	d.settings()
	d.calls(min(mostCalls, 2+4*number)) // the first runs are short, and so are their failures
	d.faults()
	slices.SortStableFunc(d.plan.Calls, func(a, b Call) int { return cmp.Compare(a.At, b.At) })
	slices.SortStableFunc(d.plan.Faults, func(a, b Fault) int { return cmp.Compare(a.At, b.At) })
	return d.plan
}

type drawer struct {
	*rand.Rand
	sys     *semantics.System
	budgets []semantics.Budget
	plan    Plan
	// aim is the chance that a fault strikes the busiest node.
	aim float64
	// turn is the time that each fault has to itself, or 0 if faults come at any time.
	turn time.Duration
}

func oneOf[T any](d *drawer, values ...T) T { return values[d.IntN(len(values))] }

func (d *drawer) oneIn(n int) bool { return d.IntN(n) == 0 }

// scale draws a number from low to high, each order of magnitude as often as another.
func (d *drawer) scale(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d *drawer) count(most int) int { return int(d.scale(1, float64(most+1))) }

func (d *drawer) span(low, high time.Duration) time.Duration {
	return time.Duration(d.scale(float64(low), float64(high))).Round(time.Microsecond)
}

func (d *drawer) moment() time.Duration {
	return time.Duration(d.Int64N(int64(d.plan.Length))).Truncate(time.Microsecond)
}

func (d *drawer) settings() {
	const µs, ms = time.Microsecond, time.Millisecond
	p, programs := &d.plan, d.sys.Programs
	p.Seed = d.Uint64()
	p.Length = cmp.Or(programs.Length, DefaultLength)
	if d.oneIn(3) {
		p.Length = d.span(p.Length/64, p.Length)
	}
	p.MaxDelay = oneOf(d, 200*µs, ms, 5*ms)
	p.Slack = oneOf(d, 50*µs, 50*µs, 500*µs)
	p.Preemption = oneOf(d, 0, 200*µs, 2*ms, 2*ms)
	if bound := programs.MaxDelay; bound > 0 {
		p.MaxDelay = oneOf(d, min(p.MaxDelay, bound/2), bound*9/10)
		p.Slack = min(p.Slack, bound/10)
	}
	p.MinDelay = oneOf(d, p.MaxDelay, p.MaxDelay/10, p.MaxDelay/10)
	p.Switches = oneOf[uint8](d, 4, 32, 128, 255)
	p.Hold = oneOf(d, d.span(100*µs, max(p.Length/10, ms)), d.span(ms, max(p.Length/10, ms)), p.Length/3)
}

func (d *drawer) names(keep func(semantics.Program) bool) (names []string) {
	for _, node := range d.sys.Programs.Nodes {
		if keep(node) {
			names = append(names, d.sys.Name(node.Automaton))
		}
	}
	return names
}

// calls plans the clients' requests. They come alone or in bursts, from one client or from all at once.
func (d *drawer) calls(most int) {
	clients := d.names(func(p semantics.Program) bool { return p.HasClient })
	if budget := d.sys.Programs.Requests; budget >= 0 {
		most = min(most, budget)
	}
	if len(clients) == 0 || most == 0 {
		return
	}
	each, together, burst := oneOf(d, d.count(most), 1+d.IntN(most)), d.oneIn(2), oneOf(d, 1, 1, 2, 8)
	for made := 0; made < each; made += burst {
		at := d.moment()
		for _, name := range clients {
			if !together {
				at = d.moment()
			}
			for range min(burst, each-made) {
				d.plan.Calls = append(d.plan.Calls, Call{name, at, uint8(d.Uint32())})
			}
		}
	}
	// Calls after the faults could mend what those have broken, and so hide that a goal is not met without them.
	lasting := slices.ContainsFunc(d.sys.Properties, func(p semantics.Property) bool { return p.Form == semantics.EventuallyAlways })
	if lasting && d.oneIn(2) {
		return
	}
	// The last calls find out whether the system has recovered, and what it has lost.
	for range 3 {
		for _, name := range clients {
			d.plan.Calls = append(d.plan.Calls, Call{name, d.plan.Length, uint8(d.Uint32())})
		}
	}
}

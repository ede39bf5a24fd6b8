package plan

import (
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A source is one budget's kinds of fault, with the nodes that they can strike.
type source struct {
	kinds []Kind
	nodes []string
	left  int
}

func (d *drawer) sources() (sources []*source) {
	programs := d.sys.Programs
	for kind, ways := range shared {
		nodes := d.names(func(p semantics.Program) bool { return p.Faults.Has(step.Kind(kind)) })
		if len(ways) > 0 && len(nodes) > 0 {
			sources = append(sources, &source{ways, nodes, d.room(step.Kind(kind))})
		}
	}
	for _, extra := range programs.Extras {
		nodes := d.names(func(p semantics.Program) bool {
			return len(extra.Automata) == 0 || slices.Contains(extra.Automata, p.Automaton)
		})
		if extra.Count != 0 {
			sources = append(sources, &source{[]Kind{Kind(extra.Kind)}, nodes, int(min(uint(extra.Count), mostFaults))})
		}
	}
	if programs.Skew > 0 {
		sources = append(sources, &source{[]Kind{Skew}, d.everyone(), min(2*len(programs.Nodes), mostFaults)})
	}
	return sources
}

func (d *drawer) everyone() []string { return d.names(func(semantics.Program) bool { return true }) }

// room returns how many more steps of a kind the budgets allow.
func (d *drawer) room(kind step.Kind) int {
	left := mostFaults
	for _, b := range d.budgets {
		if b.Kinds.Has(kind) {
			left = min(left, b.Count)
		}
	}
	return left
}

// someSources returns the budgets that one run spends: most of them, about half, or a single one.
func (d *drawer) someSources() []*source {
	all := slices.DeleteFunc(d.sources(), func(s *source) bool { return s.left == 0 })
	if len(all) > 0 && d.oneIn(3) {
		return []*source{oneOf(d, all...)}
	}
	leftOut := oneOf(d, 0.15, 0.5)
	some := slices.DeleteFunc(slices.Clone(all), func(*source) bool { return d.Float64() < leftOut })
	if len(some) == 0 && d.oneIn(2) {
		return all
	}
	return some
}

func (d *drawer) faults() {
	sources := d.someSources()
	total := 0
	for _, s := range sources {
		if d.oneIn(4) || s.left == mostFaults && d.oneIn(3) {
			s.left = d.count(s.left)
		}
		if len(s.kinds) > 1 && d.oneIn(2) {
			s.kinds = []Kind{oneOf(d, s.kinds...)}
		}
		total += s.left
	}
	d.aim = oneOf(d, 0, 0.5, 1)
	if total > 0 && d.oneIn(2) {
		d.turn = d.plan.Length / time.Duration(total)
	}
	for len(sources) > 0 {
		i := d.IntN(len(sources))
		if !d.addFrom(sources[i]) {
			sources = slices.Delete(sources, i, i+1)
		}
	}
}

// addFrom adds a fault, and reports whether there was room for it.
func (d *drawer) addFrom(s *source) bool {
	f := d.fault(oneOf(d, s.kinds...), s.nodes)
	if f.Kind != Crash || !d.oneIn(4) {
		return d.add(s, f)
	}
	// The power fails for as many nodes as the budget allows.
	f.After = 0
	f.Busiest = false
	// Mostly the disks fare alike, since some bugs need every replica to lose the same write.
	alike := f.Pick%4 != 0
	for _, i := range d.Perm(len(s.nodes)) {
		f.Node = s.nodes[i]
		if own := d.Uint32(); !alike {
			f.Pick = own
		}
		if !d.add(s, f) {
			return false
		}
	}
	return true
}

func (d *drawer) add(s *source, f Fault) bool {
	kind, charged := f.Kind.Step()
	if s.left == 0 || charged && d.room(kind) == 0 {
		return false
	}
	s.left--
	for i, b := range d.budgets {
		if charged && b.Kinds.Has(kind) {
			d.budgets[i].Count--
		}
	}
	d.plan.Faults = append(d.plan.Faults, f)
	return true
}

func (d *drawer) fault(kind Kind, nodes []string) Fault {
	f := Fault{Kind: kind, Node: oneOf(d, nodes...), Pick: d.Uint32()}
	f.Busiest = len(nodes) == len(d.sys.Programs.Nodes) && d.Float64() < d.aim
	if d.turn > 0 {
		d.placeInTurn(&f)
	} else {
		d.placeAnywhere(&f, nodes)
	}
	switch {
	case kind.InCode():
		f.After = 1 + d.IntN(oneOf(d, 8, 32, 64, 128))
	case kind.NeedsOperation():
		f.After = d.count(8)
	case kind != Skew && !d.oneIn(3):
		f.After = d.count(oneOf(d, 4, 32))
	}
	if kind.needsPeer() {
		f.Peer = d.peerOf(f.Node)
	}
	return f
}

// placeInTurn puts a fault after all the others, with time to recover in between.
// Faults that overlap often keep a system down, where one more shows nothing new.
func (d *drawer) placeInTurn(f *Fault) {
	quarters := func(most float64) time.Duration { return time.Duration(most * d.Float64() * float64(d.turn) / 4) }
	end := time.Duration(len(d.plan.Faults)+1)*d.turn - quarters(1)
	f.For = (d.turn/4 + quarters(2)).Truncate(time.Microsecond)
	f.At = (end - f.For).Truncate(time.Microsecond)
}

func (d *drawer) placeAnywhere(f *Fault, nodes []string) {
	length := d.plan.Length
	f.At = d.moment()
	f.For = d.span(length/50, length/2)
	if d.oneIn(4) {
		f.For = d.span(length/10_000+time.Microsecond, length/50)
	}
	switch {
	case len(d.plan.Faults) > 0 && d.oneIn(3): // during another fault or just after it, and often at the same node
		other := oneOf(d, d.plan.Faults...)
		f.At = other.At + oneOf(d, 0, other.For, time.Duration(d.Int64N(2*int64(other.For)+1)))
		if slices.Contains(nodes, other.Node) && d.oneIn(2) {
			f.Node = other.Node
			f.Busiest = f.Busiest && other.Busiest
		}
	case len(d.plan.Calls) > 0 && d.oneIn(2): // while a call is open
		f.At = oneOf(d, d.plan.Calls...).At
	case d.oneIn(8) || f.Kind == Skew && d.oneIn(2):
		f.At = 0
	}
	f.At %= length
}

func (d *drawer) peerOf(node string) string {
	others := slices.DeleteFunc(d.everyone(), func(name string) bool { return name == node })
	if len(others) == 0 {
		return node
	}
	return oneOf(d, others...)
}

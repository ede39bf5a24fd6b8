package sched

import (
	"math/rand/v2"
	"reflect"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// faults is the strategy that injects faults and moves, each kind at a rate of its own.
type faults struct {
	next  Strategy
	kinds semantics.Kinds
	rates [step.NumKinds]float64 // the chance of each kind in one step
	total float64                // the sum of the rates
	// local aims most faults at the nodes and links of the last step.
	local bool
	// rarity, if set, makes faults likelier after a rare step.
	rarity *rarity
	// restarts, if set, is asked first.
	restarts *restarts
}

// A rateRange bounds the rate of each kind of fault. The zero value means no faults.
type rateRange struct{ low, high float64 }

// enable turns on most of the given kinds. It leaves some out, since one kind of fault can mask another.
func (f *faults) enable(rng *rand.Rand, kinds semantics.Kinds, rates rateRange) {
	for ; kinds != 0 && rates.high > 0; kinds &= kinds - 1 {
		if chance(rng, 2, 3) {
			kind := kinds.First()
			f.kinds |= 1 << kind
			f.rates[kind] = logUniform(rng, rates.low, rates.high)
			f.total += f.rates[kind]
		}
	}
}

func (f *faults) Pick(r *Run) (semantics.Task, bool) {
	if t, ok := f.inject(r); ok {
		return t, true
	}
	return f.next.Pick(r)
}

// inject returns a fault, if it is time for one.
func (f *faults) inject(r *Run) (semantics.Task, bool) {
	if t, ok := f.restarts.inject(r); ok {
		return t, true
	}
	kind, due := f.due(r)
	if !due {
		return semantics.Task{}, false
	}
	t := f.aim(r, kind)
	return t, r.Allows(t)
}

// due says whether the next step is a fault, and of which kind.
func (f *faults) due(r *Run) (step.Kind, bool) {
	open := r.enabled.kinds &^ r.World.Spent()
	kinds := open & f.kinds
	if kinds == 0 {
		return 0, false
	}
	x := r.Rand.Float64()
	idle := open&^semantics.Disturbances == 0
	if idle && (!r.delaying || chance(r.Rand, 1, 4)) {
		x *= f.total // a system with nothing else to do need not wait for its fault
	} else if f.rarity != nil && r.Steps() > 0 {
		x /= f.rarity.count(lastShape(r))
	}
	for ; kinds != 0 && x < f.total; kinds &= kinds - 1 {
		x -= f.rates[kinds.First()]
		if x < 0 {
			return kinds.First(), true
		}
	}
	return 0, false
}

// aim picks a fault of a kind that is enabled. A node can crash in the middle of
// each step that it could take, and those crashes must not crowd out the plain one.
func (f *faults) aim(r *Run, kind step.Kind) semantics.Task {
	midway := kind == step.NodeFail && chance(r.Rand, 1, 3)
	if f.local && r.Steps() > 0 && chance(r.Rand, 9, 10) {
		if t, ok := drawLocal(r, kind, midway); ok {
			return t
		}
	}
	t := r.enabled.task(kind, r.Rand.IntN(r.enabled.count(kind)))
	if t.Midway && !midway {
		if plain, ok := r.find(t.Automaton, func(label semantics.Label) bool { return label.Kind == kind && !label.Midway }); ok {
			return plain
		}
	}
	return t
}

// drawLocal draws among the automata and links that the last step touched. In a
// large system, a fault anywhere else seldom meets a message.
func drawLocal(r *Run, kind step.Kind, midway bool) (t semantics.Task, ok bool) {
	mover := r.Last().Automaton
	near := func(automaton, peer int) bool {
		return peer == semantics.Nobody || peer == mover || automaton == mover && r.World.Touched(peer)
	}
	found := 0
	consider := func(automaton int) {
		for _, label := range r.Labels(automaton) {
			if label.Kind != kind || label.Midway != midway || !near(automaton, int(label.Peer)) {
				continue
			}
			found++
			if chance(r.Rand, 1, found) {
				t = semantics.Task{Automaton: automaton, Label: label}
			}
		}
	}
	consider(mover)
	last := mover
	for _, posting := range r.World.Step.Posted {
		if posting.To != last {
			last = posting.To
			consider(last)
		}
	}
	return t, found > 0
}

// A shape is what steps have in common that probably ran the same code.
type shape struct {
	value   reflect.Type
	kind    int32
	group   int32  // of the automaton that moved
	reached uint64 // the groups that it posted something to
}

func lastShape(r *Run) shape {
	t := r.Last()
	s := shape{value: reflect.TypeOf(t.Value.Get()), kind: int32(t.Kind), group: int32(r.groups.of[t.Automaton].group)}
	for _, posting := range r.World.Step.Posted {
		s.reached |= 1 << (r.groups.of[posting.To].group % 64)
	}
	return s
}

// rarity counts the steps of a run by shape.
type rarity struct {
	counts map[shape]int
	total  int
}

func (c *rarity) reset() {
	if c.counts == nil {
		c.counts = map[shape]int{}
	}
	clear(c.counts)
	c.total = 0
}

// count counts a step, and returns how much rarer its shape is than the average
// one. So each shape draws as many faults, and heartbeats do not get them all.
func (c *rarity) count(s shape) float64 {
	seen := c.counts[s] + 1
	c.counts[s] = seen
	c.total++
	return float64(c.total) / float64(len(c.counts)*seen)
}

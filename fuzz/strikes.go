package fuzz

import (
	"reflect"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// strike says whether the next step is a disturbance, and of which kind. A system
// that has nothing else to do, now or later, need not wait for one.
func (r *run) strike(kinds automata.Kinds, idle bool) (automata.Kind, bool) {
	x := r.rng.Float64()
	if idle && (len(r.delayed) == 0 || r.rng.IntN(4) == 0) {
		x *= r.strikes
	} else if r.curious && len(r.log) > 0 {
		x /= r.shapes.rarity(r.lastShape())
	}
	for ; kinds != 0 && x < r.strikes; kinds &= kinds - 1 {
		if x -= r.weights[kinds.First()]; x < 0 {
			return kinds.First(), true
		}
	}
	return 0, false
}

// A shape is what steps have in common that likely ran the same code.
type shape struct {
	value   reflect.Type
	kind    int32
	group   int32  // of the part that moved
	reached uint64 // the groups that it handed something to
}

func (r *run) lastShape() shape {
	t := r.last()
	s := shape{value: reflect.TypeOf(t.Value.Get()), kind: int32(t.Kind), group: int32(r.seats[t.Part].group)}
	for _, h := range r.world.Step.Handed {
		s.reached |= 1 << (r.seats[h.To].group % 64)
	}
	return s
}

// A census counts the steps of a run by shape.
type census struct {
	counts map[shape]int
	total  int
}

// rarity counts a step, and returns how much rarer its shape is than the average
// one. So each shape draws as many faults, and heartbeats do not get them all.
func (c *census) rarity(s shape) float64 {
	if c.counts == nil {
		c.counts = map[shape]int{}
	}
	c.counts[s]++
	c.total++
	return float64(c.total) / float64(len(c.counts)*c.counts[s])
}

func (r *run) disturbance(kind automata.Kind) automata.Task {
	if r.nearby && len(r.log) > 0 && r.rng.IntN(10) > 0 {
		if t, ok := r.drawNearby(kind); ok {
			return t
		}
	}
	return r.drawOf(kind)
}

// drawNearby draws among the parts and links that the last step touched. In a
// large system, a fault anywhere else seldom meets a message.
func (r *run) drawNearby(kind automata.Kind) (t automata.Task, ok bool) {
	mover, found := r.last().Part, 0
	consider := func(part int) {
		for _, a := range r.pools.actions[part] {
			if peer := int(a.Peer); a.Kind == kind && (peer == automata.Nobody || peer == mover || part == mover && r.world.Touched(peer)) {
				if found++; r.rng.IntN(found) == 0 {
					t = automata.Task{Part: part, Action: a}
				}
			}
		}
	}
	consider(mover)
	for _, h := range r.world.Step.Handed {
		consider(h.To)
	}
	return t, found > 0
}

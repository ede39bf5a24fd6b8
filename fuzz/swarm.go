package fuzz

import (
	"math"
	"math/rand/v2"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// A strategy says which of the enabled actions a run prefers.
type strategy int

const (
	uniform  strategy = iota
	priority          // parts have ranks that change now and then, as in PCT
	slowNode          // one part rarely moves
	slowLink          // one link rarely delivers
	strategies
)

// A swarm is the settings of one stretch of a run, drawn from its seed. Stretches
// that differ in kind, such as a storm and then a calm, find more than average ones.
type swarm struct {
	strategy strategy
	// weights holds a weight for each enabled action of an ordinary kind, and a
	// chance per step for each kind of disturbance.
	weights [automata.NumKinds]float64
	ranks   []uint32 // by part
	victim  automata.Task
	focused bool // most disturbances strike where the last step was taken or felt
	until   int  // the step at which new settings are drawn
}

// repairs end a fault. Slow ones make outages last, and overlap.
var repairs = automata.KindsOf(automata.Reconnect, automata.NodeRecover, automata.LinkRecover, automata.Resume)

// weathers bound the chance per step of each disturbance: two are calm, and one is a storm.
var weathers = []struct{ low, high float64 }{{}, {}, {0.002, 0.2}, {0.002, 0.2}, {0.002, 0.2}, {0.1, 0.5}}

// between draws a number whose logarithm is uniform.
func between(rng *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, rng.Float64())
}

// scale is a number of steps in which every part can do a few things.
func scale(sys *automata.System) float64 { return float64(40 + 20*len(sys.Members)) }

// newSwarm draws a stretch's settings. The numbers were tuned with make mutants.
func newSwarm(rng *rand.Rand, sys *automata.System, now int) swarm {
	parts := len(sys.Members)
	s := swarm{
		strategy: strategy(rng.IntN(int(strategies))),
		until:    now + int(scale(sys)*between(rng, 0.02, 1)),
		victim:   automata.Task{Part: automata.Nobody},
		focused:  rng.IntN(4) > 0,
	}
	weather := weathers[rng.IntN(len(weathers))]
	for kind := range automata.NumKinds {
		switch {
		case automata.Disturbances.Has(kind):
			if sys.Faults.Has(kind) && weather.high > 0 && rng.IntN(3) > 0 {
				s.weights[kind] = between(rng, weather.low, weather.high)
			}
		case repairs.Has(kind):
			s.weights[kind] = between(rng, 0.004, 2)
		case kind == automata.Deliver:
			s.weights[kind] = 1
		default:
			s.weights[kind] = between(rng, 0.05, 2)
		}
	}
	s.weights[automata.Timer] = between(rng, 0.005, 1)
	if rng.IntN(3) == 0 { // a light load, under which queues empty
		s.weights[automata.Request] = between(rng, 0.002, 0.2) / float64(parts)
	}
	if s.strategy == priority {
		for range parts {
			s.ranks = append(s.ranks, rng.Uint32())
		}
	}
	return s
}

// heal makes the run even-handed. Timers stay slow, as they are in a calm system.
func (s *swarm) heal() {
	s.strategy, s.focused = uniform, false
	for kind := range s.weights {
		s.weights[kind] = 1
	}
	s.weights[automata.Timer] = 0.05
}

// draw picks an action by weight, or returns false if none has any.
func (r *run) draw() (automata.Task, bool) {
	var total float64
	var sums [automata.NumKinds]float64
	var disturbing automata.Kinds
	open := r.kinds &^ r.world.Spent()
	for kinds := open; kinds != 0; kinds &= kinds - 1 {
		kind := kinds.First()
		if n := len(r.pools.slots[kind]); r.healed || !automata.Disturbances.Has(kind) {
			total += r.weights[kind] * float64(n)
			sums[kind] = total
		} else if n > 0 && r.weights[kind] > 0 {
			disturbing |= 1 << kind
		}
	}
	if disturbing != 0 {
		var chance float64
		for kinds := disturbing; kinds != 0; kinds &= kinds - 1 {
			chance += r.weights[kinds.First()]
		}
		x := r.rng.Float64()
		if total == 0 {
			x *= chance
		}
		for kinds := disturbing; kinds != 0 && x < chance; kinds &= kinds - 1 {
			if x -= r.weights[kinds.First()]; x < 0 {
				return r.drawOf(kinds.First()), true
			}
		}
	}
	x := r.rng.Float64() * total
	for kinds := open; kinds != 0; kinds &= kinds - 1 {
		if x < sums[kinds.First()] {
			return r.drawOf(kinds.First()), true
		}
	}
	return automata.Task{}, false
}

func (r *run) drawOf(kind automata.Kind) automata.Task {
	if r.focused && automata.Disturbances.Has(kind) && len(r.log) > 0 && r.rng.IntN(10) > 0 {
		if t, ok := r.drawNearby(kind); ok {
			return t
		}
	}
	return r.pools.task(kind, r.rng.IntN(len(r.pools.slots[kind])))
}

// drawNearby draws among the parts and links that the last step touched. In a
// large system, a fault anywhere else seldom meets a message.
func (r *run) drawNearby(kind automata.Kind) (t automata.Task, ok bool) {
	last, found := r.log[len(r.log)-1].task, 0
	consider := func(part int) {
		if !r.pools.filled[part].Has(kind) {
			return
		}
		for _, a := range r.pools.actions[part] {
			if peer := int(a.Peer); a.Kind == kind && (peer == automata.Nobody || peer == last.Part || part == last.Part && r.world.Touched(peer)) {
				if found++; r.rng.IntN(found) == 0 {
					t = automata.Task{Part: part, Action: a}
				}
			}
		}
	}
	consider(last.Part)
	for _, h := range r.world.Step.Handed {
		consider(h.To)
	}
	return t, found > 0
}

// pick draws by the strategy, among the actions that the guard allows.
func (r *run) pick() (automata.Task, bool) {
	const draws, rivals, victimLasts = 24, 4, 64
	var best automata.Task
	found := 0
	for range draws {
		t, ok := r.draw()
		if !ok {
			return best, false
		}
		if !r.sys.Allows(r.world.Parts, t) {
			continue
		}
		switch r.strategy {
		case priority:
			if found++; found == 1 || r.ranks[t.Part] > r.ranks[best.Part] {
				best = t
			}
			if found < rivals && !automata.Disturbances.Has(t.Kind) {
				continue
			}
			if automata.Disturbances.Has(t.Kind) && found == 1 {
				return t, true
			}
			if r.rng.IntN(16) == 0 {
				r.ranks[best.Part] = r.rng.Uint32() >> 4
			}
			return best, true
		case slowNode, slowLink:
			if t.Kind == automata.Deliver && (r.victim.Part == automata.Nobody || r.rng.IntN(victimLasts+r.length/4) == 0) {
				r.victim = t
			}
			if t.Part == r.victim.Part && !automata.Disturbances.Has(t.Kind) && (r.strategy == slowNode || t.Peer == r.victim.Peer) {
				best, found = t, 1
				continue
			}
		}
		return t, true
	}
	if found > 0 {
		return best, true
	}
	return r.pickAny()
}

// pickAny looks through every action, for when the guard holds most of them back.
func (r *run) pickAny() (automata.Task, bool) {
	var tasks []automata.Task
	for part, actions := range r.pools.actions {
		for _, a := range actions {
			if t := (automata.Task{Part: part, Action: a}); !r.world.Spent().Has(a.Kind) && r.sys.Allows(r.world.Parts, t) {
				tasks = append(tasks, t)
			}
		}
	}
	if len(tasks) == 0 {
		return automata.Task{}, false
	}
	return tasks[r.rng.IntN(len(tasks))], true
}

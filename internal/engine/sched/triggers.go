package sched

import "math/rand/v2"

// triggers arms a few of the places that a run passes, and fires at those now and then.
type triggers[Place comparable] struct {
	rng *rand.Rand
	// armed says of each place that the run has passed whether it is armed.
	armed map[Place]bool
	// rate is the chance of firing at a place that is armed.
	rate float64
}

// draw forgets the places of the last run.
func (t *triggers[Place]) draw(r *Run) {
	if t.armed == nil {
		t.armed = map[Place]bool{}
	}
	clear(t.armed)
	t.rng = r.Rand
	t.rate = logUniform(r.Rand, 0.1, 1)
}

// isArmed arms a place with a chance of n in so many, when the run first passes it.
func (t *triggers[Place]) isArmed(p Place, n, in int) bool {
	armed, drawn := t.armed[p]
	if !drawn {
		armed = chance(t.rng, n, in)
		t.armed[p] = armed
	}
	return armed
}

func (t *triggers[Place]) fires() bool { return t.rng.Float64() < t.rate }

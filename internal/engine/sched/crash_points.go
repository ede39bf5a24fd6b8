package sched

import (
	"math/rand/v2"
	"reflect"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

// crashPoints crashes nodes at a few places in their code, which each run draws anew.
//
// A crash that is drawn before a handler runs seldom falls between the two effects that
// belong together, since most steps have no such pair. These crashes are decided once
// the effects are known, so each place gets its share of the runs however seldom it is passed.
type crashPoints struct {
	rng *rand.Rand
	// armed says of each point that the run has passed whether nodes crash there.
	armed map[crashPoint]bool
	// rate is the chance of a crash at a point that is armed.
	rate float64
}

// A crashPoint stands for a place in a handler: it lies between two lasting effects.
type crashPoint struct {
	event         reflect.Type
	before, after effectShape
}

type effectShape struct {
	op    semantics.Op
	value reflect.Type
}

func shapeOf(e semantics.Effect) effectShape { return effectShape{e.Op, reflect.TypeOf(e.Value.Get())} }

// draw forgets the points of the last run.
func (c *crashPoints) draw(r *Run) {
	if c.armed == nil {
		c.armed = map[crashPoint]bool{}
	}
	clear(c.armed)
	c.rng = r.Rand
	c.rate = logUniform(r.Rand, 0.1, 1)
}

// pick is a [semantics.CrashPicker].
func (c *crashPoints) pick(t semantics.Task, lasting []semantics.Effect) (count int) {
	event := reflect.TypeOf(t.Value.Get())
	passed := 0
	for i := 1; i < len(lasting); i++ {
		if c.isArmed(crashPoint{event, shapeOf(lasting[i-1]), shapeOf(lasting[i])}) {
			passed++
			if chance(c.rng, 1, passed) {
				count = i
			}
		}
	}
	if count > 0 && c.rng.Float64() < c.rate {
		return count
	}
	return 0
}

// isArmed favours the points before a write to storage, where a crash takes back what others have seen.
func (c *crashPoints) isArmed(p crashPoint) bool {
	armed, drawn := c.armed[p]
	if !drawn {
		if p.after.op == semantics.Store {
			armed = chance(c.rng, 2, 3)
		} else {
			armed = chance(c.rng, 1, 8)
		}
		c.armed[p] = armed
	}
	return armed
}

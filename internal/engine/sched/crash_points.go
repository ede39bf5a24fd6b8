package sched

import (
	"reflect"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

// crashPoints crashes nodes at a few places in their code, which each run draws anew.
//
// A crash that is drawn before a handler runs seldom falls between the two effects that
// belong together, since most steps have no such pair. These crashes are decided once
// the effects are known, so each place gets its share of the runs however seldom it is passed.
type crashPoints struct{ triggers[crashPoint] }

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

// pick is a [semantics.CrashPicker].
func (c *crashPoints) pick(t semantics.Task, lasting []semantics.Effect) (count int) {
	event := reflect.TypeOf(t.Value.Get())
	passed := 0
	for i := 1; i < len(lasting); i++ {
		if c.crashesAt(crashPoint{event, shapeOf(lasting[i-1]), shapeOf(lasting[i])}) {
			passed++
			if chance(c.rng, 1, passed) {
				count = i
			}
		}
	}
	if count > 0 && c.fires() {
		return count
	}
	return 0
}

// crashesAt favours the points before a write to storage, where a crash takes back what others have seen.
func (c *crashPoints) crashesAt(p crashPoint) bool {
	if p.after.op == semantics.Store {
		return c.isArmed(p, 2, 3)
	}
	return c.isArmed(p, 1, 8)
}

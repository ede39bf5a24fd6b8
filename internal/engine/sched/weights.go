package sched

import (
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// repairs are the kinds of step that end a fault. Slow ones make outages last, and overlap.
var repairs = semantics.KindsOf(step.Reconnect, step.NodeRecover, step.LinkRecover, step.Resume, step.NodeStart)

// weights is the strategy that draws each step with a weight for its kind. It injects no fault.
type weights struct {
	// byKind holds 0 for a weight that is not drawn yet, since a model uses few of the kinds.
	byKind [step.NumKinds]float64
	// timer is the usual weight of a timer.
	timer float64
	// perKind gives the weight to all steps of a kind together, and not to each.
	perKind bool
}

// declining is the weight of picking nothing while steps are delayed. Without it,
// timers would fire whenever all else is delayed.
const declining = 0.01

func (w *weights) Pick(r *Run) (semantics.Task, bool) {
	for {
		t, ok := w.draw(r)
		if !ok || r.allowsOrHides(t) {
			return t, ok
		}
	}
}

func (w *weights) draw(r *Run) (semantics.Task, bool) {
	kinds := r.enabled.kinds &^ r.World.Spent() &^ semantics.Disturbances
	if kinds == 0 {
		return semantics.Task{}, false
	}
	if only := kinds.First(); kinds == 1<<only && !r.delaying {
		return r.enabled.task(only, r.Rand.IntN(r.enabled.count(only))), true
	}
	var total float64
	for rest := kinds; rest != 0; rest &= rest - 1 {
		kind := rest.First()
		if w.byKind[kind] == 0 {
			w.byKind[kind] = w.drawWeight(r, kind)
		}
		total += w.share(r, kind)
	}
	span := total
	if r.delaying {
		span += declining
	}
	x := r.Rand.Float64() * span
	if x > total {
		return semantics.Task{}, false
	}
	for ; ; kinds &= kinds - 1 {
		kind := kinds.First()
		count := r.enabled.count(kind)
		share := w.share(r, kind)
		if x < share || kinds == 1<<kind { // the last kind takes what rounding leaves
			return r.enabled.task(kind, min(int(x/share*float64(count)), count-1)), true
		}
		x -= share
	}
}

// share returns the weight of all the enabled steps of a kind.
func (w *weights) share(r *Run, kind step.Kind) float64 {
	if w.perKind {
		return w.byKind[kind]
	}
	return w.byKind[kind] * float64(r.enabled.count(kind))
}

func (w *weights) drawWeight(r *Run, kind step.Kind) float64 {
	switch {
	case repairs.Has(kind):
		return logUniform(r.Rand, 0.004, 2)
	case kind == step.Timer:
		return w.timer * logUniform(r.Rand, 0.3, 3)
	}
	return logUniform(r.Rand, 0.05, 2)
}

package spec

import (
	"slices"

	"github.com/anishathalye/porcupine"
)

// A plain search tries each open call at every place from its start on, so its work doubles with each.
// The search here orders only the calls that returned. It lets open calls take effect just before
// one that the model would otherwise refuse. An order that it finds is legal, but it may miss one.

// fewOpenCalls is how many a plain search takes in its stride.
const fewOpenCalls = 3

// A lazyState is a state of the model, with the open calls that have had no effect so far.
type lazyState struct {
	state   any
	unspent []*porcupine.Operation
	// now is the latest start of an open call that has had its effect. No call that returned before then can follow.
	now int64
}

// findsLazyOrder reports whether it finds a legal order of a history, if that has many open calls.
func (r *historyRules) findsLazyOrder(history []porcupine.Operation) bool {
	opened := 0
	for _, op := range history {
		opened += one(isOpen(op))
	}
	if opened <= fewOpenCalls {
		return false
	}
	var open []*porcupine.Operation
	var returned []porcupine.Operation // each has the operation itself as its input
	for i, op := range history {
		if isOpen(op) {
			open = append(open, &history[i])
		} else {
			returned = append(returned, porcupine.Operation{Input: &history[i], Call: op.Call, Return: op.Return})
		}
	}
	if r.newTrial(history).ordersLazily(returned, open) {
		return true
	}
	slices.Reverse(open) // where several would do, the first may be one that is needed later
	return r.newTrial(history).ordersLazily(returned, open)
}

func (t *trial) ordersLazily(returned []porcupine.Operation, open []*porcupine.Operation) bool {
	start := lazyState{state: t.guarded().Init(), unspent: open}
	found := porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return start },
		Step: func(state, input, _ any) (bool, any) {
			next, ok := t.stepLazily(state.(lazyState), input.(*porcupine.Operation))
			return ok, next
		},
		Equal: func(a, b any) bool {
			x, y := a.(lazyState), b.(lazyState)
			return t.equal(x.state, y.state) && slices.Equal(x.unspent, y.unspent)
		},
	}, returned)
	return found && t.defect == nil
}

// A detour is a state of the model, with the open calls that have led to it.
type detour struct {
	state any
	spent []*porcupine.Operation
}

// mostDetours is how many states are tried for one operation.
const mostDetours = 64

// stepLazily takes an operation after as few open calls as it can.
func (t *trial) stepLazily(s lazyState, op *porcupine.Operation) (lazyState, bool) {
	if op.Return < s.now {
		return s, false
	}
	detours := []detour{{state: s.state}}
	for i := 0; i < len(detours) && t.steps >= 0; i++ {
		from := detours[i]
		if ok, next := t.step(from.state, op.Input, op.Output); ok {
			return s.after(from.spent, next), true
		}
		for _, open := range s.unspent {
			if open.Call > op.Return || len(detours) == mostDetours || slices.Contains(from.spent, open) {
				continue
			}
			ok, next, _ := t.try(from.state, open.Input, NoReply{})
			if ok && !slices.ContainsFunc(detours, func(known detour) bool { return t.equal(known.state, next) }) {
				detours = append(detours, detour{next, append(slices.Clip(from.spent), open)})
			}
		}
	}
	return s, false
}

// after returns the state that some open calls and one other have led to.
func (s lazyState) after(spent []*porcupine.Operation, state any) lazyState {
	if len(spent) == 0 {
		return lazyState{state, s.unspent, s.now}
	}
	for _, open := range spent {
		s.now = max(s.now, open.Call)
	}
	isSpent := func(open *porcupine.Operation) bool { return slices.Contains(spent, open) }
	return lazyState{state, slices.DeleteFunc(slices.Clone(s.unspent), isSpent), s.now}
}

package spec

import (
	"cmp"
	"math"
	"slices"

	"github.com/anishathalye/porcupine"
)

// Enqueues that overlap can go in either order, and a plain search learns which is right only
// when their values come out. So the orders that it tries multiply with the length of the queue.
// The search here first pairs each enqueue with the dequeue that takes its value, and so can
// look ahead. The pairs are guesses: an order that it finds is legal, but it may miss one.

// A passage is one value's way through the queue, or a dequeue that finds the queue empty.
type passage struct {
	in, out *porcupine.Operation // in is nil for an empty queue, and out for a value that stays
	// ended is when in returned, or if it is open, when its client went on to another call.
	ended int64
}

// leaves returns the span of time in which the passage ends.
func (p *passage) leaves() (from, until int64) {
	if p.out == nil {
		return math.MaxInt64, math.MaxInt64
	}
	return p.out.Call, p.out.Return
}

// follows reports whether the passage begins after a moment, and so ends only when all earlier values are out.
func (p *passage) follows(moment int64) bool {
	return p.out != nil && cmp.Or(p.in, p.out).Call > moment
}

// passagesOf pairs the operations of a history, or returns false if it cannot. It leaves
// out the open calls that it does not need, since those may have had no effect.
func passagesOf(history []porcupine.Operation) (passages []*passage, ok bool) {
	var returned, open []*porcupine.Operation // the dequeues
	for i := range history {
		op := &history[i]
		switch _, isEnqueue := op.Input.(Enqueue); {
		case isEnqueue:
			passages = append(passages, &passage{in: op, ended: endOf(op, history)})
		case isOpen(*op):
			open = append(open, op)
		default:
			returned = append(returned, op)
		}
	}
	slices.SortFunc(returned, func(a, b *porcupine.Operation) int { return cmp.Compare(a.Return, b.Return) })
	for _, dequeue := range returned {
		if dequeue.Output == nil {
			passages = append(passages, &passage{out: dequeue})
			continue
		}
		source := sourceOf(dequeue, passages)
		if source == nil {
			return nil, false
		}
		source.out = dequeue
	}
	passages = slices.DeleteFunc(passages, func(p *passage) bool { return p.out == nil && isOpen(*p.in) })

	// A value that nobody gets and that cannot have stayed was taken by an open dequeue.
	lost := slices.DeleteFunc(slices.Clone(passages), func(p *passage) bool {
		return p.out != nil || !slices.ContainsFunc(passages, func(other *passage) bool { return other.follows(p.ended) })
	})
	slices.SortFunc(lost, func(a, b *passage) int { return cmp.Compare(a.ended, b.ended) })
	for i := range min(len(lost), len(open)) {
		lost[i].out = open[i]
	}
	return passages, len(lost) <= len(open)
}

func endOf(op *porcupine.Operation, history []porcupine.Operation) int64 {
	if isOpen(*op) {
		next := slices.IndexFunc(history, func(other porcupine.Operation) bool { return other.ClientId == op.ClientId && other.Call > op.Call })
		if next >= 0 {
			return history[next].Call
		}
	}
	return op.Return
}

// sourceOf guesses the enqueue whose value a dequeue gives, since clients repeat their values. It is the first
// that no later one has overtaken. Failing that it is the last that is open, whose effect may have come late.
func sourceOf(dequeue *porcupine.Operation, passages []*passage) (source *passage) {
	for _, p := range passages {
		if p.out != nil || p.in.Call > dequeue.Return || dequeue.Output != p.in.Input.(Enqueue).Value {
			continue
		}
		overtakes := func(other *passage) bool { return other.follows(p.ended) && other.out.Return < dequeue.Call }
		if !slices.ContainsFunc(passages, overtakes) {
			return p
		}
		if isOpen(*p.in) {
			source = p
		}
	}
	return source
}

// queueIsPlainlyLegal reports whether a quick search finds an order. A short history gets a
// brief plain search first, since that shares its orders with the others of an exhaustive search.
func (r *historyRules) queueIsPlainlyLegal(history []porcupine.Operation) bool {
	brief := &trial{rules: r, steps: stepsPerOperation * len(history)}
	if len(history) <= longestSharedHistory && r.orders.legal(r.system.core.Printer.Schema, brief.guarded, history) {
		return true
	}
	return findsQueueOrder(history)
}

// findsQueueOrder reports whether it finds a legal order of a history of [Enqueue] and [Dequeue].
func findsQueueOrder(history []porcupine.Operation) bool {
	passages, ok := passagesOf(history)
	if !ok {
		return false
	}
	var start queueState
	var operations []porcupine.Operation // each has its passage as its input, and as its output whether it enqueues
	for _, p := range passages {
		for _, op := range []*porcupine.Operation{p.in, p.out} {
			if op != nil {
				operations = append(operations, porcupine.Operation{Input: p, Output: op == p.in, Call: op.Call, Return: op.Return})
			}
		}
		_, until := p.leaves()
		start.deadlines = append(start.deadlines, until)
	}
	slices.Sort(start.deadlines)
	steps := stepsPerOperation * len(history)
	return porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return start },
		Step: func(state, input, output any) (bool, any) {
			steps--
			next, ok := state.(queueState).after(input.(*passage), output.(bool))
			return ok && steps > 0, next
		},
		Equal: func(a, b any) bool {
			steps--
			return slices.Equal(a.(queueState).values, b.(queueState).values)
		},
	}, operations)
}

// A queueState is the queue after some operations.
type queueState struct {
	values []*passage
	// deadlines has, in rising order, the time by which each passage that has not begun must end.
	deadlines []int64
}

// after is the step of a queue. It also refuses a value that would stand in the way of a passage to come.
func (s queueState) after(p *passage, enqueues bool) (next queueState, ok bool) {
	from, until := p.leaves()
	switch {
	case enqueues && s.deadlines[0] >= from:
		return queueState{append(slices.Clip(s.values), p), without(s.deadlines, until)}, true
	case p.in == nil && len(s.values) == 0:
		return queueState{nil, without(s.deadlines, until)}, true
	case !enqueues && len(s.values) > 0 && s.values[0] == p:
		return queueState{s.values[1:], s.deadlines}, true
	}
	return s, false
}

// without returns a sorted list less one of its members, and leaves the list as it is.
func without(sorted []int64, member int64) []int64 {
	i, _ := slices.BinarySearch(sorted, member)
	if i == 0 {
		return sorted[1:]
	}
	return slices.Concat(sorted[:i], sorted[i+1:])
}

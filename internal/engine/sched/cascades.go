package sched

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// cascades is the strategy that runs one cascade at a time: a request, timeout or the
// like, and then the messages that it causes. A few nodes miss each cascade, most often
// as many as a majority can spare. What they miss is only late, so that needs no budget.
// Now and then a cascade is suspended, and goes on after some others.
//
// Protocols with quorums fail when operations that follow each other reach different
// nodes. Steps that are drawn one by one make operations overlap, and reach every node.
type cascades struct {
	// next starts each cascade, and faults may strike at any step.
	next   Strategy
	faults *faults

	// These are chances: that a message is late although its node is not absent, that a step
	// suspends the cascade, and that an earlier one goes on when the present one has ended.
	lateness, suspension, resumption float64
	// restless draws the absent nodes anew for each broadcast, and not only for each cascade.
	restless bool

	absent    absences
	sent      []semantics.Posting // by the last step
	due, late []semantics.Posting // what the present cascade has sent, and is or is not to deliver
	suspended [][]semantics.Posting
}

// draw forgets the last run, and draws the settings of this one.
func (c *cascades) draw(r *Run) {
	c.lateness = 0
	if chance(r.Rand, 1, 3) {
		c.lateness = logUniform(r.Rand, 0.05, 0.3)
	}
	c.suspension = logUniform(r.Rand, 0.005, 0.1)
	c.resumption = logUniform(r.Rand, 0.1, 0.6)
	c.restless = chance(r.Rand, 1, 2)
	c.absent.reset(r)
	c.due = c.due[:0]
	c.late = c.late[:0]
	c.suspended = c.suspended[:0]
}

func (c *cascades) Pick(r *Run) (semantics.Task, bool) {
	c.takeInLastStep(r)
	if t, ok := c.faults.inject(r); ok {
		return t, true
	}
	for {
		if t, ok := c.delivery(r); ok {
			return t, true
		}
		if len(c.late) > 0 && chance(r.Rand, 1, 3) { // the others arrive one by one, if at all
			c.suspended = append(c.suspended, slices.Clone(c.late))
		}
		c.late = c.late[:0]
		if len(c.suspended) == 0 || r.Rand.Float64() >= c.resumption {
			break
		}
		c.resume(r)
	}
	t, ok := c.next.Pick(r)
	c.absent.renew(t.Automaton, t.Automaton)
	return t, ok
}

// takeInLastStep sorts what the last step sent into what is due and what is late, and may suspend the cascade.
func (c *cascades) takeInLastStep(r *Run) {
	last := r.World.Last
	c.sent = c.sent[:0]
	for _, posting := range r.World.Step.Posted {
		if posting.To < len(r.enabled.labels) && posting.Signal.Value != nil { // the rest are ticks, or go to budgets and monitors
			c.sent = append(c.sent, posting)
		}
	}
	suspension := c.suspension
	if len(c.sent) > 1 { // a broadcast begins a phase of a protocol
		suspension *= 6
		if c.restless && last.Kind == step.Deliver {
			c.absent.renew(last.Automaton, last.Automaton)
		}
	}
	for _, posting := range c.sent {
		if c.absent.has(r, posting.To) || r.Rand.Float64() < c.lateness {
			c.late = append(c.late, posting)
		} else {
			c.due = append(c.due, posting)
		}
	}
	if last.Kind == step.Duplicate {
		c.due = append(c.due, semantics.Posting{To: last.Automaton, Signal: semantics.Signal{From: last.Peer, Value: last.Value}})
	}
	if len(c.due) > 0 && r.Rand.Float64() < suspension {
		c.suspended = append(c.suspended, slices.Clone(c.due))
		c.due = c.due[:0]
	}
}

// delivery returns the step that delivers a message that is due, or one that is ahead of it on its link.
func (c *cascades) delivery(r *Run) (semantics.Task, bool) {
	for len(c.due) > 0 {
		i := r.Rand.IntN(len(c.due))
		t, ok := deliveryOf(r, c.due[i])
		if !ok || !t.Head || r.equal(t.Value, c.due[i].Signal.Value) {
			c.due[i] = c.due[len(c.due)-1]
			c.due = c.due[:len(c.due)-1]
		}
		if ok {
			return t, true
		}
	}
	return semantics.Task{}, false
}

func (c *cascades) resume(r *Run) {
	i := r.Rand.IntN(len(c.suspended))
	c.due = append(c.due, c.suspended[i]...)
	c.suspended = slices.Delete(c.suspended, i, i+1)
	c.absent.renew(int(c.due[0].Signal.From), c.due[0].To)
}

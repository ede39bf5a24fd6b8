package memo

import (
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/watchdog"
)

// An attempt is the result of running a step once.
type attempt struct {
	actor   semantics.Actor
	effects []semantics.Effect // valid until the next attempt
	strayed bool               // it did not make the step's choices
}

// sameEffects reports whether two runs did the same, in any order. It notes in a which effects changed places.
func (a attempt) sameEffects(b attempt) bool {
	return a.strayed == b.strayed && semantics.MergeOrders(a.effects, b.effects)
}

// attempt runs a step on an actor, and panics with any defect. If more is set, it
// answers the choices beyond the step's own, and they are added to the step.
func (r *Runner) attempt(actor semantics.Actor, s *step, more func(n int) int) attempt {
	if r.limits.Stopped() != nil {
		panic(Abandoned)
	}
	c := r.chooser
	c.step = s
	c.more = more
	c.made = 0
	c.strayed = false
	r.call.Scattered = r.Scattered
	r.sandbox.Enter()
	effects, defect := r.call.Run(actor, s.input, c.choose)
	r.sandbox.Leave()
	if defect != nil {
		panic(defect)
	}
	return attempt{actor, effects, c.strayed || c.made != len(s.choices)}
}

// rerun runs a step again, on a private actor.
func (r *Runner) rerun(s *step) attempt { return r.attempt(r.revive(s.from), s, nil) }

// A choice is one call of Choose.
type choice struct{ arity, answer int }

// A chooser answers the choices of one attempt.
type chooser struct {
	sandbox *watchdog.Sandbox
	choose  func(n int) int // the method answer, bound once

	step    *step
	more    func(n int) int
	made    int
	strayed bool
}

func newChooser(sandbox *watchdog.Sandbox) *chooser {
	c := &chooser{sandbox: sandbox}
	c.choose = c.answer
	return c
}

func (c *chooser) answer(n int) int {
	if c.made == len(c.step.choices) && c.more != nil {
		c.sandbox.Leave() // more is the engine's code, which an abandoned handler must not reach
		c.step.choices = append(c.step.choices, choice{n, c.more(n)})
		c.sandbox.Enter()
	}
	if c.made == len(c.step.choices) || c.step.choices[c.made].arity != n {
		c.strayed = true
		return 0
	}
	c.made++
	return c.step.choices[c.made-1].answer
}

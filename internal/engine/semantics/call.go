package semantics

import (
	"fmt"
	"time"
)

// These stop a handler that sends or chooses for ever before it fills the memory.
const (
	maxEffects = 1 << 16
	maxChoices = 1 << 22
)

// A Call is one run of an actor on one input. A runner uses one again and again.
type Call struct {
	Freezer *Freezer
	// Scratch, if it is not nil, is where actors may keep something between calls.
	Scratch *any

	Tag   uint8
	From  int32
	Event any // the actor's own copy
	// Ordered is set by an actor that can crash between its effects, which then keep their Order.
	Ordered bool
	// Narrated says that the call is made for a trace, and not in a search.
	Narrated bool
	// Scattered says that sends of one type in a row share an Order, as if the code made them in
	// any order. That adds crashes, but has a broadcast treat all its addressees alike.
	Scattered bool
	// Objected is set by a monitor that has found a violation. Its state is then only the explanation.
	Objected bool

	choose  func(n int) int
	choices int
	ordered uint16
	effects []Effect
	lent    []loan
	timers  []timerEffect
}

// Choose picks a number below n.
func (c *Call) Choose(n int) int {
	if c.choices == maxChoices {
		panic(fmt.Sprintf("more than %d choices in one step", maxChoices))
	}
	c.choices++
	return c.choose(n)
}

// Do records an effect on a snapshot of v.
func (c *Call) Do(op Op, to int, delay time.Duration, v any) {
	if len(c.effects) == maxEffects {
		panic(fmt.Sprintf("more than %d effects in one step", maxEffects))
	}
	frozen := c.Freezer.Freeze(v)
	last := len(c.effects) - 1
	c.effects = append(c.effects, Effect{})
	e := &c.effects[last+1] // it is filled in place, since to copy it just after would stall the processor
	e.Op = op
	e.To = int32(to)
	e.Delay = delay
	e.Value = frozen
	if c.Narrated || c.Ordered && op != SetTimer && op != CancelTimer {
		e.Order = c.ordered
		c.ordered++
		if c.Scattered && last >= 0 && alikeSends(c.effects[last], *e) {
			e.Order = c.effects[last].Order
		}
	}
	switch {
	case e.Value == nil || e.Value.plain:
	case op == Send:
		c.lent = append(c.lent, loan{v, e.Value})
	case op == SetTimer || op == CancelTimer:
		c.timers = append(c.timers, timerEffect{last + 1, v})
	}
}

// Run lets the actor act. It returns the effects in canonical order, valid until the next Run.
func (c *Call) Run(actor Actor, in Input, choose func(n int) int) (_ []Effect, defect *Defect) {
	c.Tag = in.Tag
	c.From = in.From
	c.Event = c.Freezer.thaw(in.Value)
	c.choose = choose
	c.choices = 0
	c.effects = c.effects[:0]
	c.lent = c.lent[:0]
	c.Objected = false
	c.Ordered = false
	c.ordered = 0
	c.timers = c.timers[:0]
	c.Freezer.candidates = c.Freezer.candidates[:0]
	returned := false
	defer func() {
		if returned { // recover is not free
			return
		}
		if r := recover(); r != nil {
			defect = defectOf(actor.Who(in.Value.Get()), r)
		}
	}()
	interned := in.Value.number() != 0
	var sender string
	if interned {
		sender = c.Freezer.senderOf(in.Value)
	}
	actor.Act(c)
	if interned || len(c.lent) > 0 { // most steps of a random run have nothing to check
		if misuse := c.sharing(actor, in.Value, sender); misuse != "" {
			return nil, &Defect{Text: actor.Who(in.Value.Get()) + " " + misuse}
		}
	}
	if len(c.effects) > 1 {
		c.Freezer.sortRecent(c.effects)
	}
	returned = true
	return c.effects, nil
}

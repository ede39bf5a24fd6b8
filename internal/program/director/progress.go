//go:build linux && (amd64 || arm64)

package director

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec/step"
)

const (
	defaultPatience = time.Minute
	// A run goes on for up to this long after faults have ended, as long as that takes little work.
	horizon = 25 * time.Hour
	// lingeringWork is spent on a run in which all is well, in case something is still to come.
	lingeringWork = 1000
	// patientWork is spent on a wait that has outlasted the default patience, in case it ends after all.
	patientWork = 20_000
)

// A wait is something that must end for the run to pass.
type wait struct {
	// property is broken if it does not. If that is "", the wait only delays the end.
	property, text string
	node           *node
	since          time.Duration
}

// oldest returns the wait to blame: the oldest that breaks a property, or else the oldest of all.
func oldest(waits []wait) wait {
	if breaking := slices.DeleteFunc(slices.Clone(waits), func(w wait) bool { return w.property == "" }); len(breaking) > 0 {
		waits = breaking
	}
	return slices.MinFunc(waits, func(a, b wait) int { return cmp.Compare(a.since, b.since) })
}

func (d *director) patience() time.Duration { return cmp.Or(d.programs.Patience, defaultPatience) }

// sinceHealing returns the time from the end of the faults to a moment.
func (d *director) sinceHealing(t time.Duration) time.Duration { return t - d.plan.Length }

// awaitProgress lets the healed system run until nothing waits, and ends the run if something waits too long.
func (d *director) awaitProgress() {
	var calmFrom, lateFrom int64 // the work done when all was first well, and when patience first ran out
	for {
		d.advanceToNextLook()
		refused := d.turnedAway && !d.served && d.callAgain()
		asleep := machine.Empty() && !seeded.Runtime.HasTimers()
		waits := d.waits(asleep, refused)
		if len(waits) == 0 {
			calmFrom = cmp.Or(calmFrom, d.work())
			if !asleep && d.sinceHealing(d.now()) < horizon && d.work() < calmFrom+lingeringWork {
				continue
			}
			waits = d.deadlocks(asleep)
		}
		if len(waits) == 0 {
			return
		}
		first := oldest(waits)
		waited := d.now() - max(first.since, d.plan.Length, d.departedAt)
		if d.busy() || d.someoneLeaves() || waited < d.patience() && !asleep {
			lateFrom = 0
			continue
		}
		lateFrom = cmp.Or(lateFrom, d.work())
		if asleep || d.programs.Patience > 0 || waited > horizon || d.work() > lateFrom+patientWork {
			d.giveUp(first, waited, asleep)
			return
		}
	}
}

// advanceToNextLook takes ever longer strides, but stops where the patience runs out.
func (d *director) advanceToNextLook() {
	elapsed := d.sinceHealing(d.now())
	stride := max(elapsed/4, 10*time.Millisecond)
	if elapsed < d.patience() {
		stride = min(stride, d.patience()-elapsed)
	}
	d.advanceTo(d.now() + stride)
	seeded.Runtime.Idle(0) // those that have only just been woken run first
}

// waits lists what the run still waits for.
func (d *director) waits(asleep, refused bool) (waits []wait) {
	progress := ""
	if slices.Contains(d.world.System.PropertyNames(), semantics.Progress) {
		progress = semantics.Progress
	}
	for _, g := range d.goals {
		switch lasting := g.property.Form == semantics.EventuallyAlways; {
		case g.pending && lasting:
			waits = append(waits, wait{property: g.property.Name, text: g.Text})
		case g.pending:
			waits = append(waits, wait{g.property.Name, g.Text, d.named(d.world.System.Name(g.Waiter)), g.since})
		case !lasting || asleep || d.hasLasted(g):
		case d.sinceHealing(g.lapsedAt) > d.patience():
			waits = append(waits, wait{property: g.property.Name, text: g.Text})
		default:
			waits = append(waits, wait{since: g.since})
		}
	}
	for _, n := range d.nodes {
		switch {
		case n.life == nil:
		case len(n.life.calls) > 0 && n.life.takesCalls:
			waits = append(waits, wait{progress, n.name + " does not take its client's call", n, n.calledAt})
		case len(n.planned) > 0 && (n.waking || d.awaitsAnswer(n)):
			waits = append(waits, wait{node: n, since: n.calledAt})
		}
	}
	if refused && progress != "" {
		waits = append(waits, wait{property: progress, text: "every call is refused, or has an unknown outcome"})
	}
	if d.busy() || d.someoneLeaves() {
		waits = append(waits, wait{})
	}
	return waits
}

// hasLasted reports whether a goal that is to hold for ever has held for long
// enough. The later it last lapsed, the longer it is watched. To catch one that
// lapses only rarely, a few runs watch it for the whole patience.
func (d *director) hasLasted(g *goal) bool {
	const oneIn = 32
	watched := max(d.plan.Length/4, 2*d.sinceHealing(g.lapsedAt))
	if d.plan.Seed>>32%oneIn == 0 { // shrinking and replays change only the low bits
		watched = max(watched, d.patience())
	}
	return d.now() >= max(g.since, d.plan.Length)+watched
}

// awaitsAnswer reports whether a client has calls left in its budget, but offers none for now.
func (d *director) awaitsAnswer(n *node) bool {
	return n.requests != d.programs.Requests && !d.world.Spent().Has(step.Request) && d.now() < n.calledAt+d.plan.Length
}

// giveUp ends the run with the best explanation for a wait, unless it breaks no property.
func (d *director) giveUp(w wait, waited time.Duration, asleep bool) {
	d.judgeHistories() // a wrong answer says more than a missing one
	if deadlocks := d.deadlocks(asleep); len(deadlocks) > 0 {
		w = deadlocks[0]
	}
	reason := strings.TrimSuffix(w.text, " for ever")
	switch {
	case w.property == "":
		return
	case w.property == semantics.WellBehaved:
	case asleep:
		reason += ", and nothing more can happen: this is a deadlock, or a wait for something that was lost"
	default:
		reason += fmt.Sprintf(", after %v with no fault", waited.Truncate(min(time.Second, cmp.Or(d.programs.Patience, time.Second))))
	}
	f := &wire.Failure{Property: w.property, Reason: reason + "\n" + d.whereAllWait(w.node), Stall: true}
	if w.node != nil {
		f.Subjects = []string{w.node.name}
	}
	d.fail(f)
}

//go:build linux && (amd64 || arm64)

package director

import (
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/internal/program/wire"
)

// scheduling holds what each process has used of the processor, by its number.
type scheduling struct{ usage []usage }

type usage struct {
	preemptibleFrom time.Duration
	// Until then it has only just resumed, and its goroutines get going at their own pace.
	unsettledUntil time.Duration
	// overtimes counts the spells of work that it has done with no rest, the last of which ended at busyUntil.
	overtimes int
	busyUntil time.Duration
	// told counts the lines that it has added to the story since that work grew long.
	told int
}

const unsettledFor = 4 * time.Millisecond

func (s *scheduling) usageOf(process int) *usage {
	for len(s.usage) <= process {
		s.usage = append(s.usage, usage{})
	}
	return &s.usage[process]
}

// atPoint runs before each operation on a channel, lock or atomic.
//
// A goroutine that holds a mutex is never held up. The mutex may be one that all
// nodes share, and to hold it up before it takes the mutex shows nearly the same.
func (d *director) atPoint(site uint32) {
	if site == 0 {
		d.chargeOvertime()
		return
	}
	draw, process := seeded.Runtime.Draw(), seeded.Runtime.Process()
	if seeded.Runtime.Locks() > 0 {
		d.maySwitch(draw)
		return
	}
	if len(d.armed) > 0 && process > 0 {
		d.mayStall(d.nodeOf(process), site)
	}
	// In each run a quarter of the places in the code are prone to preemption, so rare ones get their turn.
	prone := (uint64(site)*(d.plan.Seed|1))>>62 == 0
	// The lowest byte of the draw is for switches, the next for this choice, and the rest for a length of time.
	switch u, coin := d.usageOf(process), uint8(draw>>8); {
	case d.now() < u.unsettledUntil && coin%8 == 0:
		time.Sleep(time.Duration(draw >> 16 % uint64(unsettledFor/4)))
	case prone && coin%2 == 0 && d.preemptible(u):
		d.preempt(u, draw>>16)
	default:
		d.maySwitch(draw)
	}
}

func (d *director) maySwitch(draw uint64) {
	if uint8(draw) < d.plan.Switches {
		seeded.Runtime.Yield()
	}
}

// preemptible is false in the first instant, so that nodes get to listen before anyone's packet arrives.
// It is false in a long spell of work too, where a preemption would pass for a rest and hide a spin.
func (d *director) preemptible(u *usage) bool {
	return d.plan.Preemption > 0 && d.now() >= max(u.preemptibleFrom, d.plan.MinDelay/2) && u.hasRested(d.now())
}

// preempt holds up the caller briefly, as an operating system may at any time.
// That lets requests overlap although no fault is allowed. A process loses at
// most a tenth of its time so, beyond a few preemptions in a row.
func (d *director) preempt(u *usage, draw uint64) {
	const share, burst = 10, 4
	pause := time.Duration(draw % uint64(d.plan.Preemption))
	u.preemptibleFrom = max(u.preemptibleFrom, d.now()-burst*share*d.plan.Preemption/2) + share*pause
	time.Sleep(pause)
}

// Work takes no virtual time, so a loop that waits for another goroutine's timer
// would never end. These are the counts of overtimes from which work costs what
// it would on a real processor, costs a hundred times that, and is called spinning.
const (
	costly, suspect, spinning = 10, 1000, 2000
	overtimeCost              = seeded.Overtime * 100 * time.Nanosecond
)

func (u *usage) hasRested(now time.Duration) bool {
	return u.overtimes == 0 || now > u.busyUntil+overtimeCost/10
}

func (d *director) chargeOvertime() {
	process := seeded.Runtime.Process()
	u := d.usageOf(process)
	if u.hasRested(d.now()) {
		u.overtimes = 0
		u.told = 0
	}
	u.overtimes++
	var cost time.Duration
	switch {
	case u.overtimes >= spinning:
		reason := d.ownerOf(process) + " spins: it runs on and on, and never waits\n" + d.whereCallerIs()
		d.fail(&wire.Failure{Property: semantics.WellBehaved, Reason: reason, Slow: true})
	case u.overtimes >= suspect:
		cost = 100 * overtimeCost
	case u.overtimes >= costly:
		cost = overtimeCost
	}
	u.busyUntil = d.now() + 2*cost
	time.Sleep(cost)
	d.usageOf(process).busyUntil = d.now()
}

// busy reports whether some process is in the midst of a long spell of work.
func (d *director) busy() bool {
	for _, u := range d.usage {
		if u.overtimes >= costly && d.now() <= u.busyUntil {
			return true
		}
	}
	return false
}

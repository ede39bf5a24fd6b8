//go:build linux && (amd64 || arm64)

package director

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/spec/step"
)

// So many calls whose outcome is unknown end the planned calls of a run. Each stays open
// for ever, and doubles the work of judging the history.
const mostUnknown = 10

// workload is what all clients have seen.
type workload struct {
	unknown int
	// Since the faults ended, some call has been turned away, or some call has been served.
	turnedAway, served bool
}

// A client makes one node's calls.
type client struct {
	planned []plan.Call
	rng     *rand.Rand
	// requests counts those that it has made. Its last call of any kind was at calledAt.
	requests int
	calledAt time.Duration
	// followUpAt is when it makes the follow-up that is on offer, or 0 if none is.
	followUpAt time.Duration
	// waking says that it has an entry on the agenda, the earliest of which is at wakeAt.
	wakeAt time.Duration
	waking bool
}

func (d *director) planCalls() {
	for _, n := range d.nodes {
		n.rng = machine.Stream("client", n.name)
	}
	for _, call := range d.plan.Calls {
		if n := d.named(call.Node); n != nil {
			n.planned = append(n.planned, call)
		}
	}
}

// dropMissedCalls forgets the calls that were planned for the time of faults.
func (d *director) dropMissedCalls() {
	for _, n := range d.nodes {
		n.planned = slices.DeleteFunc(n.planned, func(call plan.Call) bool { return call.At < d.plan.Length })
	}
}

func (d *director) noteAnswer(output any) {
	switch output.(type) {
	case spec.Unknown:
		d.unknown++
		d.turnedAway = d.healed
	case spec.Refused:
		d.turnedAway = d.healed
	case spec.Reply, spec.Granted:
		d.served = d.healed
	}
	if !d.healed && d.unknown == mostUnknown {
		d.dropMissedCalls()
	}
}

// called hands a node the call that its stand-in has got.
func (d *director) called(automaton int, call any) {
	for _, n := range d.nodes {
		if n.Automaton == automaton {
			n.life.calls <- call
		}
	}
}

// wakeClient has a client look for a call to make, once the goroutines have come to rest.
func (d *director) wakeClient(n *node) { d.wakeClientAt(n, d.now()) }

func (d *director) wakeClientAt(n *node, t time.Duration) {
	if !n.HasClient || n.waking && n.wakeAt <= t {
		return
	}
	n.waking = true
	n.wakeAt = t
	machine.After(t-d.now(), func() {
		if n.wakeAt == t {
			n.waking = false
			d.makeCall(n)
		}
	})
}

// offers returns the calls of a kind that a client can make now.
func (d *director) offers(n *node, kind step.Kind) (labels []semantics.Label) {
	for _, label := range d.world.Offered(n.Automaton) {
		if label.Kind == kind && d.allows(n, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

func (d *director) allows(n *node, label semantics.Label) (allowed bool) {
	d.check(semantics.Catch(func() {
		allowed = d.world.System.Allows(d.world.Automata, semantics.Task{Automaton: n.Automaton, Label: label})
	}))
	return allowed
}

// makeCall makes the client's next call if that is due, and otherwise arranges to look again.
func (d *director) makeCall(n *node) {
	if n.life == nil || len(n.life.calls) == callBuffer {
		return
	}
	if followUps := d.offers(n, step.FollowUp); len(followUps) > 0 {
		if n.followUpAt == 0 {
			n.followUpAt = d.now() + 1 + time.Duration(n.rng.Int64N(int64(d.plan.Hold)+1))
		}
		if n.followUpAt <= d.now() || d.healed { // a long hold would then use up the patience of those who wait
			n.followUpAt = 0
			d.call(n, followUps[n.rng.IntN(len(followUps))])
			return
		}
		d.wakeClientAt(n, n.followUpAt)
	}
	if len(n.planned) == 0 {
		return
	}
	next := n.planned[0]
	if next.At > d.now() {
		d.wakeClientAt(n, next.At)
	} else if requests := d.offers(n, step.Request); len(requests) > 0 {
		n.planned = n.planned[1:]
		n.requests++
		d.call(n, requests[int(next.Choice)%len(requests)])
	}
}

func (d *director) call(n *node, label semantics.Label) {
	n.calledAt = d.now()
	d.step(n, label)
	d.wakeClient(n)
}

// callAgain gives one more request to each client that has none left, and reports whether any can make it.
func (d *director) callAgain() (possible bool) {
	for _, n := range d.nodes {
		if len(d.offers(n, step.Request)) == 0 {
			continue
		}
		possible = true
		if len(n.planned) == 0 {
			n.planned = append(n.planned, plan.Call{Choice: uint8(n.rng.Uint32())})
			d.wakeClient(n)
		}
	}
	return possible
}

//go:build linux && (amd64 || arm64)

package director

import (
	"cmp"
	"math"
	"slices"

	"github.com/roamcheck/roamcheck/internal/program/kernel"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec/step"
)

// faults holds those that wait for an operation, and those that are in force.
type faults struct {
	armed   []*fault
	inForce []*fault
}

// A fault is one of the plan's, as the run goes through it.
type fault struct {
	plan.Fault
	index      int
	node, peer *node
	sites      map[uint32]bool // the places in the code that a stall has let pass
	place      string          // the one at which it struck
	undo       func()
}

var mishaps = map[plan.Kind]kernel.Mishap{
	plan.Drop: kernel.Loss, plan.Duplicate: kernel.Repeat, plan.WriteError: kernel.WriteError, plan.SyncError: kernel.SyncError,
}

var mishapTexts = map[kernel.Mishap]string{
	kernel.Loss: "loses a packet that it sends", kernel.Repeat: "sends a datagram that will arrive twice",
	kernel.WriteError: "gets an error from a write to its disk", kernel.SyncError: "gets an error from a sync",
}

func (d *director) planFaults() {
	for i, planned := range d.plan.Faults {
		f := &fault{Fault: planned, index: i, node: d.named(planned.Node), peer: d.named(planned.Peer)}
		if f.node == nil || f.peer == nil && f.Peer != "" || f.At >= d.plan.Length {
			continue
		}
		if bound := d.programs.MaxPause; bound > 0 && (f.Kind == plan.Pause || f.Kind.InCode()) {
			f.For = min(f.For, max(bound-d.plan.Slack, 0))
		}
		if f.At == 0 && (f.After > 0 || f.Kind == plan.Skew) {
			d.begin(f)
		} else {
			machine.After(f.At, func() { d.begin(f) })
		}
	}
}

func (d *director) begin(f *fault) {
	if f.Busiest {
		f.aimAt(slices.MaxFunc(append([]*node{f.node}, d.nodes...), func(a, b *node) int { return cmp.Compare(d.activity(a), d.activity(b)) }))
	}
	if f.After > 0 || f.Kind.NeedsOperation() {
		d.armed = append(d.armed, f)
	} else {
		d.strike(f)
	}
}

func (f *fault) aimAt(n *node) {
	if f.peer == n {
		f.peer = f.node
		f.Peer = f.Node
	}
	f.node = n
	f.Node = n.name
}

// activity counts a node's operations. Each counts for half as much after a hundredth of the longest run.
func (d *director) activity(n *node) float64 {
	halfLife := cmp.Or(d.programs.Length, plan.DefaultLength) / 100
	return math.Ldexp(n.operations, int(n.countedAt/halfLife-d.now()/halfLife))
}

// trigger counts an operation of a node for each armed fault that it matters to,
// and returns one whose count has run out, if any.
func (d *director) trigger(h *kernel.Host, matters func(*fault) bool) *fault {
	for i, f := range d.armed {
		if f.node.host != h || !matters(f) {
			continue
		}
		f.After--
		if f.After <= 0 {
			d.armed = slices.Delete(d.armed, i, i+1)
			return f
		}
	}
	return nil
}

// Acts implements [kernel.Observer].
func (d *director) Acts(h *kernel.Host) {
	if h.Node >= 0 {
		n := d.nodes[h.Node]
		n.operations = d.activity(n) + 1
		n.countedAt = d.now()
	}
	f := d.trigger(h, func(f *fault) bool { return !f.Kind.NeedsOperation() })
	if f == nil {
		d.maySwitch(seeded.Runtime.Draw())
	} else {
		d.strikeHere(f)
	}
}

// strikeHere holds the caller where it is until a fault has struck. That is when
// all goroutines have come to rest, so that none is stopped in the midst of a shared lock.
func (d *director) strikeHere(f *fault) {
	struck := make(chan struct{})
	machine.After(0, func() {
		d.strike(f)
		close(struck)
	})
	<-struck
}

// Suffers implements [kernel.Observer].
func (d *director) Suffers(h *kernel.Host, m kernel.Mishap) bool {
	f := d.trigger(h, func(f *fault) bool {
		mishap, isMishap := mishaps[f.Kind]
		return isMishap && mishap == m
	})
	return f != nil && d.admit(f, mishapTexts[m])
}

// mayStall holds up the calling goroutine if a stall is due at this place in the code.
func (d *director) mayStall(n *node, site uint32) {
	f := d.trigger(n.host, func(f *fault) bool {
		if !f.Kind.InCode() || f.sites[site] || f.Site != 0 && f.Site != site {
			return false
		}
		if f.sites == nil {
			f.sites = map[uint32]bool{}
		}
		f.sites[site] = true
		return true
	})
	if f == nil {
		return
	}
	f.Site = site
	f.place = " " + placeOf(callerStack())
	if f.Kind == plan.Freeze {
		d.freezeHere(f)
		return
	}
	if !d.admit(f, "has a goroutine stall"+f.place) {
		return
	}
	ended, l := make(chan struct{}), n.life
	d.enforce(f, func() {
		close(ended)
		if n.life == l {
			d.say(step.Resume, n, "has that goroutine go on")
		}
	})
	<-ended
}

// admit records a fault and charges it, unless a budget or a restriction forbids it.
func (d *director) admit(f *fault, text string) bool {
	kind, charged := f.Kind.Step()
	label := labelOf(kind)
	if f.peer != nil {
		label.Peer = int32(f.peer.Automaton)
	}
	if d.healed || charged && d.world.Spent().Has(kind) || !d.allows(f.node, label) {
		return false
	}
	d.report.Struck = append(d.report.Struck, wire.Strike{Index: f.index, At: d.now(), Site: f.Site})
	d.write(wire.Line{Kind: kind, Node: f.Node, Peer: f.Peer, What: string(f.Kind), Note: step.Did, Text: text})
	if f.Kind == plan.Crash || kind == step.Pause && f.Kind != plan.Stall { // clients and properties see these
		d.step(f.node, label)
	} else if charged {
		d.world.Charge(kind)
	}
	return true
}

// enforce has a fault undone when its time is over, or else when all faults end.
func (d *director) enforce(f *fault, undo func()) {
	f.undo = undo
	d.inForce = append(d.inForce, f)
	machine.After(f.For, func() { d.lift(f) })
}

func (d *director) lift(f *fault) {
	if i := slices.Index(d.inForce, f); i >= 0 {
		d.inForce = slices.Delete(d.inForce, i, i+1)
		f.undo()
	}
}

func (d *director) heal() {
	d.healed = true
	d.armed = nil
	d.dropMissedCalls()
	for len(d.inForce) > 0 {
		d.lift(d.inForce[0])
	}
	for _, n := range d.nodes {
		d.wakeClient(n)
	}
}

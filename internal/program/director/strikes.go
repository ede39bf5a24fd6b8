//go:build linux && (amd64 || arm64)

package director

import (
	"fmt"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/program/kernel"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec/step"
)

// strike has a fault take effect, and arranges for its end. It runs while all goroutines are at rest.
func (d *director) strike(f *fault) {
	switch f.Kind {
	case plan.Crash, plan.Kill:
		d.crash(f)
	case plan.Leave:
		d.dismiss(f)
	case plan.Pause, plan.Freeze:
		d.pause(f)
	case plan.Reset:
		d.reset(f)
	case plan.Delay:
		d.slowLink(f)
	case plan.Move, plan.Disconnect:
		d.disconnect(f)
	case plan.Skew:
		d.skewClock(f)
	case plan.SlowDisk, plan.FullDisk:
		d.impairDisk(f)
	default:
		d.partition(f)
	}
}

func (d *director) crash(f *fault) {
	n := f.node
	text := map[plan.Kind]string{plan.Crash: "crashes", plan.Kill: "is killed"}[f.Kind]
	if n.life == nil || n.life.leaving || !d.admit(f, text) {
		return
	}
	n.life = nil
	n.paused = false
	n.followUpAt = 0
	if f.Kind == plan.Kill {
		d.step(n, labelOf(step.Run))
		n.host.Kill()
	} else {
		// Peers learn of half the crashes at once, as they would behind a proxy.
		n.host.CutPower(uint64(f.Pick>>1), f.Pick&1 == 0)
	}
	if !slices.Contains(d.world.Offered(n.Automaton), labelOf(step.NodeRecover)) { // it is for good
		return
	}
	d.enforce(f, func() {
		d.say(step.NodeRecover, n, "restarts")
		d.step(n, labelOf(step.NodeRecover))
		d.launch(n)
	})
}

func (d *director) pause(f *fault) {
	n, l := f.node, f.node.life
	if l == nil || n.paused || !d.admit(f, "pauses"+f.place) {
		return
	}
	n.paused = true
	seeded.Runtime.Pause(l.process)
	d.enforce(f, func() {
		if n.life != l {
			return
		}
		n.paused = false
		d.say(step.Resume, n, "resumes")
		d.step(n, labelOf(step.Resume))
		seeded.Runtime.Resume(l.process)
		d.usageOf(l.process).unsettledUntil = d.now() + unsettledFor
		d.wakeClient(n)
	})
}

// freezeHere pauses the caller's node. The caller is the last to go on afterwards,
// so that it acts on what it knew before the pause, after the others have caught up.
func (d *director) freezeHere(f *fault) {
	d.strikeHere(f)
	time.Sleep(d.usageOf(seeded.Runtime.Process()).unsettledUntil - d.now())
}

// reset falls back on another peer if there is no connection with the one that was planned.
func (d *director) reset(f *fault) {
	for _, peer := range append([]*node{f.peer}, d.nodes...) {
		if peer == f.node || !f.node.host.Connected(peer.host) {
			continue
		}
		f.peer = peer
		f.Peer = peer.name
		if d.admit(f, "has its connections with "+peer.name+" reset") {
			f.node.host.Reset(peer.host)
		}
		return
	}
}

func (d *director) partition(f *fault) {
	var links []*kernel.Link
	for _, other := range d.nodes {
		if other == f.node || f.peer != nil && other != f.peer {
			continue
		}
		if f.Kind != plan.Deafen {
			links = append(links, f.node.host.To(other.host))
		}
		if f.Kind != plan.OneWay && f.Kind != plan.Mute {
			links = append(links, other.host.To(f.node.host))
		}
	}
	text := map[plan.Kind]string{
		plan.OneWay: "can no longer send to " + f.Peer, plan.TwoWay: "is cut off from " + f.Peer, plan.Isolate: "is cut off from all others",
		plan.Mute: "can no longer send to anyone", plan.Deafen: "can no longer hear anyone",
	}[f.Kind]
	if len(links) == 0 || !d.admit(f, text) {
		return
	}
	count := func(change int) {
		for _, link := range links {
			link.Cuts += change
		}
	}
	count(1)
	d.enforce(f, func() {
		count(-1)
		d.restoreLink(f)
	})
}

func (d *director) restoreLink(f *fault) {
	text := "has its links back"
	if f.peer != nil {
		text = "has its link with " + f.Peer + " back"
	}
	d.write(wire.Line{Kind: step.LinkRecover, Node: f.Node, Peer: f.Peer, Note: step.Did, Text: text})
}

// share returns a part of a fault's time, from all of it down to a sixteenth.
func (f *fault) share() time.Duration { return (f.For >> (f.Pick % 5)).Round(time.Microsecond) }

func (d *director) slowLink(f *fault) {
	link := f.node.host.To(f.peer.host)
	if f.peer == f.node || !d.admit(f, fmt.Sprintf("has its packets to %s delayed by %v", f.Peer, f.share())) {
		return
	}
	link.Extra += f.share()
	d.enforce(f, func() {
		link.Extra -= f.share()
		d.restoreLink(f)
	})
}

func (d *director) disconnect(f *fault) {
	n := f.node
	if n.host.Offline > 0 || !d.admit(f, map[plan.Kind]string{plan.Move: "leaves its address", plan.Disconnect: "disconnects"}[f.Kind]) {
		return
	}
	n.host.Offline++
	d.enforce(f, func() {
		n.host.Offline--
		if f.Kind == plan.Move {
			d.say(step.Join, n, "takes the address "+n.host.Move(uint64(f.Pick)).String())
		} else {
			d.say(step.Reconnect, n, "reconnects")
		}
	})
}

func (d *director) skewClock(f *fault) {
	// The extremes are the likeliest to show a bug.
	part := max(-1, min(1, float64(f.Pick)/(1<<30)-2))
	skew := time.Duration(part * float64(d.programs.Skew)).Truncate(time.Microsecond)
	if d.admit(f, fmt.Sprintf("has its wall clock set wrong by %v", skew)) {
		f.node.skew = skew
		f.node.setClock()
	}
}

func (d *director) impairDisk(f *fault) {
	disk := f.node.host.Disk
	text, count := "has a full disk", func(change int) { disk.Full += change }
	if f.Kind == plan.SlowDisk {
		text = fmt.Sprintf("has a disk on which each write and sync takes %v", f.share())
		count = func(change int) { disk.Extra += time.Duration(change) * f.share() }
	}
	if !d.admit(f, text) {
		return
	}
	count(1)
	d.enforce(f, func() {
		count(-1)
		d.say(step.Run, f.node, "has its disk back to normal")
	})
}

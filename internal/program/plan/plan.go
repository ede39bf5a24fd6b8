// Package plan says what is done to programs in one run, and draws that at random.
// With the code, a plan decides all that happens.
package plan

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/spec/step"
)

// A Plan is one run. Its times count from the start. It names nodes, so it still
// fits a system that has fewer: what concerns the others is skipped.
type Plan struct {
	// Seed drives the scheduler, the delays and the programs' own random numbers.
	Seed uint64 `json:"seed,string"`
	// Length is when all faults end.
	Length time.Duration `json:"length"`

	// A packet takes from MinDelay to MaxDelay, and a timer may be late by Slack.
	MinDelay time.Duration `json:"minDelay"`
	MaxDelay time.Duration `json:"maxDelay"`
	Slack    time.Duration `json:"slack"`
	// Switches is the chance, out of 256, that a scheduling point lets another goroutine run.
	Switches uint8 `json:"switches"`
	// Preemption is the longest that a goroutine is held up at a scheduling point without any fault.
	Preemption time.Duration `json:"preemption"`
	// Hold is the longest that a client takes to make a follow-up, such as a release.
	Hold time.Duration `json:"hold"`

	Faults []Fault `json:"faults"`
	Calls  []Call  `json:"calls"`
}

// A Call is a request that a node's client makes at a time, or as soon after as it can.
type Call struct {
	Node string        `json:"node"`
	At   time.Duration `json:"at"`
	// Choice picks one of the requests that the client offers.
	Choice uint8 `json:"choice"`
}

// A Fault strikes a node, or its link with a peer, and may last for a while.
type Fault struct {
	Kind Kind   `json:"kind"`
	Node string `json:"node"`
	Peer string `json:"peer,omitempty"`
	// Busiest has it strike the node that has lately done most instead, which is often a leader.
	Busiest bool          `json:"busiest,omitempty"`
	At      time.Duration `json:"at"`
	// After, if positive, makes it wait from At for that many of the node's
	// operations: those that it applies to, or else all with an outside effect.
	After int `json:"after,omitempty"`
	// Site, if not 0, is the only place in the code that a stall or a freeze counts.
	Site uint32        `json:"site,omitempty"`
	For  time.Duration `json:"for,omitempty"`
	// Pick decides what else there is to decide, such as what a crash loses.
	Pick uint32 `json:"pick,omitempty"`
}

// A Kind is a class of fault.
type Kind string

// The kinds of fault.
const (
	Crash      Kind = "crash"
	Kill       Kind = "kill"
	Leave      Kind = "leave" // Node gets SIGTERM, and is then gone for good
	Pause      Kind = "pause"
	Stall      Kind = "stall"      // of one goroutine, at the After-th place in the code that the node comes to
	Freeze     Kind = "freeze"     // a pause that starts when a goroutine comes to such a place
	OneWay     Kind = "one-way"    // nothing passes from Node to Peer
	TwoWay     Kind = "two-way"    // nor back
	Isolate    Kind = "isolate"    // nothing passes between Node and any other
	Mute       Kind = "mute"       // nothing passes from Node to any other
	Deafen     Kind = "deafen"     // nothing passes from any other to Node
	Delay      Kind = "delay"      // packets from Node to Peer take long
	Reset      Kind = "reset"      // the connections between Node and Peer break
	Drop       Kind = "drop"       // a packet from Node is lost
	Duplicate  Kind = "duplicate"  // a datagram from Node arrives twice
	Move       Kind = "move"       // Node is offline, and comes back at another address
	Disconnect Kind = "disconnect" // Node is offline, and comes back at the same
	Skew       Kind = "skew"
	SlowDisk   Kind = "slow-disk"
	FullDisk   Kind = "full-disk"
	WriteError Kind = "write-error"
	SyncError  Kind = "sync-error"
)

// shared lists, for each kind of fault that handlers have too, the ways in which it strikes a program.
// One that is listed twice is drawn twice as often.
var shared = [step.NumKinds][]Kind{
	step.NodeFail:   {Crash},
	step.NodeLeave:  {Leave},
	step.Pause:      {Pause, Freeze, Freeze, Stall},
	step.LinkFail:   {OneWay, TwoWay, Isolate, Isolate, Mute, Deafen, Delay, Reset, Reset},
	step.Drop:       {Drop},
	step.Duplicate:  {Duplicate},
	step.Move:       {Move},
	step.Disconnect: {Disconnect},
}

// Step returns the kind of step that a fault is, and whether the budget of that kind pays for it.
func (k Kind) Step() (kind step.Kind, charged bool) {
	for kind, ways := range shared {
		if slices.Contains(ways, k) {
			return step.Kind(kind), true
		}
	}
	switch k {
	case Kill:
		return step.NodeFail, false
	case Skew:
		return step.Skew, false
	}
	return step.DiskFail, false
}

// longest keeps every sum of times far from overflow.
const longest = 2 * 365 * 24 * time.Hour

// Check refuses a plan that was read from a file, unless a run can follow it.
func (p *Plan) Check() error {
	times := []time.Duration{p.Length, p.MinDelay, p.MaxDelay - p.MinDelay, p.Slack, p.Preemption, p.Hold}
	for _, call := range p.Calls {
		times = append(times, call.At)
	}
	for _, f := range p.Faults {
		times = append(times, f.At, f.For)
		_, charged := f.Kind.Step()
		if !charged && !slices.Contains([]Kind{Kill, Skew, SlowDisk, FullDisk, WriteError, SyncError}, f.Kind) {
			return fmt.Errorf("%q is no kind of fault", f.Kind)
		}
		if f.Kind.needsPeer() != (f.Peer != "") {
			return fmt.Errorf("a fault of the kind %s has the peer %q", f.Kind, f.Peer)
		}
	}
	if slices.Min(times) < 0 || slices.Max(times) > longest {
		return errors.New("a time in its plan is out of range")
	}
	return nil
}

// NeedsOperation reports whether a fault of this kind strikes at one operation, and so needs a positive After.
func (k Kind) NeedsOperation() bool {
	return k.InCode() || k == Drop || k == Duplicate || k == WriteError || k == SyncError
}

// InCode reports whether a fault of this kind counts places in the code, and not operations.
func (k Kind) InCode() bool { return k == Stall || k == Freeze }

func (k Kind) needsPeer() bool { return k == OneWay || k == TwoWay || k == Delay || k == Reset }

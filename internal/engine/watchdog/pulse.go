// Package watchdog keeps an engine within its limits of time and memory, and
// notices users' code that never returns.
//
// Go cannot stop a goroutine from outside. So work that may hang runs on a
// goroutine of its own, and whoever waits for it abandons it when it is overdue.
package watchdog

import (
	"sync/atomic"
	"time"
)

// Code that runs for Patience is taken to run for ever. It is looked at once a Tick.
const (
	Patience = 5 * time.Second
	Tick     = 100 * time.Millisecond
)

// A Pulse lets one goroutine see whether another still makes progress.
type Pulse struct {
	beats atomic.Int64

	// These belong to the goroutine that watches.
	seen   int64
	silent time.Duration
}

// Beat reports some units of work.
func (p *Pulse) Beat(work int) { p.beats.Add(int64(work)) }

// Work returns the units reported so far.
func (p *Pulse) Work() int64 { return p.beats.Load() }

// Stalled must be called once a [Tick]. It reports whether there has been no beat
// for [Patience]. It counts its calls and reads no clock, which forgives a
// process that was suspended.
func (p *Pulse) Stalled() bool {
	p.silent += Tick
	if beats := p.beats.Load(); beats != p.seen {
		p.seen = beats
		p.silent = 0
	}
	return p.silent >= Patience
}

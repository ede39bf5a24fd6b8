//go:build linux && (amd64 || arm64)

package kernel

import "time"

// A poller does for one descriptor what the runtime's network poller does.
type poller struct {
	closing     bool
	read, write direction
}

type direction struct {
	ready    bool
	deadline time.Time     // on the clock of the descriptor's process
	signal   chan struct{} // nil until someone has waited
	timer    *time.Timer
}

// The results that package internal/poll expects.
const (
	pollReady = iota
	pollClosing
	pollTimeout
)

// directionOf returns the direction that a call on a poller names, or that of reading if it names both.
func (c *call) directionOf(p *poller) *direction {
	if c.int(1) == 'w' {
		return &p.write
	}
	return &p.read
}

func (c *call) onPoller(p *poller) int {
	const both = 'r' + 'w'
	d := c.directionOf(p)
	switch c.trap {
	case sysPollReset:
		d.ready = false
		return p.check(d)
	case sysPollWait:
		return p.wait(d)
	case sysPollDeadline:
		d.setDeadline(time.Duration(c.int(2)))
		if c.int(1) == both {
			p.write.setDeadline(time.Duration(c.int(2)))
		}
	case sysPollUnblock:
		p.closing = true
		p.wake()
	}
	return pollReady
}

func (p *poller) check(d *direction) int {
	switch {
	case p.closing:
		return pollClosing
	case !d.deadline.IsZero() && time.Until(d.deadline) <= 0:
		return pollTimeout
	}
	return pollReady
}

func (p *poller) wait(d *direction) int {
	if d.signal == nil {
		d.signal = make(chan struct{}, 1)
	}
	for p.check(d) == pollReady && !d.ready {
		if d.deadline.IsZero() {
			<-d.signal
			continue
		}
		if d.timer == nil {
			d.timer = time.NewTimer(0)
		}
		d.timer.Reset(time.Until(d.deadline))
		select {
		case <-d.signal:
		case <-d.timer.C:
		}
	}
	d.ready = false
	return p.check(d)
}

func (p *poller) wake() {
	p.read.wake()
	p.write.wake()
}

func (d *direction) wake() {
	d.ready = true
	d.interrupt()
}

func (d *direction) interrupt() {
	select {
	case d.signal <- struct{}{}:
	default:
	}
}

// setDeadline takes the time that is left, or 0 for no deadline.
func (d *direction) setDeadline(left time.Duration) {
	d.deadline = time.Time{}
	if left != 0 {
		d.deadline = time.Now().Add(left)
	}
	d.interrupt()
}

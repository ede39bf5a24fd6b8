//go:build linux && (amd64 || arm64)

package director

import (
	"fmt"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/kernel"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/spec/step"
)

// grace is how long a process may take to end after SIGTERM, as under Kubernetes.
const grace = 30 * time.Second

// dismiss tells a node to leave for good, as an operator would: by SIGTERM, and after the grace by SIGKILL.
func (d *director) dismiss(f *fault) {
	l := f.node.life
	if l == nil || l.leaving || f.node.paused || !d.admit(f, "is told to leave, by SIGTERM") {
		return
	}
	l.leaving = true
	if f.node.host.Terminate() {
		machine.After(grace, func() { d.depart(l, fmt.Sprintf("has not ended after %v, and is killed", grace)) })
	} else {
		d.depart(l, "does not catch the signal, and ends")
	}
}

// depart ends a process that was told to leave, unless it has ended already.
func (d *director) depart(l *life, text string) {
	n := l.node
	if n.life != l {
		return
	}
	n.life = nil
	n.paused = false
	d.departedAt = d.now()
	n.host.FlushLog()
	d.say(step.Run, n, text)
	label := labelOf(step.Run)
	label.Value = d.world.Step.Runner.Freeze(semantics.Departure{})
	d.step(n, label)
	n.host.Kill()
}

// departSoon has a process end once all goroutines have come to rest. None of its own runs until then.
func (d *director) departSoon(l *life, text string) {
	seeded.Runtime.Pause(l.process)
	machine.After(0, func() { d.depart(l, text) })
}

// Exits implements [kernel.Observer]. Only a node that was told to leave may exit.
func (d *director) Exits(h *kernel.Host, code int) {
	text := fmt.Sprintf("calls os.Exit(%d)", code)
	l := d.nodes[h.Node].life
	if !l.leaving {
		d.Misbehaves(text)
	}
	d.departSoon(l, text+", and is gone")
	select {}
}

func (d *director) someoneLeaves() bool {
	return slices.ContainsFunc(d.nodes, func(n *node) bool { return n.life != nil && n.life.leaving })
}

//go:build linux && (amd64 || arm64)

package director

import (
	"fmt"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

// deadlocks lists the waits of goroutines that, by all signs, cannot end. If
// the system is asleep, no timer and no packet is left to wake anyone.
func (d *director) deadlocks(asleep bool) (waits []wait) {
	all := d.goroutines()
	found := func(g *goroutine, text string) {
		waits = append(waits, wait{semantics.WellBehaved, text, g.node, g.since})
	}
	stuck := stuckOnMutexes(all, asleep)
	for _, g := range stuck {
		i := slices.IndexFunc(all, func(holder *goroutine) bool { return holder.crashed && slices.Contains(holder.holds, g.wants) })
		if i >= 0 {
			found(g, fmt.Sprintf("%s waits for a mutex that %s still held when it crashed, %s. Nodes share package-level variables, "+
				"and a crash does not reset them, so this would not happen between real processes: make the mutex inside the node's function",
				d.ownerOf(g.process), all[i].node.name, placeOf(all[i].stack)))
		}
	}
	for _, g := range stuck {
		found(g, fmt.Sprintf("deadlock: %s waits for a mutex that will never be unlocked, %s", d.ownerOf(g.process), placeOf(g.stack)))
	}
	for _, n := range d.nodes {
		own := slices.DeleteFunc(slices.Clone(all), func(g *goroutine) bool { return g.node != n || g.crashed })
		if asleep && len(own) > 0 && n.isDeadlocked(own) {
			found(own[0], "deadlock: all goroutines of "+n.name+" are asleep")
		}
	}
	return waits
}

// stuckOnMutexes returns the goroutines that wait for a mutex whose holder has crashed, has ended, or is stuck too.
func stuckOnMutexes(all []*goroutine, asleep bool) []*goroutine {
	stuck := slices.DeleteFunc(slices.Clone(all), func(g *goroutine) bool { return g.wants == 0 || g.crashed })
	for !asleep {
		i := slices.IndexFunc(stuck, func(g *goroutine) bool {
			holders := slices.DeleteFunc(slices.Clone(all), func(h *goroutine) bool { return !slices.Contains(h.holds, g.wants) })
			return len(holders) > 0 && !slices.ContainsFunc(holders, func(h *goroutine) bool { return h.crashed || slices.Contains(stuck, h) })
		})
		if i < 0 {
			break
		}
		stuck = slices.Delete(stuck, i, i+1)
	}
	return stuck
}

// isDeadlocked reports whether Go would stop a process whose goroutines all wait
// like these. A node may wait for ever on purpose: for its calls, for a signal or
// for its own sockets. So may its function, which comes first, if it waits on nothing.
func (n *node) isDeadlocked(goroutines []*goroutine) bool {
	main := goroutines[0].state
	if n.life.returned || n.host.AwaitsSignals() || strings.Contains(main, "no cases") || strings.Contains(main, "nil chan") {
		return false
	}
	mayAwaitCalls := n.life.takesCalls && len(n.life.calls) == 0
	return !slices.ContainsFunc(goroutines, func(g *goroutine) bool {
		return g.socketWait() != "" || mayAwaitCalls && (g.state == "chan receive" || g.state == "select")
	})
}

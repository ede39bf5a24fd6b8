package main

import (
	"crypto/sha256"
	"slices"
)

// keptApart picks the third that must play no part in tuning the scheduler.
func (s subject) keptApart() bool {
	if slices.ContainsFunc(unseenMutants, func(m mutant) bool { return m.name == s.name }) {
		return true
	}
	return sha256.Sum256([]byte(s.name))[0]%3 == 0 && !slices.Contains(studied, s.name)
}

// studied names those that were kept apart, but were looked at while the scheduler or the shrinker was changed.
var studied = []string{
	"twin-trusted-after-reboot", "place-outlives-link", "give-up-after-commit",
	"replicated-requests/absent-host", "name-server/stranded-message", "name-server/printed", "tracking-dag/hold-counts",
}

// unseenMutants take their place. They played no part in the tuning.
var unseenMutants = []mutant{{
	edit{"others-tickets-ignored", "impl/classic/ricart_agrawala.go",
		"c.highest = max(c.highest, e.ticket)",
		""},
	[]catch{
		{"ricart-agrawala", "mutual-exclusion", "", ""},
	},
}, {
	edit{"deferred-answered-again", "impl/classic/ricart_agrawala.go",
		"c.deferred = nil",
		""},
	[]catch{
		{"ricart-agrawala", "mutual-exclusion", "", ""},
	},
}, {
	edit{"home-forgets-last-asker", "impl/tracking/home.go",
		"n.last = ctx.From()",
		""},
	[]catch{
		{"tracking-home", "starvation-freedom", "", ""},
	},
}, {
	edit{"restarted-holder-keeps-object", "impl/tracking/durable.go",
		"n.step(ctx, spec.Release{})",
		""},
	[]catch{
		{"tracking-tree-durable", "starvation-freedom", "", ""},
	},
}, {
	edit{"last-secondary-not-recalled", "impl/tracking/replicas.go",
		"exclusive && p.lent > 0",
		"exclusive && p.lent > 1"},
	[]catch{
		{"tracking-replicas", "mutual-exclusion", "", ""},
	},
}, {
	edit{"recall-not-repeated", "impl/tracking/replicas.go",
		"ctx.Send(e.Peer, invalidate{n.disk.floor})",
		""},
	[]catch{
		{"tracking-replicas", "starvation-freedom", "", ""},
	},
}, {
	edit{"recovered-at-first-heartbeat", "impl/messaging/server.go",
		"s.recovered || caughtUp",
		"true"},
	[]catch{
		{"name-server", "mirrored", "", ""},
	},
}}

package semantics

import (
	"cmp"
	"slices"
)

// SortEffects makes the order of sends on different links, and of different
// timers, irrelevant but for their Order. Nothing moves across a write to storage.
func (f *Freezer) SortEffects(effects []Effect) {
	group := func(op Op) Op {
		if op == CancelTimer {
			return SetTimer
		}
		return op
	}
	for rest := effects; len(rest) > 1; {
		n := slices.IndexFunc(rest, func(e Effect) bool { return e.Op == Store })
		if n < 0 {
			n = len(rest)
		}
		slices.SortStableFunc(rest[:n], func(a, b Effect) int {
			if group(a.Op) == SetTimer && group(b.Op) == SetTimer {
				return f.Compare(a.Value, b.Value)
			}
			return cmp.Or(cmp.Compare(group(a.Op), group(b.Op)), cmp.Compare(a.To, b.To))
		})
		rest = rest[min(n+1, len(rest)):]
	}
}

// plainlySorted reports whether effects are in order without a look at their values, as those of most handlers are.
func plainlySorted(effects []Effect) bool {
	for i := 1; i < len(effects); i++ {
		a, b := &effects[i-1], &effects[i]
		switch {
		case a.Op == Store || b.Op == Store:
		case a.Op >= SetTimer || a.Op > b.Op || a.Op == b.Op && a.To > b.To:
			return false
		}
	}
	return true
}

// A sortCache holds long lists of effects that were sorted lately. A node that sets
// or cancels many timers in each step makes the same few lists again and again.
type sortCache [1 << 11]struct{ given, sorted []Effect }

// shortestCached is where sorting starts to cost more than the cache.
const shortestCached = 6

// sortRecent is SortEffects for the effects of a handler.
func (f *Freezer) sortRecent(effects []Effect) {
	if plainlySorted(effects) {
		return
	}
	if len(effects) < shortestCached || f.table == nil {
		f.SortEffects(effects)
		return
	}
	if f.sorts == nil {
		f.sorts = &sortCache{}
	}
	var hash uint64
	for _, e := range effects {
		hash = (hash ^ uint64(e.Op) ^ uint64(e.To)<<8 ^ uint64(e.Value.number())<<24) * 0x9e3779b97f4a7c15
	}
	entry := &f.sorts[(hash>>40)%uint64(len(f.sorts))]
	if slices.Equal(entry.given, effects) {
		copy(effects, entry.sorted)
		return
	}
	entry.given = append(entry.given[:0], effects...)
	f.SortEffects(effects)
	entry.sorted = append(entry.sorted[:0], effects...)
}

package checker

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// A cache is one worker's flat copy of the parts of the table that it has used.
// It needs no lock, and follows few pointers.
type cache struct {
	table     *table
	entries   [][]entry // by part and number
	moves     []cachedMove
	handed    []handoff
	weights   []int32
	reactions []cachedReaction // open addressing
	reacted   int
	extras    []*extra
}

type entry struct {
	local *local // nil until cached
	// moves[lo:hi] change the state. moves[hi:end] change nothing.
	lo, hi, end uint32
	weights     uint32
	spent       automata.Kinds
	fault       bool // weighing it failed
}

type cachedMove struct {
	next, id uint32
	lo, hi   uint32 // in handed
	kind     automata.Kind
	extra    uint32 // in extras, or 0
}

type cachedReaction struct {
	key         uint64
	next, extra uint32
}

func newCache(t *table) cache {
	return cache{
		table: t, entries: make([][]entry, len(t.locals)),
		reactions: make([]cachedReaction, 64), extras: []*extra{nil},
	}
}

func (c *cache) entry(part int, id uint32) *entry {
	if entries := c.entries[part]; int(id) < len(entries) && entries[id].local != nil {
		return &entries[id]
	}
	return c.loadEntry(part, id)
}

func (c *cache) loadEntry(part int, id uint32) *entry {
	if missing := int(id) + 1 - len(c.entries[part]); missing > 0 {
		c.entries[part] = append(c.entries[part], make([]entry, missing)...)
	}
	l, e := c.table.local(part, id), &c.entries[part][id]
	*e = entry{local: l, lo: uint32(len(c.moves)), weights: uint32(len(c.weights)), spent: automata.Spent(l.part), fault: l.fault}
	c.weights = append(c.weights, l.weights...)
	for _, idle := range []bool{false, true} {
		e.hi = uint32(len(c.moves))
		for _, m := range l.moves {
			if idle == (m.next == id && m.extra == nil) {
				c.loadMove(m)
			}
		}
	}
	e.end = uint32(len(c.moves))
	return e
}

func (c *cache) loadMove(m *move) {
	cached := cachedMove{next: m.next, id: m.id, kind: m.task.Kind, lo: uint32(len(c.handed))}
	if m.extra != nil {
		c.handed = append(c.handed, m.handed...)
		if m.fault != nil || m.full || len(m.owed) > 0 {
			cached.extra = c.keep(&extra{fault: m.fault, full: m.full, owed: m.owed})
		}
	}
	cached.hi = uint32(len(c.handed))
	c.moves = append(c.moves, cached)
}

func (c *cache) keep(x *extra) uint32 {
	if x == nil {
		return 0
	}
	c.extras = append(c.extras, x)
	return uint32(len(c.extras) - 1)
}

func (c *cache) slot(key uint64) *cachedReaction {
	mask := uint64(len(c.reactions) - 1)
	for i := key * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if r := &c.reactions[i&mask]; r.key == key || r.key == 0 {
			return r
		}
	}
}

func (c *cache) loadReaction(h handoff, id uint32) *cachedReaction {
	if c.reacted++; 2*c.reacted > len(c.reactions) {
		old := c.reactions
		c.reactions = make([]cachedReaction, 2*len(old))
		for _, r := range slices.DeleteFunc(old, func(r cachedReaction) bool { return r.key == 0 }) {
			*c.slot(r.key) = r
		}
	}
	key, r := reactionKey(h.item, id), c.table.reaction(h, id)
	slot := c.slot(key)
	*slot = cachedReaction{key, r.next, c.keep(r.extra)}
	return slot
}

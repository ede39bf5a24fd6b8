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
	reactions []cachedReaction // a small hash table for each entry
	extras    []*extra
	ranks     rankSets
}

type entry struct {
	local *local // nil until cached
	// moves[lo:hi] change the state. moves[hi:end] change nothing.
	lo, hi, end uint32
	// reactions is where its hash table starts, and room is the size of that less one.
	reactions, room, reacted uint32
	weights                  uint32 // where they start, or 0 if all are zero
	ranks                    uint32 // in rankSets
	spent                    automata.Kinds
	fault                    bool // weighing it failed
}

type cachedMove struct {
	next, id uint32
	lo, hi   uint32 // in handed
	kind     automata.Kind
	extra    uint32 // in extras, or 0
}

type cachedReaction struct {
	item, next, extra uint32
}

func newCache(t *table) cache {
	return cache{
		table: t, ranks: newRankSets(), entries: make([][]entry, len(t.locals)),
		reactions: make([]cachedReaction, 1), extras: []*extra{nil}, weights: make([]int32, len(t.sys.Properties)),
	}
}

func (c *cache) entry(part int, id uint32) *entry {
	if e := c.cached(part, id); e != nil {
		return e
	}
	return c.loadEntry(part, id)
}

// cached is the part of entry that is small enough to be inlined.
func (c *cache) cached(part int, id uint32) *entry {
	if entries := c.entries[part]; int(id) < len(entries) && entries[id].local != nil {
		return &entries[id]
	}
	return nil
}

func (c *cache) loadEntry(part int, id uint32) *entry {
	if missing := int(id) + 1 - len(c.entries[part]); missing > 0 {
		c.entries[part] = append(c.entries[part], make([]entry, missing)...)
	}
	l, e := c.table.local(part, id), &c.entries[part][id]
	*e = entry{local: l, lo: uint32(len(c.moves)), spent: automata.Spent(l.part), fault: l.fault}
	if len(l.ranks) > 0 {
		e.ranks = c.ranks.number(l.ranks)
	}
	if slices.ContainsFunc(l.weights, func(w int32) bool { return w != 0 }) {
		e.weights, c.weights = uint32(len(c.weights)), append(c.weights, l.weights...)
	}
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

// slot returns the place of a state's reaction to an item. It is empty if that is not cached.
func (c *cache) slot(e *entry, item uint32) *cachedReaction {
	for i := item * 0x9e3779b1 >> 16; ; i++ {
		if r := &c.reactions[e.reactions+i&e.room]; r.item == item || r.item == 0 {
			return r
		}
	}
}

func (c *cache) loadReaction(h handoff, id uint32) *cachedReaction {
	e := c.entry(int(h.part), id)
	if e.reacted++; e.reacted > e.room {
		old := c.reactions[e.reactions:][:e.room+1]
		e.reactions, e.room = uint32(len(c.reactions)), max(2*e.room+1, 3)
		c.reactions = append(c.reactions, make([]cachedReaction, e.room+1)...)
		for _, r := range old {
			if r.item != 0 {
				*c.slot(e, r.item) = r
			}
		}
	}
	r, slot := c.table.reaction(h, id), c.slot(e, h.item)
	*slot = cachedReaction{h.item, r.next, c.keep(r.extra)}
	return slot
}

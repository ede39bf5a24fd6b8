package checker

import "github.com/roamcheck/roamcheck/internal/automata"

// A hand holds one stored state, for properties and guards to read.
type hand struct {
	sys   *automata.System
	table *table
	store *store
	rows  [][]row // by part, as last read from the table

	key     []uint64
	weighed bool // false if no part is known to have a weight
	view    []automata.Part
	viewed  bool
}

func newHand(t *table, s *store) hand {
	return hand{sys: t.sys, table: t, store: s, rows: private[[]row](len(t.locals)), view: private[automata.Part](len(t.locals))}
}

// private makes a slice that shares no cache line with another worker's.
func private[T any](n int) []T {
	const padding = 32
	return make([]T, n+2*padding)[padding : padding+n]
}

// load takes a state in hand.
func (h *hand) load(state uint32) { h.key, h.weighed, h.viewed = h.store.key(state), true, false }

// learn has the table fill in the rows of some states.
func (h *hand) learn(keys []uint64) {
	h.table.learning(func() {
		for part, f := range h.store.fields {
			for i := 0; i < len(keys); i += h.store.words {
				h.table.learn(part, f.get(keys[i:]))
			}
			h.rows[part] = h.table.locals[part].rows.read()
		}
	})
}

// row returns the row of a part of the state in hand.
func (h *hand) row(part int) *row {
	id := h.store.fields[part].get(h.key)
	if rows := h.rows[part]; int(id) >= len(rows) || !rows[id].known() {
		h.learn(h.key)
	}
	return &h.rows[part][id]
}

// parts returns the state in hand as the user's predicates read it.
func (h *hand) parts() []automata.Part {
	if !h.viewed {
		for part, f := range h.store.fields {
			h.view[part] = h.table.state(part, f.get(h.key))
		}
		h.viewed = true
	}
	return h.view
}

var errWeighing = &automata.Fault{Text: "a property panicked"}

// measure returns a property's measure of the state in hand.
func (h *hand) measure(property int) (total int) {
	if p := &h.sys.Properties[property]; p.Read != nil {
		return p.Read(h.parts())
	}
	for part := 0; h.weighed && part < len(h.rows); part++ {
		if weights := h.row(part).weights; weights == unweighable {
			panic(errWeighing)
		} else if weights != weightless {
			total += int(h.table.weights.read()[weights][property])
		}
	}
	return total
}

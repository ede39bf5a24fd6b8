package checker

import (
	"encoding/binary"
	"slices"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/canon"
)

// A ranker is the part of an expander that stores counters by rank.
type ranker struct {
	ranks   []canon.Rank
	numbers []uint32
	name    []byte
	forms   map[string][]*form // by the ranks in a state
}

// A form is one way of storing the counters of a state.
type form struct {
	renumber func(canon.Rank) canon.Rank // nil if nothing changes
	images   map[[2]uint32]uint32        // by part and number
}

// rerank replaces the last key in the batch, which begins at start, by its stored forms.
func (x *expander) rerank(start int) {
	x.ranks, x.numbers = append(x.ranks[:0], 0), x.numbers[:0]
	for part, f := range x.store.fields {
		id := f.get(x.batch[start:])
		x.numbers, x.ranks = append(x.numbers, id), append(x.ranks, x.entry(part, id).local.ranks...)
	}
	x.batch = x.batch[:start]
	for i, form := range x.formsOfRanks() {
		if x.detailed && i > 0 {
			x.edges = append(x.edges, x.edges[len(x.edges)-1])
			if x.sys.Lossy {
				x.owed = append(x.owed, x.owed[len(x.owed)-1])
			}
		}
		start, to := len(x.batch), uint32(pending)
		x.batch = append(x.batch, make([]uint64, x.store.words)...)
		for part, id := range x.numbers {
			if !x.store.fields[part].change(x.batch[start:], 0, x.image(form, part, id)) {
				x.overflowed, to = true, nowhere
			}
		}
		if to == nowhere {
			x.batch = x.batch[:start]
		}
		if x.detailed {
			e := &x.edges[len(x.edges)-1]
			if e.to, e.move = to, e.move&^renumbered; form.renumber != nil {
				e.move |= renumbered
			}
		}
	}
}

func (x *expander) formsOfRanks() []*form {
	slices.Sort(x.ranks)
	x.ranks, x.name = slices.Compact(x.ranks), x.name[:0]
	for _, r := range x.ranks {
		x.name = binary.AppendUvarint(x.name, uint64(r))
	}
	forms := x.forms[string(x.name)]
	if forms != nil {
		return forms
	}
	for _, packed := range automata.Repacked(x.ranks) {
		f := &form{images: map[[2]uint32]uint32{}}
		if !slices.Equal(packed, x.ranks) {
			f.renumber = automata.Renumbering(slices.Clone(x.ranks), packed)
		}
		forms = append(forms, f)
	}
	if x.forms == nil {
		x.forms = map[string][]*form{}
	}
	x.forms[string(x.name)] = forms
	return forms
}

func (x *expander) image(f *form, part int, id uint32) uint32 {
	state := x.entry(part, id).local
	if f.renumber == nil || len(state.ranks) == 0 {
		return id
	}
	key := [2]uint32{uint32(part), id}
	image, known := f.images[key]
	if !known {
		image = x.table.renumbered(part, state.part, f.renumber)
		f.images[key] = image
	}
	return image
}

// renumbered interns a state of a part with its counters replaced.
func (t *table) renumbered(part int, state automata.Part, renumber func(canon.Rank) canon.Rank) uint32 {
	t.Lock()
	defer t.Unlock()
	copier := canon.Copier{Schema: t.copier.Schema, Tree: true, Replace: func(a canon.Atom) canon.Atom {
		return t.memo.Renumbered(a, renumber)
	}}
	return t.number(part, copier.Copy(state, nil).(automata.Part))
}

// storedRanks returns the counters in the state in hand.
func (x *expander) storedRanks() []canon.Rank {
	var ranks []canon.Rank
	for _, e := range x.current {
		ranks = append(ranks, e.local.ranks...)
	}
	return automata.SortedRanks(ranks)
}

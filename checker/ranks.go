package checker

import (
	"encoding/binary"
	"slices"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/canon"
)

// rankSets numbers the sets of ranks that one worker has met. Set 0 holds only zero.
type rankSets struct {
	sets    []rankSet
	numbers map[string]uint32
	unions  map[uint64]uint32
}

type rankSet struct {
	ranks []canon.Rank
	forms []*form // once it was the set of a whole state
}

func newRankSets() rankSets {
	r := rankSets{numbers: map[string]uint32{}, unions: map[uint64]uint32{}}
	r.number(nil)
	return r
}

func (r *rankSets) number(ranks []canon.Rank) uint32 {
	ranks = automata.SortedRanks(ranks)
	name, _ := binary.Append(nil, binary.LittleEndian, ranks) // they have a fixed size
	n, known := r.numbers[string(name)]
	if !known {
		n = uint32(len(r.sets))
		r.numbers[string(name)], r.sets = n, append(r.sets, rankSet{ranks: ranks})
	}
	return n
}

func (r *rankSets) union(a, b uint32) uint32 {
	if a == 0 || b == 0 || a == b {
		return max(a, b)
	}
	n, known := r.unions[uint64(a)<<32|uint64(b)]
	if !known {
		n = r.number(slices.Concat(r.sets[a].ranks, r.sets[b].ranks))
		r.unions[uint64(a)<<32|uint64(b)] = n
	}
	return n
}

func (r *rankSets) forms(n uint32) []*form {
	set := &r.sets[n]
	if set.forms != nil {
		return set.forms
	}
	for _, packed := range automata.Repacked(set.ranks) {
		f := &form{images: map[[2]uint32]uint32{}}
		if !slices.Equal(packed, set.ranks) {
			f.renumber = automata.Renumbering(set.ranks, packed)
		}
		set.forms = append(set.forms, f)
	}
	return set.forms
}

// A form is one way of storing the counters of a state.
type form struct {
	renumber func(canon.Rank) canon.Rank // nil if nothing changes
	images   map[[2]uint32]uint32        // by part and number
}

// rerank replaces the last key in the batch, which begins at start, by its stored forms.
func (x *expander) rerank(start int) {
	var set uint32
	x.numbers = x.numbers[:0]
	for part, f := range x.store.fields {
		id := f.get(x.batch[start:])
		x.numbers, set = append(x.numbers, id), x.ranks.union(set, x.entry(part, id).ranks)
	}
	forms := x.ranks.forms(set)
	if len(forms) == 1 && forms[0].renumber == nil {
		return
	}
	x.batch = x.batch[:start]
	for i, form := range forms {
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

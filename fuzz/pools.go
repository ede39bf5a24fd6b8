package fuzz

import "github.com/roamcheck/roamcheck/internal/automata"

// pools holds the enabled actions by kind. To draw one, or to update one part's,
// costs the same however many parts there are.
type pools struct {
	actions [][]automata.Action // by part
	slots   [automata.NumKinds][]slot
	places  [][automata.NumKinds][]int32 // by part: where its slots are
	filled  []automata.Kinds             // by part
}

// A slot stands for the n-th action of some kind at a part.
type slot struct{ part, n int32 }

func (p *pools) reset(parts int) {
	if len(p.actions) != parts {
		*p = pools{
			actions: make([][]automata.Action, parts), filled: make([]automata.Kinds, parts),
			places: make([][automata.NumKinds][]int32, parts),
		}
	}
	for part := range parts {
		p.set(part, nil)
	}
}

// set replaces the actions of a part.
func (p *pools) set(part int, actions []automata.Action) {
	p.actions[part] = actions
	var counts [automata.NumKinds]int32
	var filled automata.Kinds
	for _, a := range actions {
		counts[a.Kind]++
		filled |= 1 << a.Kind
	}
	for kinds := filled | p.filled[part]; kinds != 0; kinds &= kinds - 1 {
		kind := kinds.First()
		places, slots := p.places[part][kind], p.slots[kind]
		for len(places) < int(counts[kind]) {
			slots = append(slots, slot{int32(part), int32(len(places))})
			places = append(places, int32(len(slots)-1))
		}
		for len(places) > int(counts[kind]) {
			hole, last := places[len(places)-1], slots[len(slots)-1]
			slots[hole], p.places[last.part][kind][last.n] = last, hole
			places, slots = places[:len(places)-1], slots[:len(slots)-1]
		}
		p.places[part][kind], p.slots[kind] = places, slots
	}
	p.filled[part] = filled
}

func (p *pools) task(kind automata.Kind, i int) automata.Task {
	s := p.slots[kind][i]
	for _, a := range p.actions[s.part] {
		if a.Kind == kind {
			if s.n--; s.n < 0 {
				return automata.Task{Part: int(s.part), Action: a}
			}
		}
	}
	panic("a slot outlived its action")
}

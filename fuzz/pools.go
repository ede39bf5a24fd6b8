package fuzz

import "github.com/roamcheck/roamcheck/internal/automata"

// pools holds the enabled actions by kind. To draw one, or to update one part's,
// costs the same however many parts there are.
type pools struct {
	actions [][]automata.Action // by part
	places  [][]place           // by part, for its actions from the last to the first
	slots   [automata.NumKinds][]slot
	filled  automata.Kinds
	size    int
}

// A slot stands for a part's n-th action from the end, where lists change least.
type slot struct{ part, n int32 }

// A place is where a slot is.
type place struct {
	kind  automata.Kind
	index int32
}

func (p *pools) reset(parts int) {
	if len(p.actions) != parts {
		*p = pools{actions: make([][]automata.Action, parts), places: make([][]place, parts)}
	}
	for part := range parts {
		p.set(part, p.actions[part][:0])
	}
}

// set replaces the actions of a part.
func (p *pools) set(part int, actions []automata.Action) {
	places := p.places[part]
	p.size += len(actions) - len(places)
	for len(places) > len(actions) {
		p.remove(places[len(places)-1])
		places = places[:len(places)-1]
	}
	for n := range actions {
		kind := actions[len(actions)-1-n].Kind
		if n == len(places) {
			places = append(places, p.add(kind, part, n))
			p.places[part] = places
		} else if places[n].kind != kind {
			p.remove(places[n])
			places[n] = p.add(kind, part, n)
		}
	}
	p.actions[part], p.places[part] = actions, places
}

func (p *pools) add(kind automata.Kind, part, n int) place {
	p.slots[kind] = append(p.slots[kind], slot{int32(part), int32(n)})
	p.filled |= 1 << kind
	return place{kind, int32(len(p.slots[kind]) - 1)}
}

// remove fills a slot with the last of its kind.
func (p *pools) remove(at place) {
	slots := p.slots[at.kind]
	last := slots[len(slots)-1]
	slots[at.index], p.places[last.part][last.n].index = last, at.index
	if p.slots[at.kind] = slots[:len(slots)-1]; len(slots) == 1 {
		p.filled &^= 1 << at.kind
	}
}

func (p *pools) task(kind automata.Kind, i int) automata.Task {
	s := p.slots[kind][i]
	actions := p.actions[s.part]
	return automata.Task{Part: int(s.part), Action: actions[len(actions)-1-int(s.n)]}
}

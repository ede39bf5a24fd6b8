package traces

import "strings"

// The fields that the network adds to a node's own.
const (
	fieldAt    = "(at)"
	linkPrefix = "(from "
)

// A State gives the text of each field, by node and then by field.
type State map[string]map[string]string

// StateAt returns the state after a number of steps, from 0 to all of them.
func (t *Trace) StateAt(step int) State {
	s := State{}
	for i := range step + 1 {
		s.apply(t.effects(i).Changes)
	}
	return s
}

func (s State) apply(changes []Change) {
	for _, c := range changes {
		if s[c.Node] == nil {
			s[c.Node] = map[string]string{}
		}
		if s[c.Node][c.Field] = c.To; c.To == "" {
			delete(s[c.Node], c.Field)
		}
	}
}

// effects returns those of a step by its number, which is 0 for the start.
func (t *Trace) effects(step int) Effects {
	if step == 0 {
		return t.Start.Effects
	}
	return t.Steps[step-1].Effects
}

// sender returns the far end, if the field holds what is in flight on a link.
func sender(field string) (name string, isLink bool) {
	name, isLink = strings.CutPrefix(field, linkPrefix)
	return strings.TrimSuffix(name, ")"), isLink
}

package spec

import "github.com/roamcheck/roamcheck/internal/automata"

// The properties here look at one node at a time, so their cost in a step does
// not grow with the number of nodes.

// AtEveryNode is an [System.Invariant] that check returns nil for each node.
func (s *System) AtEveryNode(name string, check func(Local) error) {
	check = blamed(name, check)
	s.claim(automata.Property{
		Name: name, Claim: "holds at every node in every state",
		Weigh: weighing(func(l Local) bool { return check(l) != nil }),
		Explain: func(parts []automata.Part, _ automata.Part, _ int) string {
			for l := range (State{parts}).Nodes() {
				if err := check(l); err != nil {
					return s.withNames(err.Error())
				}
			}
			return ""
		},
	})
}

// SometimesAtNode is [System.Sometimes] for a situation that any one node can be in.
func (s *System) SometimesAtNode(name string, reached func(Local) bool) {
	s.claim(automata.Property{
		Name: name, Claim: "happens in some run", Form: automata.Sometimes, Weigh: weighing(blamed(name, reached)),
	})
}

// weighing counts the nodes that match.
func weighing(match func(Local) bool) func(automata.Part) int {
	return func(p automata.Part) int {
		n, ok := p.(*nodePart)
		return one(ok && match(Local{n}))
	}
}

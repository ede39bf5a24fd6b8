package messaging

import (
	"cmp"
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// A note is the body of a test message. It says what the properties need to know
// of it, so that they need not trust the protocol's own numbers.
type note struct {
	from, to spec.ID
	number   int
}

// notes is a sorted set.
type notes []note

func (ns notes) find(n note) (int, bool) {
	return slices.BinarySearchFunc(ns, n, func(a, b note) int {
		return cmp.Or(pair{a.from, a.to}.compare(pair{b.from, b.to}), cmp.Compare(a.number, b.number))
	})
}

func (ns notes) has(n note) bool {
	_, found := ns.find(n)
	return found
}

func (ns *notes) add(n note) {
	if i, found := ns.find(n); !found {
		*ns = slices.Insert(*ns, i, n)
	}
}

// next returns a pair's first note that is not in the set.
func (ns notes) next(from, to spec.ID) note {
	n := note{from, to, 1}
	for ns.has(n) {
		n.number++
	}
	return n
}

// A user sends notes, and remembers what became of them.
type user struct {
	self      spec.ID
	contacts  []spec.ID
	sent, got notes
}

// contactsEach is small, so that a pair often has several notes under way.
const contactsEach = 3

// newUser lets each of the first senders write to the members after it.
func newUser(self spec.ID, members, senders int) *user {
	u := &user{self: self}
	for i := 1; i < members && i <= contactsEach && int(self) < senders; i++ {
		u.contacts = append(u.contacts, spec.ID((int(self)+i)%members))
	}
	return u
}

func userAt(st spec.State, id spec.ID) *user { return st.Node(id).Client().(*user) }

func (u *user) Observe(o spec.Observation) {
	switch e := o.Event.(type) {
	case send:
		u.sent.add(e.body.(note))
	case delivered:
		u.got.add(e.body.(note))
	}
}

func (u *user) Calls() (requests, followUps []spec.Event) {
	for _, to := range u.contacts {
		requests = append(requests, send{to, u.sent.next(u.self, to)})
	}
	return requests, nil
}

// An administrator sits at a server, and may add and delete one member.
type administrator struct {
	newcomer spec.ID
	enrolled bool
}

func (a *administrator) Observe(o spec.Observation) {
	a.enrolled = a.enrolled || o.Event == enrol{a.newcomer}
}

func (a *administrator) Calls() (requests, followUps []spec.Event) {
	return []spec.Event{enrol{a.newcomer}, expel{a.newcomer}}, nil
}

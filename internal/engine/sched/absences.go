package sched

// absences says which nodes get no message for now. In each group that is most often as many
// as a majority can spare. A node's lot is drawn when it is first asked for, so that to
// draw them all anew costs the same however many nodes there are.
type absences struct {
	// round counts the calls of renew. What was drawn in an earlier round is void.
	round   int
	spared  [2]int
	byNode  []absence
	byGroup []quota
}

type absence struct {
	round  int
	absent bool
}

// A quota says how many of a group's nodes that have no lot yet are absent.
type quota struct{ round, absent, undrawn int }

// reset is for the start of a run, at which no node is absent.
func (a *absences) reset(r *Run) {
	a.round = 0
	a.byNode = append(a.byNode[:0], make([]absence, len(r.groups.of))...)
	a.byGroup = append(a.byGroup[:0], make([]quota, len(r.groups.sizes))...)
}

// renew makes other nodes absent. It spares two, which may be the same.
func (a *absences) renew(spared, alsoSpared int) {
	a.round++
	a.spared = [2]int{spared, alsoSpared}
}

func (a *absences) has(r *Run, node int) bool {
	own := &a.byNode[node]
	if own.round != a.round {
		*own = absence{a.round, node != a.spared[0] && a.draw(r, r.groups.of[node].group) && node != a.spared[1]}
	}
	return own.absent
}

// draw draws whether one more node of a group is absent.
func (a *absences) draw(r *Run, group int) bool {
	q := &a.byGroup[group]
	if q.round != a.round {
		size := r.groups.sizes[group]
		*q = quota{round: a.round, absent: (size - 1) / 2, undrawn: size}
		if chance(r.Rand, 1, 3) {
			q.absent = r.Rand.IntN(size)
		}
		if r.groups.of[a.spared[0]].group == group {
			q.undrawn--
		}
	}
	absent := chance(r.Rand, q.absent, q.undrawn)
	q.undrawn--
	if absent {
		q.absent--
	}
	return absent
}

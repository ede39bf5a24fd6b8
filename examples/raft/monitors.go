package raft

import (
	"cmp"
	"fmt"
	"slices"

	"go.etcd.io/raft/v3"

	"github.com/roamcheck/roamcheck/spec"
)

// The outputs that the monitors watch.
type (
	leading  struct{ term uint64 }
	appended struct {
		place
		data      string
		afterTerm uint64 // of the entry before
	}
	place struct{ index, term uint64 }
)

// report emits what a Ready, once stored, says of leaders and logs.
func report(ctx spec.Context, n *node, ready raft.Ready) {
	if ready.SoftState != nil && ready.RaftState == raft.StateLeader {
		ctx.Emit(leading{termOf(n.raft.BasicStatus())})
	}
	for _, e := range ready.Entries {
		at := placeOf(e)
		ctx.Emit(appended{at, string(e.Data), must(n.disk.log.Term(at.index - 1))})
	}
}

// electionSafety: a term has at most one leader, ever.
type electionSafety struct{ leaders map[uint64]spec.ID }

func (m *electionSafety) Observe(o spec.Observation) error {
	if e, ok := o.Event.(leading); ok {
		if other, taken := m.leaders[e.term]; taken && other != o.Node {
			return fmt.Errorf("%v and %v both lead term %d", other, o.Node, e.term)
		}
		m.leaders[e.term] = o.Node
	}
	return nil
}

// logMatching: entries with one index and term have the same data, and follow
// entries of one term. By induction, their logs agree up to there.
type logMatching struct{ entries []appended } // sorted

func (m *logMatching) Observe(o spec.Observation) error {
	e, ok := o.Event.(appended)
	if !ok {
		return nil
	}
	i, found := slices.BinarySearchFunc(m.entries, e, func(a, b appended) int {
		return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.term, b.term))
	})
	if !found {
		m.entries = slices.Insert(m.entries, i, e)
	} else if m.entries[i] != e {
		return fmt.Errorf("at index %d of term %d, the log of %v differs from another: %q against %q", e.index, e.term, o.Node, e.data, m.entries[i].data)
	}
	return nil
}

package sched

import (
	"math"
	"strings"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// groups sorts the automata into those whose names differ only by a number.
type groups struct {
	of    []member // by automaton
	sizes []int    // by group
}

type member struct{ group, rank int }

func newGroups(sys *semantics.System) groups {
	var g groups
	byName := map[string]int{}
	for _, m := range sys.Members {
		name := strings.TrimRight(m.Name, "0123456789")
		group, known := byName[name]
		if !known {
			group = len(g.sizes)
			byName[name] = group
			g.sizes = append(g.sizes, 0)
		}
		g.of = append(g.of, member{group, g.sizes[group]})
		g.sizes[group]++
	}
	return g
}

// A focus is a filter and a chooser that confines a run to a few nodes. Most bugs
// need a few nodes to meet again and again, which in a large system they seldom do.
//
// Under a focus a run uses only the first few nodes of each group, the first few
// requests on offer, and a few answers to each choice. The other nodes handle
// messages, but start nothing and do not fail.
type focus struct {
	width       int // how many are a few
	firstAnswer int
}

const widestFocus = 4

var unfocused = focus{width: math.MaxInt}

func (f *focus) includes(r *Run, automaton int) bool { return r.groups.of[automaton].rank < f.width }

func (f *focus) Choose(r *Run, n int) int {
	if n <= f.width {
		return r.Rand.IntN(n)
	}
	return (f.firstAnswer + r.Rand.IntN(f.width)) % n
}

func (f *focus) Keep(r *Run, automaton int, labels []semantics.Label) []semantics.Label {
	var hidden semantics.Kinds
	if !f.includes(r, automaton) {
		hidden = semantics.Disturbances | semantics.KindsOf(step.Request)
		if !r.system.Guarded.Has(step.Tick) { // in a timed system, time would wait for a hidden timer
			hidden |= semantics.KindsOf(step.Timer)
		}
	}
	kept := labels[:0]
	requests := 0
	for _, label := range labels {
		if label.Kind == step.Request {
			requests++
		}
		if !hidden.Has(label.Kind) && (label.Kind != step.Request || requests <= f.width) {
			kept = append(kept, label)
		}
	}
	return kept
}

package record

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
	"github.com/roamcheck/roamcheck/traces"
)

// causesEffort bounds the steps that are replayed to find the causes of one violation.
// It is enough to decide each step of a run of several hundred.
const causesEffort = 300_000

// MarkCauses sets aside the steps that a violation does not need. It finds them by
// experiment: the steps that are left break the property by themselves, and no longer
// do if one more is left out. If the effort runs out, the undecided steps count as causes.
//
// A search or a shrinker leaves no such step, so this is for runs that people made.
// A cycle is not marked, since what it starves is due to what its steps failed to do.
func MarkCauses(sys *semantics.System, t *traces.Trace) {
	if !t.Violation || t.Loop != nil || t.Property == semantics.WellBehaved || len(t.Steps) < 2 {
		return
	}
	e := experiment{sys: sys, trace: t, effort: causesEffort, needs: make([][]int, len(t.Steps))}
	sentAt := map[int]int{}
	var kept []int
	for i, s := range t.Steps {
		kept = append(kept, i)
		for _, n := range s.Notes {
			sent, known := sentAt[n.Message]
			dropped := n.Kind == step.Lost && s.Event.Whole() != step.NodeFail && s.Event.Peer != ""
			if known && sent != i && (n.Kind == step.Received || dropped) {
				e.needs[i] = append(e.needs[i], sent)
			} else if !known && (n.Kind == step.Sent || n.Kind == step.Relayed) {
				sentAt[n.Message] = i
			}
		}
	}
	for size := len(kept) / 2; size > 1; size /= 2 {
		kept = e.thin(kept, size)
	}
	for before := len(kept) + 1; len(kept) < before; {
		before = len(kept)
		kept = e.thin(kept, 1)
	}
	for i := range t.Steps {
		_, isKept := slices.BinarySearch(kept, i)
		t.Steps[i].Aside = !isKept
	}
}

// An experiment replays parts of a trace. Steps are known by their indexes.
type experiment struct {
	sys    *semantics.System
	trace  *traces.Trace
	needs  [][]int // by step, those that sent the messages that it takes
	effort int
}

// thin tries to leave out each stretch of the given size, from the end backwards. The last step always stays.
func (e *experiment) thin(kept []int, size int) []int {
	for end := len(kept) - 1; end > 0 && e.effort > 0; {
		start := max(end-size, 0)
		if fewer, breaks := e.try(slices.Concat(kept[:start], kept[end:])); breaks {
			kept = fewer
		}
		end = min(start, len(kept)-1)
	}
	return kept
}

// try plays some steps, and reports whether the last of the trace then breaks the
// property. It returns those that could be taken.
func (e *experiment) try(steps []int) (taken []int, breaks bool) {
	e.effort -= len(steps)
	run := semantics.Schedule{Boot: e.trace.Start.Choices, Loop: semantics.NoLoop, Loose: true}
	var offered []int
	for _, i := range steps {
		missing := func(sent int) bool {
			_, found := slices.BinarySearch(offered, sent)
			return !found
		}
		if !slices.ContainsFunc(e.needs[i], missing) { // or else it would take some other message
			offered = append(offered, i)
			run.Actions = append(run.Actions, e.trace.Steps[i].Event)
		}
	}
	ruling := semantics.Judge(e.sys.WorldFor(e.trace.Property), e.trace.Property, run, func() {})
	if !ruling.Violated || ruling.Steps != len(offered) {
		return nil, false
	}
	// Of several steps with one name, the later are taken to be those that were played.
	for _, i := range slices.Backward(offered) {
		if left := len(ruling.Taken) - len(taken); left > 0 && ruling.Taken[left-1].Same(e.trace.Steps[i].Event) {
			taken = append(taken, i)
		}
	}
	slices.Reverse(taken)
	return taken, len(taken) > 0 && taken[len(taken)-1] == len(e.trace.Steps)-1
}

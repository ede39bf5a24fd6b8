package memo

import (
	"bytes"
	"fmt"
	"iter"
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/internal/engine/canon"
	"github.com/roamcheck/roamcheck/internal/engine/determinism"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

// How often a new step is run.
const (
	sharingRuns = 2 // two results show which memory they have in common
	orderRuns   = determinism.OrderRuns
	// The first steps of a kind get this many runs between them, for orders that are rarer.
	firstOrderRuns = 8192

	// Without the source, every step gets orderRuns until this much work is spent,
	// so a small model is tested as hard as if it were known to range over maps.
	blindWork   = 1 << 24
	mapRuns     = 64 // after that, for a step whose state or event holds a map
	rebuiltRuns = 3  // or if its state is rebuilt, since each later step runs this one again
	earlySteps  = 64 // of each kind, which are spared that last cut
)

// A stepKind is a type of actor with a type of event.
type stepKind struct {
	actor, event reflect.Type
}

// A kindRecord is what one runner knows of a kind of step.
type kindRecord struct {
	class determinism.Class
	steps uint
}

// execute runs a new step as often as its code calls for, and fills it in if all runs agree.
func (r *Runner) execute(s *step, choose func(n int) int) {
	counterUses := semantics.CounterUses()
	actor := r.revive(s.from)
	kind := r.kindOf(actor, s.input.Value.Get())
	first := r.attempt(actor, s, choose)
	if r.LearnSentinels(func() { r.rerun(s) }) {
		first = r.rerun(s)
	}
	r.effects = append(r.effects[:0], first.effects...)
	first.effects = r.effects
	if first.strayed {
		r.blameDifference(s, "the same step made different choices")
	}
	r.Encode(&r.first, first.actor)
	r.checkCounters(s, first, counterUses)
	runs := r.runsFor(s, kind)
	r.Work += runs * (len(r.first.Bytes) + len(s.choices) + 1)
	var shared canon.Shared
	var identity []byte
	if runs > 1 {
		r.repeat(s, first, runs-1)
		shared, identity = r.first.SharedWith(&r.again)
		r.checkUnchanged(s)
	}
	if len(shared) > 0 {
		kind.class = min(kind.class, determinism.Sharing)
	}
	s.effects = first.effects
	s.next = r.intern(s.from.owner, first.actor, s, shared, identity)
	r.noteArrival(s, first.actor)
}

// repeat runs a step again, and fails unless each run agrees with the first, which r.first has encoded.
func (r *Runner) repeat(s *step, first attempt, times int) {
	for range times {
		again := r.rerun(s)
		r.Encode(&r.again, again.actor)
		if !first.sameEffects(again) || !bytes.Equal(r.first.Bytes, r.again.Bytes) {
			r.checkUnchanged(s)
			r.blameDifference(s, r.difference(first, again))
		}
	}
	if r.census.startedSince() >= uint64(times) && r.census.leaksGoroutine(func() { r.rerun(s) }) {
		s.failf("started a goroutine; a handler must do all its work before it returns")
	}
}

// blameDifference fails a step whose runs differ, and says what the source shows that may be the cause.
func (r *Runner) blameDifference(s *step, difference string) {
	suspects := slices.Concat(r.code().Doubts(), r.code().Orders(s.from.Actor(), s.input.Value.Get()))
	if len(suspects) == 0 {
		suspects = []string{"map order, the clock, random numbers or a global"}
	}
	s.failf("is not deterministic: %s; look for %s", difference, strings.Join(suspects, ", or "))
}

func (r *Runner) kindOf(actor semantics.Actor, event any) *kindRecord {
	key := stepKind{reflect.TypeOf(actor.Subject()), reflect.TypeOf(event)}
	if r.kinds[key] == nil {
		r.kinds[key] = &kindRecord{class: r.code().Step(actor, event)}
	}
	return r.kinds[key]
}

// runsFor counts a new step, and returns how often to run it.
func (r *Runner) runsFor(s *step, kind *kindRecord) int {
	kind.steps++
	switch {
	case kind.class == determinism.Unordered:
		return max(orderRuns, firstOrderRuns>>bits.Len(kind.steps))
	case bits.OnesCount(kind.steps) == 1: // the 1st, 2nd, 4th... step, in case a library does what its description does not say
		if !s.from.copyable && kind.class != determinism.Unknown { // each run then runs the whole history again
			return max(rebuiltRuns, orderRuns/int(kind.steps))
		}
		return orderRuns
	case kind.class == determinism.Unknown:
		return r.blindRuns(s, kind)
	case kind.class == determinism.Sharing || len(s.from.shared) > 0 || s.input.Value.HasConstants() || r.first.Doubtful:
		return sharingRuns
	case s.from.copyable && !r.first.Copyable(): // it is copyable after all if what stands in the way is shared
		return sharingRuns
	}
	return 1
}

// blindRuns returns how often to run a step of whose code nothing is known.
func (r *Runner) blindRuns(s *step, kind *kindRecord) int {
	switch {
	case r.Work < blindWork:
		return orderRuns
	case !s.from.copyable && kind.steps > earlySteps:
		return rebuiltRuns
	case s.from.maps || r.first.Maps || s.input.Value.HasMaps():
		return mapRuns
	}
	return sharingRuns
}

// Actors yields the states of actors that are known so far. They must not be changed.
func (t *table) Actors() iter.Seq[semantics.Actor] {
	return func(yield func(semantics.Actor) bool) {
		for _, s := range t.leaves() {
			if s.defect == nil && s.next.origin == s && !yield(s.next.Actor()) || s.from.origin == nil && !yield(s.from.Actor()) {
				return
			}
		}
	}
}

// checkUnchanged fails if a step wrote to memory that its state shares.
func (r *Runner) checkUnchanged(s *step) {
	if r.sharedChanged(s.from) {
		s.failf("uses memory that is shared with another node or a global, and that memory has changed%s; nodes may share only what nobody writes",
			r.sharedFields(s.from))
	}
}

// sharedChanged reports whether the memory that a state shares no longer is as it was.
func (r *Runner) sharedChanged(s *state) bool {
	if len(s.shared) == 0 {
		return false
	}
	r.Encode(&r.again, r.decode(s.snapshot))
	return r.again.View() != s.snapshot.Key()
}

// sharedFields names the fields through which a state reaches shared memory.
func (r *Runner) sharedFields(s *state) string {
	blank := canon.Copier{Schema: r.decoder.Schema, Blank: true}
	if name, _, _ := firstDifference(s.Actor(), blank.Copy(s.Actor(), s.shared).(semantics.Actor)); name != "" {
		return " (field " + name + ")"
	}
	return ""
}

func (r *Runner) difference(a, b attempt) string {
	if a.strayed != b.strayed {
		return "the same step made different choices"
	}
	if name, one, other := firstDifference(a.actor, b.actor); name != "" {
		return fmt.Sprintf("the same step left the field %s as %s and as %s", name, one, other)
	}
	for i := range min(len(a.effects), len(b.effects)) {
		if x, y := a.effects[i], b.effects[i]; x != y {
			return fmt.Sprintf("the same step gave %s and then %s", r.describe(x), r.describe(y))
		}
	}
	return "the same step had different results"
}

func (r *Runner) describe(e semantics.Effect) string {
	if e.Op == semantics.Send {
		return e.Value.Text(r.system) + " to " + r.system.Name(int(e.To))
	}
	return e.Value.Text(r.system)
}

func firstDifference(a, b semantics.Actor) (name, one, other string) {
	as, bs := a.Show(), b.Show()
	for i := range min(len(as), len(bs)) {
		if as[i] != bs[i] {
			return as[i].Name, as[i].Text, bs[i].Text
		}
	}
	return "", "", ""
}

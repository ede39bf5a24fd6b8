package memo

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/internal/engine/canon"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

// A state does not show the fields left out, so the memo knows its steps only for what
// those held when it was first reached. A lookalike is the same state with something
// else there. The tests here take every known step from every lookalike, and from each
// new one that this leads to. If they run out of lookalikes, the fields change nothing.
// Fields that the source shows behaviour not to depend on are ignored throughout.

const (
	// provingWork is the most work spent on running out of lookalikes, in the units of
	// [Runner.Work], and testingWork the most where that cannot be told or is not asked for.
	provingWork = 1 << 26
	testingWork = 1 << 21
	workOfStep  = 64
	// provingWorkOfStep is the most that is spent for each known step, if that comes to more.
	provingWorkOfStep = 32 * workOfStep
	// longestWalk is how far one object is taken, and so the highest count that is seen to matter.
	longestWalk = 1 << 17
)

// hiddenState is what a memo knows of the fields left out. The table's mutex guards it.
type hiddenState struct {
	deviating []*step // the steps that may lead to a lookalike
	unsettled []string
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint sums up an actor, with the fields left out on which its behaviour may depend.
// It is 0 if there are none. The encoder must have just encoded the actor.
func (r *Runner) fingerprint(actor semantics.Actor, encoded *canon.Encoder, copyable bool) uint64 {
	if !encoded.Hidden || !slices.ContainsFunc(encoded.Omitted, r.mayRead) {
		return 0
	}
	if r.code().Unread() == nil {
		r.whole.Only = r.mayRead
	}
	r.whole.ByAddress = copyable // all its closures are then shared, and so keep their addresses
	r.Encode(&r.whole, actor)
	return maphash.Bytes(fingerprintSeed, r.whole.Bytes) | 1
}

func (r *Runner) unused(field string) bool  { return r.code().Unused(field) }
func (r *Runner) mayRead(field string) bool { return r.code().MayRead(field) }

// hidesClosure reports whether a state may hold a closure whose variables matter. No fingerprint shows those.
func (r *Runner) hidesClosure(s *state) bool {
	return s.fingerprint != 0 && !s.copyable && r.code().ClosuresMatter()
}

// noteArrival records a new step if it leads to a lookalike. Its result is the actor that r.first has encoded.
func (r *Runner) noteArrival(s *step, actor semantics.Actor) {
	if s.next.origin != s && (r.hidesClosure(s.next) || r.fingerprint(actor, &r.first, s.next.copyable) != s.next.fingerprint) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.deviating = append(r.deviating, s)
	}
}

// HasLookalikes reports whether some state was reached with different contents of fields that are left out and read.
func (t *table) HasLookalikes() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.deviating) > 0
}

// Unsettled describes state that is left out, and of which [Runner.Recheck] could not tell whether it changes behaviour.
func (t *table) Unsettled() []string { return t.unsettled }

// A history is a step that leads to a lookalike, and known steps after it.
type history struct {
	before *history
	last   *step
	first  *step
}

// A lookalike identifies a state with what it hides.
type lookalike struct {
	state       *state
	fingerprint uint64
	// origin stands for the variables of closures: it is the step that gave them their values.
	origin *step
}

// An exploration is one search for lookalikes.
type exploration struct {
	*Runner
	onward   map[*state][]*step
	seen     map[lookalike]bool
	pending  []*history // each ends in a step that has not been tried after the ones before it
	left     int        // of the work
	changing []string   // the variables of closures that handlers change
	// exhaustive says that there is a point in running out of lookalikes, and cut that some were not followed.
	exhaustive, cut bool
}

// followLookalikes fails if a lookalike behaves otherwise than its state. If it cannot
// follow them all, although the source shows that they are read, it leaves them unsettled.
func (r *Runner) followLookalikes(leaves []*step) {
	if len(r.deviating) == 0 {
		return
	}
	x := exploration{Runner: r, onward: stepsFrom(leaves), seen: map[lookalike]bool{}, left: testingWork, cut: r.forgot.Load()}
	closures, fields := false, false // what the lookalikes differ in
	for _, s := range r.deviating {
		if r.hidesClosure(s.next) {
			closures = true
		} else {
			fields = true
		}
		// The steps of a state with counters are known only for its renumbered form.
		x.cut = x.cut || r.ByRank && len(s.next.ranks) > 0
		if s.defect == nil {
			x.pending = append(x.pending, &history{last: s, first: s})
		}
	}
	if closures {
		x.changing = r.code().ChangingClosures()
	}
	x.exhaustive = fields && r.code().Unread() == nil || len(x.changing) > 0
	if x.exhaustive {
		x.left = max(provingWork, provingWorkOfStep*len(leaves))
	}
	for ; len(x.pending) > 0 && x.left > 0; x.pending = x.pending[1:] {
		x.walk(x.pending[0])
	}
	// Only handlers are run on lookalikes, so it is not known what a predicate would say of them.
	r.unsettled = r.code().Judged()
	if x.exhaustive && (x.cut || len(x.pending) > 0) {
		fields := "a field that is left out and takes too many values to try (" + r.readFields() + ")"
		r.unsettled = slices.Concat(r.unsettled, []string{fields}, x.changing)
	}
}

// walk replays a history, and goes on for as long as it finds new lookalikes.
// It keeps to one input where it can, which is what drives a hidden count up.
func (x *exploration) walk(h *history) {
	x.running = h.first
	actor := x.replay(h)
	for range longestWalk {
		onward := x.onward[h.last.next]
		if len(onward) == 0 || !x.isNew(h, actor) {
			return
		}
		same := max(slices.IndexFunc(onward, func(s *step) bool { return s.input == h.last.input }), 0)
		for i, s := range onward {
			if i != same {
				x.pending = append(x.pending, &history{h, s, h.first})
			}
		}
		h = &history{h, onward[same], h.first}
		x.take(actor, h.last)
		if x.left <= 0 {
			break
		}
	}
	x.cut = true
}

// replay returns a private actor at the end of a history.
func (x *exploration) replay(h *history) semantics.Actor {
	var steps []*step
	for ; h != nil; h = h.before {
		steps = append(steps, h.last)
	}
	slices.Reverse(steps)
	actor := x.revive(steps[0].from)
	for _, s := range steps {
		x.take(actor, s)
	}
	return actor
}

// take runs a known step on an actor, and fails if the result is not the known one.
func (x *exploration) take(actor semantics.Actor, s *step) {
	x.left -= workOfStep + len(s.next.snapshot.Key())
	if differs := x.disagrees(actor, s); differs != "" {
		x.blameHistory(x.running, differs)
	}
}

// isNew reports whether an actor that has just taken a history is a lookalike that was not met before.
func (x *exploration) isNew(h *history, actor semantics.Actor) bool {
	at := lookalike{state: h.last.next, fingerprint: x.fingerprint(actor, &x.again, h.last.next.copyable)}
	switch {
	case x.hidesClosure(at.state) && (len(x.changing) > 0 || x.code().Unread() != nil):
		return true
	case x.hidesClosure(at.state):
		at.origin = h.first
	case at.fingerprint == at.state.fingerprint:
		return false // the search itself has run the steps from here
	}
	isNew := !x.seen[at]
	x.seen[at] = true
	return isNew
}

// blameHistory fails a step because what comes of it depends on how its state was reached.
func (r *Runner) blameHistory(s *step, differs string) {
	if len(r.Omitted()) == 0 {
		s.failf("behaves otherwise on a copy of its state than on the original: %s", differs)
	}
	s.failf("depends on state that is left out (%s): after two histories that look alike, %s",
		strings.Join(append([]string{r.readFields()}, r.code().ChangingClosures()...), "; "), differs)
}

// readFields names the fields left out that the source shows to be read, or else all of them.
func (r *Runner) readFields() string {
	fields := slices.DeleteFunc(slices.Clone(r.Omitted()), func(field string) bool { return !r.mayRead(field) })
	if len(fields) == 0 {
		fields = r.Omitted()
	}
	return strings.Join(fields, ", ")
}

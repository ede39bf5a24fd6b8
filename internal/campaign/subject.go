package campaign

import (
	"iter"

	"github.com/roamcheck/roamcheck/internal/engine/sched"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/cover"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A subject is a system at one size, together with the way to run it. The campaign
// decides which runs to make and what they add up to, and knows nothing else of them.
type subject interface {
	// audit looks for defects that the runs themselves would not notice. It returns nil if it finds none.
	audit() *failure
	// play makes the runs with the given numbers, one after another, and reports each.
	// Several workers call it at once. A run may end early, as halted, once stopped returns true.
	play(numbers iter.Seq[int], stopped func() bool, report func(*summary))
	// showWorst gives a bound that holds the trace of the run in which its value was highest.
	showWorst(f *results.Finding, e evidence)
}

// A summary is what one run found. It depends on nothing but the seed and the run's number.
type summary struct {
	number int
	steps  int64
	// work is the effort that the run used, in units of one step of a handler.
	work   int64
	events [step.NumKinds]int64
	// counters says what code a run of programs has reached.
	counters cover.Counters
	// scores has an entry for each of the subject's properties.
	scores   []sched.Score
	failures []failure
	// unmet is what this run, and perhaps some with lower numbers, have lacked for a pass to mean something.
	unmet semantics.Unmet
	// halted says that the run was stopped before its end, so it does not count.
	halted bool
	// broken, if set, says why no more runs can be made.
	broken string
}

// A failure is a run that breaks a property, or is suspected to.
type failure struct {
	property  string
	suspected bool
	// tell shrinks the run, replays it, and enters what it shows in the campaign's
	// result. An error means that the model cannot be checked at all.
	tell func() error
}

// newSubject returns the subject whose runs judge some properties of a system.
func (c *campaign) newSubject(sys *semantics.System, properties []semantics.Property) subject {
	if sys.Programs != nil {
		return c.newPrograms(sys, properties)
	}
	return &handlers{campaign: c, sys: sys, properties: properties}
}

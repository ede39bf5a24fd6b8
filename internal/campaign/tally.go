package campaign

import (
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/verdict"
	"github.com/roamcheck/roamcheck/internal/program/cover"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A tally is the sum of some runs: those of a campaign so far, or those of several shards.
type tally struct {
	runs, steps, work int64
	events            [step.NumKinds]int64
	allowed           semantics.Kinds // the faults that could have happened
	evidence          []evidence      // by property
	counters          cover.Counters
	// unmet is what the runs at the large size have all lacked, if there were any.
	unmet *semantics.Unmet
	// finished says that every run that was planned was made.
	finished bool
	// cutShort says what ended the runs early, unless that was a failure.
	cutShort string
}

// evidence sums up the scores of a property. The order in which they are added does not matter.
type evidence struct {
	Judged  bool `json:"judged"`
	Outside bool `json:"outside"`
	Unsure  bool `json:"unsure"`
	// Highest was first reached in the run numbered Run, after at steps.
	Highest int `json:"highest,string"`
	Run     int `json:"run"`
	at      int
}

func (e *evidence) add(other evidence) {
	if other.Judged && (!e.Judged || other.Highest > e.Highest || other.Highest == e.Highest && other.Run < e.Run) {
		e.Highest, e.Run, e.at = other.Highest, other.Run, other.at
	}
	e.Judged = e.Judged || other.Judged
	e.Outside = e.Outside || other.Outside
	e.Unsure = e.Unsure || other.Unsure
}

// add adds a run. Its i-th score is of the property with the index property[i], unless that is negative.
func (t *tally) add(run *summary, property []int) {
	t.runs++
	t.steps += run.steps
	t.work += run.work
	t.counters.Add(run.counters)
	for kind, n := range run.events {
		t.events[kind] += n
	}
	for i, s := range run.scores {
		if property[i] >= 0 {
			t.evidence[property[i]].add(evidence{s.Judged, s.Outside, s.Unsure, s.Highest, run.number, s.At})
		}
	}
}

func (t *tally) addUnmet(unmet semantics.Unmet) {
	if t.unmet == nil {
		t.unmet = new(unmet)
	} else {
		*t.unmet = t.unmet.And(unmet)
	}
}

// withdrawVacuous takes back the passes that mean nothing.
func (t *tally) withdrawVacuous(r *results.Result) {
	if t.unmet != nil {
		verdict.WithdrawVacuous(r, *t.unmet)
	}
}

// namedEvents returns the counts of the kinds of step that happened, and of the faults that could have.
func (t *tally) namedEvents() map[string]int64 {
	named := map[string]int64{}
	for kind := range step.NumKinds {
		if t.events[kind] > 0 || t.allowed.Has(kind) {
			named[kind.String()] = t.events[kind]
		}
	}
	return named
}

// addNamedEvents adds counts that namedEvents returned.
func (t *tally) addNamedEvents(named map[string]int64) {
	for kind := range step.NumKinds {
		if n, listed := named[kind.String()]; listed {
			t.events[kind] += n
			t.allowed |= semantics.KindsOf(kind)
		}
	}
}

// enter writes the counts to a result.
func (t *tally) enter(r *results.Result) {
	r.Runs = t.runs
	r.Steps = t.steps
	r.Events = t.namedEvents()
	if !t.finished {
		return
	}
	missed := t.allowed
	for kind := range step.NumKinds {
		if t.events[kind] > 0 {
			missed &^= semantics.KindsOf(kind)
		}
	}
	r.Notes = append(r.Notes, verdict.NeverHappened(missed)...)
}

// judge passes a property that no run broke, or says why it cannot.
func (t *tally) judge(f *results.Finding, e evidence) {
	switch {
	case f.Situation && e.Outside:
		f.Verdict = results.Passed
	case t.cutShort != "":
		f.Reason = t.cutShort
	case !t.finished:
		f.Reason = "the runs ended after another property failed; check this one alone to go further"
	case !e.Judged:
		f.Reason = "there were too few runs for one to judge it"
	case f.Situation:
		f.Reason = "no run reached this situation"
	case e.Unsure:
		f.Reason = verdict.TooHard
	default:
		f.Verdict = results.Passed
	}
}

// Package verdict holds what the engines share to fill in a result.
package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/memo"
	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/plumbing/version"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/spec/step"
	"github.com/roamcheck/roamcheck/traces"
)

// TooHard is the reason given when a history could not be judged.
const TooHard = "some history was too hard to judge; try fewer clients or requests, or have the model's Step accept spec.NoReply for a call that has not returned"

// EndedAtDefect is the reason given for the properties of a model whose code has a defect.
const EndedAtDefect = "the check ended at a defect in the code"

var errNoProperty = errors.New("it has no property to check")

// New starts an engine's result, with the named properties or all, still incomplete.
func New(sys *semantics.System, mode results.Mode, names []string) (*results.Result, []semantics.Property, error) {
	properties, err := sys.Named(names...)
	if err == nil && len(properties) == 0 {
		err = errNoProperty
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", sys.Model, err)
	}
	return Blank(sys, mode, properties), properties, nil
}

// Blank returns a result in which the properties are all incomplete.
func Blank(sys *semantics.System, mode results.Mode, properties []semantics.Property) *results.Result {
	r := &results.Result{
		Model: sys.Model, Mode: mode, Parameters: sys.Settings(), Assumptions: slices.Clone(sys.Assumptions),
		Faults: allowances(sys), Links: spec.Discipline(sys.Discipline), FaultCaps: sys.FaultCaps,
	}
	for _, p := range properties {
		f := &results.Finding{
			Name: p.Name, Verdict: results.Incomplete, Claim: p.Claim, Situation: p.Form == semantics.Sometimes, Assumptions: p.Assumptions,
		}
		if p.Form == semantics.Bound {
			f.Limit = new(p.Max)
			f.Formula = p.Formula
		}
		r.Properties = append(r.Properties, f)
	}
	for _, p := range sys.Properties {
		if r.Finding(p.Name) == nil {
			r.Unchecked = append(r.Unchecked, p.Name)
		}
	}
	return r
}

// SameProperty reports whether a stored finding is on the property of a fresh one.
// A claim may have been reworded meanwhile, but that of a bound, which has its limit, may not.
func SameProperty(stored, fresh *results.Finding) bool {
	return stored.Name == fresh.Name && (fresh.Limit == nil || stored.Claim == fresh.Claim)
}

// Conclude gives a result the worst verdict of its properties.
func Conclude(r *results.Result, took time.Duration) {
	r.Seconds = took.Round(time.Millisecond).Seconds()
	r.Roamcheck = version.String()
	for _, verdict := range []results.Verdict{results.Proved, results.Passed, results.Incomplete, results.Violated} {
		if slices.ContainsFunc(r.Properties, func(f *results.Finding) bool { return f.Verdict == verdict }) {
			r.Verdict = verdict
		}
	}
	if r.Verdict.Holds() && r.Transitions == 0 && r.Steps == 0 && (r.States > 0 || r.Runs > 0) {
		r.Notes = append(r.Notes, "nothing ever happens: give the nodes clients, or let a constructor send or set a timer")
	}
}

// Blame adds the finding that the user's code fails at the end of a run, and
// withdraws what held. It returns an error if the model cannot be checked at all.
func Blame(r *results.Result, sys *semantics.System, run semantics.Schedule, runner *memo.Runner, defect *semantics.Defect) error {
	trace, ruling := record.Run(sys, semantics.WellBehaved, run, runner)
	if ruling.Defect != nil {
		defect = ruling.Defect
	}
	if defect.Refused {
		return cmp.Or(sys.RefusalAtStart(), defect)
	}
	EndAtDefect(r)
	if ruling.Rounded {
		r.Notes = append(r.Notes, defect.Text+", but "+ruling.Reason)
		return nil
	}
	trace.Violation = true
	trace.Summary = defect.Text
	f := &results.Finding{Name: semantics.WellBehaved, Verdict: results.Violated, Claim: wellBehavedClaim, Reason: defect.Text}
	Attach(f, trace)
	r.Properties = append(r.Properties, f)
	return nil
}

// EndAtDefect withdraws what held, since the user's code has a defect.
func EndAtDefect(r *results.Result) {
	for _, f := range r.Properties {
		if f.Verdict.Holds() || f.Verdict == results.Incomplete && f.Reason == "" {
			f.Verdict = results.Incomplete
			f.Reason = EndedAtDefect
		}
	}
}

// Attach gives a finding its trace.
func Attach(f *results.Finding, t *traces.Trace) {
	f.Trace = t
	f.Length = new(len(t.Steps))
}

// Reached attaches a run that ends at the worst value of a bound that holds.
func Reached(f *results.Finding, sys *semantics.System, run semantics.Schedule) {
	trace, ruling := record.Run(sys, f.Name, run, nil)
	trace.Summary = fmt.Sprintf("%s reaches %d, its worst; %s", f.Name, ruling.Measure, trace.Summary)
	f.Worst = &ruling.Measure
	if len(trace.Steps) > 0 { // a count that never rises has no run to show
		Attach(f, trace)
	}
}

// NeverHappened words the notes on faults that were allowed in vain.
func NeverHappened(kinds semantics.Kinds) (notes []string) {
	for kind := range step.NumKinds {
		if kinds.Has(kind) {
			notes = append(notes, fmt.Sprintf("%s steps are allowed but never happened", kind))
		}
	}
	return notes
}

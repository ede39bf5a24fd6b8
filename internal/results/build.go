package results

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/engine"
	"github.com/roamcheck/roamcheck/internal/version"
	"github.com/roamcheck/roamcheck/traces"
)

// TooHard is the reason given when a history could not be judged.
const TooHard = "some history was too hard to judge; try fewer clients or requests"

// New starts an engine's result, with the named properties or all, still incomplete.
func New(sys *automata.System, mode Mode, names []string) (*Result, []automata.Property, error) {
	properties, err := sys.Named(names...)
	if err == nil && len(properties) == 0 {
		err = errors.New("it has no property to check")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", sys.Model, err)
	}
	return Blank(sys, mode, properties), properties, nil
}

// Blank returns a result in which the properties are all incomplete.
func Blank(sys *automata.System, mode Mode, properties []automata.Property) *Result {
	r := &Result{Model: sys.Model, Mode: mode, Parameters: sys.Settings(), Assumptions: slices.Clone(sys.Assumptions)}
	for _, p := range properties {
		r.Properties = append(r.Properties, &Finding{
			Name: p.Name, Verdict: Incomplete, Claim: p.Claim, Situation: p.Form == automata.Sometimes, Assumptions: p.Assumptions,
		})
	}
	return r
}

// Conclude gives a result the worst verdict of its properties.
func Conclude(r *Result, took time.Duration) {
	r.Seconds, r.Roamcheck = took.Round(time.Millisecond).Seconds(), version.String()
	for _, verdict := range []Verdict{Proved, Passed, Incomplete, Violated} {
		if slices.ContainsFunc(r.Properties, func(f *Finding) bool { return f.Verdict == verdict }) {
			r.Verdict = verdict
		}
	}
	if r.Verdict.Holds() && r.Transitions == 0 && r.Steps == 0 && (r.States > 0 || r.Runs > 0) {
		r.Notes = append(r.Notes, "nothing ever happens: give the nodes clients, or let a constructor send or set a timer")
	}
}

// Blame adds the finding that the user's code fails at the end of a run, and
// withdraws what held. It returns an error if the model cannot be checked at all.
func Blame(r *Result, sys *automata.System, run automata.Schedule, memo *automata.Memo, fault *automata.Fault) error {
	trace, ruling := engine.Record(sys, automata.WellBehaved, run, memo)
	if ruling.Fault != nil {
		fault = ruling.Fault
	}
	if fault.Refused {
		return fault
	}
	for _, f := range r.Properties {
		if f.Verdict.Holds() || f.Verdict == Incomplete && f.Reason == "" {
			f.Verdict, f.Reason = Incomplete, "the check ended at a fault in the code"
		}
	}
	trace.Violation, trace.Summary = true, fault.Text
	f := &Finding{Name: automata.WellBehaved, Verdict: Violated, Claim: "the code returns, is deterministic and shares nothing", Reason: fault.Text}
	Attach(f, trace)
	r.Properties = append(r.Properties, f)
	return nil
}

// Attach gives a finding its trace.
func Attach(f *Finding, t *traces.Trace) { f.Trace, f.Length = t, new(len(t.Steps)) }

// Reached attaches a run that ends at the worst value of a bound that holds.
func Reached(f *Finding, sys *automata.System, run automata.Schedule) {
	trace, ruling := engine.Record(sys, f.Name, run, nil)
	trace.Summary = fmt.Sprintf("the count reaches %d, its worst; the claim is %s", ruling.Measure, f.Claim)
	f.Worst = &ruling.Measure
	Attach(f, trace)
}

// Interruption says in a verdict's words why a context has ended.
func Interruption(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errors.New("the time limit came first")
	}
	return errors.New("it was interrupted")
}

// NeverHappened words the notes on faults that were allowed in vain.
func NeverHappened(kinds automata.Kinds) (notes []string) {
	for kind := range automata.NumKinds {
		if kinds.Has(kind) {
			notes = append(notes, fmt.Sprintf("%s steps are allowed but never happened", kind))
		}
	}
	return notes
}

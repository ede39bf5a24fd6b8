// Package replay takes a model through given steps: those of a trace, or of a script.
package replay

import (
	"fmt"

	"github.com/roamcheck/roamcheck/internal/engine/determinism"
	"github.com/roamcheck/roamcheck/internal/engine/memo"
	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
)

// An Outcome says how a replay ended.
type Outcome string

// The outcomes.
const (
	Reproduced Outcome = "reproduced" // the violation happened again
	Gone       Outcome = "gone"       // every step was taken and the property held
	Diverged   Outcome = "diverged"   // some step is no longer possible
)

// A Result is a trace as it ran on today's code.
type Result struct {
	Outcome Outcome
	// Reason is the violation, or why there was none.
	Reason string
	// Trace holds the steps that were taken.
	Trace *traces.Trace
	// Doubt, if set, says that the code depends on something that no trace records,
	// such as the real clock. Another replay may then end otherwise.
	Doubt string
}

// Trace runs a trace's events on a model. Each handler runs once, on the
// caller's goroutine, so a debugger can follow it; only a trace of a fault in the
// code itself runs them under the checks of a search. A fault met on the way
// counts as reproduced.
func Trace(t *traces.Trace, model spec.Model) (*Result, error) {
	if t.Program != nil {
		return programs(t, model)
	}
	sys, err := record.Compile(model, spec.Small, t.Parameters)
	if err != nil {
		return nil, err
	}
	var runner *memo.Runner
	if t.Property == semantics.WellBehaved {
		runner = memo.New(sys, nil)
		determinism.Examine(sys, nil).TestPredicates(sys)
	} else if err := checkProperty(sys, t); err != nil {
		return nil, err
	}
	p := planOf(sys, t, len(t.Steps))
	run := p.Schedule
	again, ruling := record.Run(sys, t.Property, run, runner)
	if runner != nil && ruling.Defect == nil && runner.Recheck() {
		again, ruling = record.Run(sys, t.Property, run, runner)
	}
	result := &Result{Outcome: Reproduced, Reason: ruling.Reason, Trace: again}
	switch {
	case ruling.Defect != nil && ruling.Defect.Refused:
		return nil, ruling.Defect
	case ruling.Defect != nil:
		again.Property = semantics.WellBehaved
		again.Claim = ""
		again.Violation = true
	case ruling.Misfit:
		again.Summary = p.misfit(sys, ruling.Steps) + p.firstDifference(t, again)
		result.Outcome = Diverged
		result.Reason = again.Summary
	case !ruling.Violated:
		summary := fmt.Sprintf("all %s ran and nothing was violated", plain.Count(len(t.Steps), "step"))
		if ruling.Reason != "" {
			summary += ": " + ruling.Reason
		}
		again.Summary = summary + p.firstDifference(t, again)
		result.Outcome = Gone
		result.Reason = again.Summary
	case len(again.Steps) == len(t.Steps) && p.firstDifference(t, again) == "":
		for i := range again.Steps { // to find the causes afresh would run the handlers again
			again.Steps[i].Aside = t.Steps[i].Aside
		}
	}
	if ruling.Defect == nil {
		result.Doubt = doubt(sys, t.Property, run)
	}
	return result, nil
}

// checkProperty refuses a trace whose replay could only say, wrongly, that its violation is gone.
func checkProperty(sys *semantics.System, t *traces.Trace) error {
	if t.Property == "" {
		return nil
	}
	named, err := sys.Named(t.Property)
	if err != nil {
		return err
	}
	if t.Violation && t.Loop == nil && len(named) > 0 && named[0].Form.Liveness() {
		return fmt.Errorf(`damaged trace: only an endless run can violate %s, and "loop" is missing`, t.Property)
	}
	return nil
}

// doubt says what the code of a run depends on that no trace records, or returns "".
func doubt(sys *semantics.System, property string, run semantics.Schedule) string {
	code := determinism.Examine(sys, nil)
	if len(code.Doubts()) == 0 {
		return ""
	}
	runner := memo.New(sys, nil)
	record.Run(sys, property, run, runner)
	if doubts := code.Narrowed(nil, runner.Actors()).Doubts(); len(doubts) > 0 {
		return determinism.Explain(doubts)
	}
	return ""
}

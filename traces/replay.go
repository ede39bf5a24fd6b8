package traces

import (
	"fmt"
	"strings"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/spec"
)

// An Outcome says how a replay ended.
type Outcome string

// The outcomes.
const (
	Reproduced Outcome = "reproduced" // the violation happened again
	Gone       Outcome = "gone"       // every step was taken and the property held
	Diverged   Outcome = "diverged"   // some step is no longer possible
)

// A Replay is a trace as it ran on today's code.
type Replay struct {
	Outcome Outcome
	// Reason is the violation, or why there was none.
	Reason string
	// Trace holds the steps that were taken.
	Trace *Trace
}

// Replay runs the trace's events on a model. Each handler runs once, on the
// caller's goroutine, so a debugger can follow it; only a trace of a fault in the
// code itself runs them under the checks of a search. A fault met on the way
// counts as reproduced.
func (t *Trace) Replay(model spec.Model) (*Replay, error) {
	sys, err := model.Compile(spec.Small, t.Parameters)
	if err != nil {
		return nil, err
	}
	var memo *automata.Memo
	if t.Property == automata.WellBehaved {
		memo = automata.NewMemo(sys)
	} else if _, err := sys.Named(t.Property); err != nil && t.Property != "" {
		return nil, err
	}
	run := t.schedule()
	again, ruling := Record(sys, t.Property, run, memo)
	if memo != nil && ruling.Fault == nil && memo.Recheck() {
		again, ruling = Record(sys, t.Property, run, memo)
	}
	switch {
	case ruling.Fault != nil && ruling.Fault.Refused:
		return nil, ruling.Fault
	case ruling.Fault != nil:
		again.Property, again.Violation = automata.WellBehaved, true
	case ruling.Misfit:
		again.Summary = misfit(sys, t.Property, run, ruling.Steps)
		return &Replay{Diverged, again.Summary, again}, nil
	case !ruling.Violated:
		again.Summary = strings.TrimSuffix(fmt.Sprintf("all %d steps ran and nothing was violated: %s", len(t.Steps), ruling.Reason), ": ")
		return &Replay{Gone, again.Summary, again}, nil
	}
	return &Replay{Reproduced, ruling.Reason, again}, nil
}

// misfit says why a step cannot be taken, by what its node can do instead.
func misfit(sys *automata.System, property string, run automata.Schedule, step int) string {
	wanted := run.Events[step]
	w := sys.WorldFor(property, nil)
	automata.Judge(w, property, automata.Schedule{Boot: run.Boot, Events: run.Events[:step], Loop: automata.NoLoop}, func() {})
	var possible []string
	for _, task := range w.Enabled() {
		if e := sys.Event(task, nil); e.Node == wanted.Node {
			possible = append(possible, fmt.Sprintf("%q", e.String()))
		}
	}
	instead := wanted.Node + " can do nothing"
	if len(possible) > 0 {
		instead = "the steps open to " + wanted.Node + " are " + strings.Join(possible, ", ")
	}
	return fmt.Sprintf("step %d, %q, no longer fits: there %s", step+1, wanted.String(), instead)
}

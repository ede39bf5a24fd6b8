package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec/step"
	"github.com/roamcheck/roamcheck/traces"
)

// stored is what a trace keeps in order to be replayed.
type stored struct {
	// Properties are those that were checked, which decide how long the run lasts.
	Properties []string  `json:"properties"`
	Plan       plan.Plan `json:"plan"`
	Digest     uint64    `json:"digest,string"`
}

// Trace tells the run. It is about the property that the run breaks, or else the given one.
func (r *Run) Trace(property string) *traces.Trace {
	t := record.Blank(r.System, property)
	t.Timed = true
	t.Nodes = slices.DeleteFunc(t.Nodes, func(n traces.Node) bool { return n.Role == "address" || n.Role == "clock" })
	t.Program, _ = json.Marshal(stored{r.Properties, r.Plan, r.Digest}) // it holds only plain values
	for _, l := range wire.Lines(r.record) {
		t.Steps = append(t.Steps, traces.Step{
			Event: step.Action{Kind: l.Kind, Node: l.Node, Peer: l.Peer, What: l.What}, Time: l.Time.Truncate(time.Microsecond),
			Effects: traces.Effects{Notes: []step.Note{{Kind: l.Note, Node: l.Node, Text: l.Text}}},
		})
	}
	if f := r.Failure; f != nil {
		t.Property = f.Property
		t.Violation = true
		t.Summary = f.Reason
		t.Subjects = f.Subjects
		if f.Subjects == nil && !f.Stall {
			t.Subjects = plain.Mentioned(f.Reason, names(t.Nodes))
		}
		t.History = f.History
	}
	// A history is judged when the run ends, but is settled by its last call or output.
	for t.History != nil && len(t.Steps) > 0 && !isCallOrOutput(t.Steps[len(t.Steps)-1].Notes[0]) {
		t.Steps = t.Steps[:len(t.Steps)-1]
	}
	if r.Failure != nil && r.Failure.Stall {
		t.Steps = withoutLongWait(t.Steps, r.Plan.Length)
	}
	return t
}

func names(nodes []traces.Node) (all []string) {
	for _, n := range nodes {
		all = append(all, n.Name)
	}
	return all
}

func isCallOrOutput(n step.Note) bool { return n.Kind == step.Called || n.Kind == step.Emitted }

// withoutLongWait keeps only the start and the end of the time after the faults. A system that is stuck repeats itself.
func withoutLongWait(steps []traces.Step, healed time.Duration) []traces.Step {
	const first, last = 40, 20
	i := slices.IndexFunc(steps, func(s traces.Step) bool { return s.Time >= healed && s.Event.Kind == step.Run })
	if i < 0 || len(steps)-i <= first+last {
		return steps
	}
	return slices.Delete(steps, i+first, len(steps)-last)
}

// Confirm replays a run that failed, and returns its trace. If the replay does
// not fail alike, the trace is no violation, and says where the two runs part.
func Confirm(ctx context.Context, failed *Run) (*traces.Trace, error) {
	again, err := failed.play(ctx, true)
	if err != nil {
		return nil, err
	}
	property := failed.Failure.Property
	if again.Breaks(property) {
		return again.Trace(property), nil
	}
	t := failed.Trace(property)
	t.Violation = false
	t.Summary = "a run failed and its replay did not, so the program reads something that no seed decides, such as a real file, an address or the use of memory" +
		firstDifference(t, again.Trace(property)) + "\nthe failure was: " + t.Summary
	return t, nil
}

func firstDifference(then, now *traces.Trace) string {
	tell := func(t *traces.Trace, i int) string {
		if i >= len(t.Steps) || len(t.Steps[i].Notes) == 0 {
			return "the end"
		}
		return fmt.Sprintf("%q at %v", t.Steps[i].Notes[0], t.Steps[i].Time)
	}
	for i := range then.Steps {
		if was, is := tell(then, i), tell(now, i); was != is {
			return fmt.Sprintf("; the run first differs at step %d, which was %s and is now %s", i+1, was, is)
		}
	}
	return ""
}

// otherSchedules is how often a trace's faults and calls are tried anew, if the code no longer runs as it did.
const otherSchedules = 20

// Replay runs a trace on today's code. The trace that it returns is a violation
// if the property breaks again, or if the code has a defect.
func Replay(ctx context.Context, sys *semantics.System, t *traces.Trace) (*traces.Trace, error) {
	var s stored
	if err := json.Unmarshal(t.Program, &s); err != nil {
		return nil, fmt.Errorf(`damaged trace: "program": %w`, err)
	}
	if err := s.Plan.Check(); err != nil {
		return nil, fmt.Errorf("damaged trace: %w", err)
	}
	if _, err := sys.Named(t.Property); err != nil && t.Property != semantics.WellBehaved {
		return nil, err
	}
	c := Case{sys, slices.DeleteFunc(s.Properties, func(name string) bool { return !slices.Contains(sys.PropertyNames(), name) }), s.Plan}
	run, err := c.play(ctx, true)
	if err != nil {
		return nil, err
	}
	if built.request != nil {
		if _, err := Cover(ctx, sys, run.Counters); err != nil {
			return nil, err
		}
	}
	again := run.Trace(t.Property)
	if again.Violation {
		return again, nil
	}
	again.Summary = "the run was made again and nothing was violated" + firstDifference(t, again)
	if !t.Violation || run.Digest == s.Digest {
		return again, nil
	}
	// A change to the code changes the schedule, which may be all that hides the bug.
	for range otherSchedules {
		c.Plan.Seed++
		run, err = c.play(ctx, true)
		if err != nil {
			return nil, err
		}
		if run.Failure != nil {
			return run.Trace(t.Property), nil
		}
	}
	again.Summary += fmt.Sprintf("; nor was anything under %d other schedules of the same faults and calls", otherSchedules)
	return again, nil
}

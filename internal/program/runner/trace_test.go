package runner

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec/step"
)

// recorded returns a run that has one line for each of the notes, a second apart.
func recorded(t *testing.T, failure *wire.Failure, notes ...step.NoteKind) *Run {
	t.Helper()
	record := []byte(wire.Began)
	for i, note := range notes {
		record = wire.Line{Time: time.Duration(i) * time.Second, Kind: step.Run, Node: "n0", Note: note, Text: fmt.Sprint("line\n", i)}.Append(record)
	}
	return &Run{Case: crowded(t, crash), Report: &wire.Report{Failure: failure}, record: record}
}

func TestTraceHoldsThePlanAndNamesTheNodes(t *testing.T) {
	run := recorded(t, &wire.Failure{Property: "p", Reason: "n1 and n3 disagree"}, step.Did, step.Logged)
	trace := run.Trace("other")
	if !trace.Violation || trace.Property != "p" || !slices.Equal(trace.Subjects, []string{"n1", "n3"}) {
		t.Errorf("the trace is %+v", trace)
	}
	if last := trace.Steps[1]; last.Time != time.Second || last.Notes[0].Text != "line\n1" {
		t.Errorf("the last step is %+v", last)
	}
	var s stored
	if err := json.Unmarshal(trace.Program, &s); err != nil || !reflect.DeepEqual(s.Plan, run.Plan) {
		t.Errorf("the stored plan is %+v: %v", s.Plan, err)
	}
}

func TestTraceOfAHistoryEndsAtItsLastCallOrOutput(t *testing.T) {
	trace := recorded(t, &wire.Failure{History: &step.History{}}, step.Called, step.Did, step.Emitted, step.Logged, step.Did).Trace("")
	if len(trace.Steps) != 3 {
		t.Errorf("it has %d steps", len(trace.Steps))
	}
}

func TestTraceOfAStallLeavesOutTheMiddleOfTheWait(t *testing.T) {
	steps := recorded(t, &wire.Failure{Stall: true}, slices.Repeat([]step.NoteKind{step.Logged}, 500)...).Trace("").Steps
	if len(steps) != 70 || steps[49].Time != 49*time.Second || steps[50].Time != 480*time.Second {
		t.Errorf("it has %d steps", len(steps))
	}
}

func TestFirstDifferenceIsNamed(t *testing.T) {
	then := recorded(t, nil, step.Did, step.Did).Trace("")
	if text := firstDifference(then, then); text != "" {
		t.Errorf("a trace differs from itself: %s", text)
	}
	text := firstDifference(then, recorded(t, nil, step.Did).Trace(""))
	if !strings.Contains(text, "at step 2") || !strings.HasSuffix(text, "is now the end") {
		t.Error(text)
	}
}

func TestReplayRefusesADamagedTrace(t *testing.T) {
	run := recorded(t, &wire.Failure{Property: "linearizable"})
	for _, c := range []struct{ text, with, want string }{
		{`"crash"`, `"flood"`, `"flood" is no kind of fault`},
		{`"length":`, `"length":-`, "out of range"},
		{`"seed":"1000"`, `"seed":[]`, `damaged trace: "program"`},
	} {
		trace := run.Trace("")
		trace.Program = []byte(strings.Replace(string(trace.Program), c.text, c.with, 1))
		if _, err := Replay(t.Context(), run.System, trace); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s for %s: %v", c.with, c.text, err)
		}
	}
}

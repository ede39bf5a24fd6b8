package traces

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A Style says how text for a terminal is dressed. Colour only repeats what the words say.
type Style bool

// The styles.
const (
	Plain    Style = false
	Coloured Style = true
)

// A story of more than longStory steps is abridged to its first faults and its last steps.
const (
	longStory   = 400
	firstFaults = 40
	lastSteps   = 80
)

// A teller writes lines in which users' text is harmless.
type teller struct {
	*bufio.Writer
	style Style
}

func (w teller) line(text string, look ...color.Attribute) {
	text = plain.Line(text)
	if w.style == Coloured && len(look) > 0 {
		c := color.New(look...)
		c.EnableColor()
		text = c.Sprint(text)
	}
	_, _ = w.WriteString(text + "\n") // Flush reports the error
}

// telling returns what a function tells.
func telling(style Style, tell func(teller)) string {
	var text strings.Builder
	w := teller{bufio.NewWriter(&text), style}
	tell(w)
	_ = w.Flush() // a Builder does not fail
	return text.String()
}

// Story tells the trace as numbered steps, with what changed at each. Of a trace of
// more than 400 steps it tells only the faults and the end.
func (t *Trace) Story() string { return t.StoryIn(Plain) }

// StoryIn is [Trace.Story] in a style.
func (t *Trace) StoryIn(style Style) string {
	return telling(style, func(w teller) { t.tell(w, len(t.Steps) > longStory) })
}

// WriteStory writes the story with every step, however many there are.
func (t *Trace) WriteStory(out io.Writer, style Style) error {
	w := teller{bufio.NewWriter(out), style}
	t.tell(w, false)
	return w.Flush()
}

func (t *Trace) tell(w teller, abridged bool) {
	w.line(t.Headline(), color.Bold)
	if t.Claim != "" {
		w.line("the claim: " + t.Claim)
	}
	if len(t.Parameters) > 0 {
		w.line("with " + strings.Join(plain.Settings(t.Parameters), " "))
	}
	w.line("")
	t.tellNotes(w, 0)
	t.tellSteps(w, abridged)
	w.line("")
	look := []color.Attribute{color.Bold}
	if t.Violation {
		look = append(look, color.FgRed)
	}
	for line := range strings.SplitSeq(t.Summary, "\n") {
		w.line(strings.ReplaceAll(line, "\t", "    "), look...)
	}
	for _, sentence := range t.Explanation() {
		w.line("  " + sentence)
	}
	if t.Loop != nil {
		for _, a := range t.Assumptions {
			w.line("  assuming: " + a)
		}
	}
}

func (t *Trace) tellSteps(w teller, abridged bool) {
	changes := newChangeTeller(t)
	changes.tell(&Step{Effects: t.Start.Effects})
	faults, skipped := 0, 0
	ofFault := false // the step is a fault, or says what one has done to a disk
	for i := 0; i < len(t.Steps); i++ {
		s := &t.Steps[i]
		lines := changes.tell(s)
		if s.isFault() {
			faults++
		}
		ofFault = s.isFault() || ofFault && s.goesOnFrom(&t.Steps[i-1])
		startsCycle := t.Loop != nil && *t.Loop == i
		if abridged && i < len(t.Steps)-lastSteps && !startsCycle && (!ofFault || faults > firstFaults) {
			skipped++
			continue
		}
		if skipped > 0 {
			w.line(fmt.Sprintf("       … %s …", plain.Count(skipped, "step")), color.Faint)
			skipped = 0
		}
		if startsCycle {
			w.line("       ---- from here the steps repeat for ever ----", color.FgMagenta, color.Bold)
		}
		if t.onlyTimePasses(i) {
			first := i
			for t.onlyTimePasses(i+1) && (t.Loop == nil || *t.Loop != i+1) {
				i++
				changes.tell(&t.Steps[i])
			}
			t.tellWait(w, first+1, i+1)
			continue
		}
		t.tellNotes(w, i+1)
		for _, line := range lines {
			w.line("         "+line, color.Faint)
		}
	}
	if abridged {
		w.line("       (the command show tells every step)", color.Faint)
	}
}

// isFault reports whether the step is a fault or a move.
func (s *Step) isFault() bool {
	return (semantics.Disturbances | semantics.KindsOf(step.Skew, step.DiskFail)).Has(s.Event.Kind)
}

// goesOnFrom reports whether the step is of a program, and comes at the same node and time as another.
func (s *Step) goesOnFrom(before *Step) bool {
	return s.Event.Kind == step.Run && s.Event.Node == before.Event.Node && s.Time == before.Time
}

// onlyTimePasses reports whether the step at an index is a tick in which nothing else happens.
func (t *Trace) onlyTimePasses(i int) bool {
	return t.Timed && i < len(t.Steps) && t.Steps[i].Event.Kind == step.Tick && len(t.Steps[i].Notes) <= 1
}

// timeAfter returns the time after a step, by its number.
func (t *Trace) timeAfter(number int) time.Duration {
	if number <= 0 {
		return 0
	}
	return t.Steps[number-1].Time
}

// tellWait tells a row of ticks as one line.
func (t *Trace) tellWait(w teller, first, last int) {
	label := fmt.Sprintf("%d.", first)
	if last > first {
		label = fmt.Sprintf("%d-%d.", first, last)
	}
	w.line(fmt.Sprintf("%6s time passes, from %v to %v", label, t.timeAfter(first-1), t.timeAfter(last)))
}

func (t *Trace) tellNotes(w teller, number int) {
	label := "start:"
	var before, after string // like the label, they go on the step's first line only
	fault := false
	if number > 0 {
		s := &t.Steps[number-1]
		label = fmt.Sprintf("%d.", number)
		fault = s.isFault()
		if s.Time != t.timeAfter(number-1) {
			before = fmt.Sprintf("[%v] ", s.Time)
		}
		if s.Aside {
			after = " (not a cause)"
		}
	}
	for _, n := range t.notes(number) {
		var look []color.Attribute
		switch {
		case n.Kind == step.Relayed:
			continue // it is told when it arrives
		case n.Kind == step.Lost, n.Kind == step.Did && fault:
			look = []color.Attribute{color.FgYellow}
		case n.Kind == step.Called, n.Kind == step.Emitted:
			look = []color.Attribute{color.FgCyan}
		}
		w.line(fmt.Sprintf("%6s %s%s%s", label, before, n, after), look...)
		label, before, after = "", "", ""
	}
}

package traces

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/internal/plain"
	"github.com/roamcheck/roamcheck/spec"
)

// Story tells the trace as numbered steps, with what changed at each.
func (t *Trace) Story() string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(plain.Line(fmt.Sprintf(format, args...)) + "\n") }
	line("%s", t.Headline())
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(t.Parameters)) {
		settings = append(settings, name+"="+t.Parameters[name])
	}
	if len(settings) > 0 {
		line("with %s", strings.Join(settings, " "))
	}
	line("")
	tell := func(label string, sentences []string) {
		for _, s := range sentences {
			line("%6s %s", label, s)
			label = ""
		}
	}
	tell("start:", sentences(t.Start.Notes))
	for i, step := range t.Steps {
		if t.Loop != nil && *t.Loop == i {
			line("       ---- from here the steps repeat for ever ----")
		}
		told := sentences(step.Notes)
		if len(told) == 0 {
			told = []string{step.Event.String()}
		}
		tell(fmt.Sprintf("%d.", i+1), told)
		for _, c := range step.Changes {
			if !strings.HasPrefix(c.Field, "(from ") { // the notes tell what is sent and received
				line("         %s %s: %s → %s", c.Node, c.Field, cmp.Or(c.From, "-"), cmp.Or(c.To, "-"))
			}
		}
	}
	line("")
	line("%s", t.Summary)
	if t.Loop != nil {
		for _, a := range t.Assumptions {
			line("  assuming: %s", a)
		}
	}
	return b.String()
}

// Headline names the model and what the trace does to the property.
func (t *Trace) Headline() string {
	switch {
	case t.Violation:
		return fmt.Sprintf("%s violates %s in %s", t.Model, t.Property, plain.Count(len(t.Steps), "step"))
	case t.Property != "":
		return fmt.Sprintf("%s: a run of %s about %s", t.Model, plain.Count(len(t.Steps), "step"), t.Property)
	}
	return fmt.Sprintf("%s: a run of %s", t.Model, plain.Count(len(t.Steps), "step"))
}

func sentences(notes []spec.Note) (told []string) {
	for _, n := range notes {
		told = append(told, sentence(n))
	}
	return told
}

func sentence(n spec.Note) string {
	switch n.Kind {
	case spec.Sent:
		return fmt.Sprintf("%s sends %s to %s", n.Node, n.Text, n.Peer)
	case spec.Received:
		return fmt.Sprintf("%s receives %s from %s", n.Node, n.Text, n.Peer)
	case spec.Lost:
		return fmt.Sprintf("%s from %s never reaches %s", n.Text, n.Peer, n.Node)
	case spec.Called:
		return fmt.Sprintf("%s's client calls %s", n.Node, n.Text)
	case spec.Emitted:
		return fmt.Sprintf("%s reports %s", n.Node, n.Text)
	}
	return n.Node + " " + n.Text
}

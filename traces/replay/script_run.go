package replay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/internal/plumbing/suggest"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/spec/step"
	"github.com/roamcheck/roamcheck/traces"
)

// ErrUnexpected is in the error of a script whose step did not print an expected line.
var ErrUnexpected = errors.New("unexpected output")

// One settle may make so many deliveries, and leave so many more messages in flight than it found.
const (
	longestSettling = 100_000
	mostGrowth      = 5_000
)

// Run plays the script on a model, and returns its trace. That is a violation if
// the run breaks a property that a finite run can break, and then ends there. With
// [ErrUnexpected] comes the trace so far. Any other error means a bad script.
func (s *Script) Run(model spec.Model) (*traces.Trace, error) {
	sys, err := record.Compile(model, spec.Small, s.Settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	p := player{world: sys.WorldFor(""), run: semantics.Schedule{Loop: semantics.NoLoop}}
	p.world.Step.Narrating = true
	for _, c := range s.commands {
		p.printed = nil
		if err := p.play(c); err != nil {
			return nil, s.errorAt(c.line, err)
		}
		if p.defect != nil {
			break
		}
		if s.Shown != nil && strings.HasPrefix(c.text, "show ") {
			_, _ = fmt.Fprintf(s.Shown, "line %d: %s\n\t%s\n", c.number, c.text, strings.Join(p.printed, "\n\t"))
		}
		if missing, found := c.missing(p.printed); found {
			err = s.errorAt(missing, fmt.Errorf("%w: expected\n\t%s\nbut %q printed\n\t%s",
				ErrUnexpected, missing.text, c.text, strings.Join(p.printed, "\n\t")))
			break
		}
	}
	trace, refusal := record.Judged(sys, p.run)
	if refusal != nil {
		return nil, refusal
	}
	return trace, err
}

// missing returns the first expected line that is not among those printed, in its order.
func (c command) missing(printed []string) (line, bool) {
	for _, want := range c.expected {
		i := slices.IndexFunc(printed, want.is)
		if i < 0 {
			return want, true
		}
		printed = printed[i+1:]
	}
	return line{}, false
}

// A player takes a world through a script.
type player struct {
	world   *semantics.World
	run     semantics.Schedule
	printed []string          // by the current command
	defect  *semantics.Defect // in the model's code, which ends the run
}

func (p *player) play(c command) (err error) {
	made := 0
	choose := func(n int) (choice int) {
		made++
		if made <= len(c.choices) {
			choice = c.choices[made-1]
		}
		if choice >= n {
			err = fmt.Errorf("choice %d is out of range: it takes 0 to %d", choice, n-1)
			return 0
		}
		return choice
	}
	var refusal error
	defect := semantics.Catch(func() { refusal = p.obey(c.line, choose) })
	if defect != nil {
		p.defect = defect
	}
	if refusal == nil && p.defect == nil && made < len(c.choices) {
		return fmt.Errorf("%q makes %d choice(s), not %d", c.text, made, len(c.choices))
	}
	return errors.Join(refusal, err)
}

func (p *player) obey(l line, choose func(int) int) error {
	switch verb, rest, _ := strings.Cut(l.text, " "); verb {
	case "start":
		p.defect = p.world.Boot(choose)
		p.run.Boot = slices.Clone(p.world.Choices)
		p.printed = sentences(p.world.Step.Notes)
		return nil
	case "show":
		return p.show(rest)
	case "settle":
		return p.settle(rest, choose)
	}
	return p.step(l, choose)
}

func (p *player) do(t semantics.Task, choose func(int) int) {
	p.defect = p.world.Do(t, choose)
	p.run.Actions = append(p.run.Actions, p.world.System.Action(t, p.world.Choices))
	p.printed = append(p.printed, sentences(p.world.Step.Notes)...)
}

func (p *player) step(l line, choose func(int) int) error {
	tasks := p.world.Enabled()
	var possible, keyed []string // a key in brackets tells apart two values that print alike
	for _, t := range tasks {
		action := p.world.System.Action(t, nil)
		name := tidy(plain.Line(action.String()))
		possible = append(possible, name)
		keyed = append(keyed, name+" ["+action.Key+"]")
	}
	for _, wanted := range []string{l.whole, l.text} {
		if i := max(slices.Index(possible, wanted), slices.Index(keyed, wanted)); i >= 0 {
			p.do(tasks[i], choose)
			return nil
		}
	}
	return fmt.Errorf("that cannot happen now: %w", suggest.Unknown("step", l.text, possible))
}

// settle delivers messages whose text has the prefix, until none can be delivered.
func (p *player) settle(prefix string, choose func(int) int) error {
	growth := 0
	for delivered := range longestSettling {
		tasks := p.world.Enabled()
		i := slices.IndexFunc(tasks, func(t semantics.Task) bool {
			return t.Kind == step.Deliver && (prefix == "" || strings.HasPrefix(p.message(t), prefix))
		})
		switch {
		case p.defect != nil || i < 0 && delivered > 0:
			return nil
		case i < 0:
			return p.nothingToSettle(prefix, tasks)
		case growth > mostGrowth:
			return fmt.Errorf("messages pile up: after %d deliveries, over %d more are in flight than before", delivered, mostGrowth)
		}
		p.do(tasks[i], choose)
		growth--
		for _, note := range p.world.Step.Notes {
			if note.Kind == step.Sent {
				growth++
			}
		}
	}
	return fmt.Errorf("messages are still in flight after %d deliveries", longestSettling)
}

func (p *player) message(t semantics.Task) string { return tidy(t.Value.Text(p.world.System)) }

func (p *player) nothingToSettle(prefix string, tasks []semantics.Task) error {
	var ready []string
	for _, t := range tasks {
		if t.Kind == step.Deliver {
			ready = append(ready, p.message(t))
		}
	}
	if ready == nil {
		return errors.New("this does nothing, since no message can be delivered now")
	}
	return fmt.Errorf("this does nothing, since settle takes the start of a message's text: %w", suggest.Unknown("message", prefix, ready))
}

func (p *player) show(node string) error {
	var names []string
	for i, m := range p.world.System.Members {
		names = append(names, m.Name)
		if m.Name == node {
			for _, f := range p.world.Automata[i].Show() {
				p.printed = append(p.printed, f.Name+" = "+f.Text)
			}
			return nil
		}
	}
	return suggest.Unknown("node", node, names)
}

func sentences(notes []spec.Note) (told []string) {
	for _, n := range notes {
		told = append(told, n.String())
	}
	return told
}

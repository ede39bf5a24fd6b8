package traces

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/internal/plumbing/valuetree"
	"github.com/roamcheck/roamcheck/internal/plumbing/version"
	"github.com/roamcheck/roamcheck/spec/step"
)

// Format 1 held only text. The files named format1 convert it, and are the only
// code that reads structure out of text.

// trace1 is a trace of format 1. Its own fields hide those that format 2 has changed.
type trace1 struct {
	Trace
	Start step1   `json:"start"`
	Steps []step1 `json:"steps"`
}

type step1 struct {
	Event   step.Action `json:"event"`
	Choices []int       `json:"choices"` // of the start
	Notes   []step.Note `json:"notes"`
	Changes []change1   `json:"changes"`
}

// A change1 gives the text of a field, which is "" if it is absent. Names in
// brackets, such as "(at)", or "(from S0)" for a link, are not the node's own fields.
type change1 struct {
	Node  string `json:"node"`
	Field string `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
}

func decodeFormat1(data []byte) (*Trace, error) {
	var old trace1
	if err := json.Unmarshal(data, &old); err != nil {
		return nil, located(data, err)
	}
	t := &old.Trace
	t.Version = version.TraceVersion
	c := converter{fields: map[string]map[string]*step.Value{}, state: trees{}, known: nodeSet{}, pairing: newPairing(t.Nodes)}
	for _, n := range t.Nodes {
		c.known[n.Name] = true
	}
	t.Start = Start{Choices: old.Start.Choices, Effects: c.convert(old.Start)}
	if old.Steps != nil {
		t.Steps = make([]Step, len(old.Steps))
	}
	for i, s := range old.Steps {
		for _, change := range s.Changes {
			if err := c.known.check(change.Node); err != nil {
				return nil, fmt.Errorf("damaged trace: step %d: %w", i+1, err)
			}
		}
		t.Steps[i] = Step{Event: s.Event, Effects: c.convert(s)}
	}
	if err := t.validate(); err != nil {
		return nil, err
	}
	t.countTicks()
	t.findOperations()
	t.findIdleTimers(c.state)
	if t.Violation {
		t.Subjects = plain.Mentioned(t.Summary, slices.Sorted(maps.Keys(c.known)))
	}
	return t, nil
}

// A converter follows a trace of format 1 step by step.
type converter struct {
	fields  map[string]map[string]*step.Value // by node and name
	state   trees
	known   nodeSet
	pairing *pairing
}

func (c *converter) parse(text string) *step.Value {
	return valuetree.Parse(text, func(name string) bool { return c.known[name] })
}

func (c *converter) convert(s step1) Effects {
	effects := Effects{Notes: c.pairing.identify(s)}
	for i, n := range effects.Notes {
		if departs(n) || len(n.With) > 0 || n.Kind == step.Called || n.Kind == step.Emitted {
			effects.Notes[i].Data = c.parse(n.Text)
		}
	}
	var changed []string
	for _, change := range s.Changes {
		if _, isLink := sender(change.Field); isLink {
			continue
		}
		if c.fields[change.Node] == nil {
			c.fields[change.Node] = map[string]*step.Value{}
			c.state[change.Node] = &step.Value{Kind: step.StructValue}
		}
		if change.To == "" {
			delete(c.fields[change.Node], change.Field)
		} else {
			v := c.parse(change.To)
			v.Boxed = v.Kind == step.StructValue // any other struct was split into its fields
			c.fields[change.Node][change.Field] = v
		}
		changed = append(changed, change.Node)
	}
	for _, node := range slices.Compact(changed) {
		now := nest(c.fields[node])
		for _, e := range valuetree.Diff(c.state[node], now) {
			effects.Changes = append(effects.Changes, Change{node, e.Path, e.To, e.Label})
		}
		c.state[node] = now
	}
	return effects
}

var claim1 = regexp.MustCompile(`^(waiting|holding)\b`)

// nest makes a node's state from fields with names such as "cell.listed" and "(disk)".
func nest(fields map[string]*step.Value) *step.Value {
	state := &step.Value{Kind: step.StructValue}
	own := &step.Value{Kind: step.StructValue}
	made := map[string]*step.Value{"": own}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if part, bracketed := strings.CutPrefix(name, "("); bracketed {
			state.Items = append(state.Items, step.Item{Key: strings.TrimSuffix(part, ")"), Value: fields[name]})
			continue
		}
		parent := own
		path := ""
		keys := strings.Split(name, ".")
		for _, key := range keys[:len(keys)-1] {
			path += key + "."
			if made[path] == nil {
				made[path] = &step.Value{Kind: step.StructValue}
				parent.Items = append(parent.Items, step.Item{Key: key, Value: made[path]})
			}
			parent = made[path]
		}
		parent.Items = append(parent.Items, step.Item{Key: keys[len(keys)-1], Value: fields[name]})
	}
	if claim := claim1.FindString(fields["(client)"].String()); claim != "" {
		state.Items = append(state.Items, step.Item{Key: valuetree.Claim, Value: &step.Value{Kind: step.StringValue, Text: claim}})
	}
	if len(own.Items) > 0 {
		state.Items = slices.Insert(state.Items, 0, step.Item{Key: valuetree.Own, Value: own})
	}
	return state
}

var tick1 = regexp.MustCompile(`^time passes in ticks of (\S+),`)

// countTicks gives each step its time. Only an assumption says how long a tick is.
func (t *Trace) countTicks() {
	var tick, now time.Duration
	for _, assumption := range t.Assumptions {
		if groups := tick1.FindStringSubmatch(assumption); groups != nil {
			tick, _ = time.ParseDuration(groups[1]) // if it is no duration, the trace has no time
		}
	}
	t.Timed = tick > 0
	for i := range t.Steps {
		if t.Steps[i].Event.Kind == step.Tick {
			now += tick
		}
		t.Steps[i].Time = now
	}
}

var due1 = regexp.MustCompile(` in \d+ to \d+ ticks$`)

// findIdleTimers lists the timers that are set at the end of a cycle and do not fire in it.
func (t *Trace) findIdleTimers(last trees) {
	if t.Loop == nil || !t.Violation {
		return
	}
	fired := map[[2]string]bool{}
	for _, s := range t.Steps[*t.Loop:] {
		fired[[2]string{s.Event.Node, s.Event.What}] = true
	}
	for _, n := range t.Nodes {
		for _, shown := range valuetree.Split(last[n.Name].Get("timers").String(), ", ") {
			if timer := due1.ReplaceAllString(shown, ""); !fired[[2]string{n.Name, timer}] {
				t.Pending = append(t.Pending, step.Pending{
					Action: step.Action{Kind: step.Timer, Node: n.Name, What: timer},
					Why:    "the cycle restarts or cancels it, or an assumption lets it wait; a replay says which",
				})
			}
		}
	}
}

// findOperations gives a history's operations their steps, if they are calls and
// replies. Calls with no reply between them share an odd stamp, and replies an even one.
func (t *Trace) findOperations() {
	if t.History == nil {
		return
	}
	type stamped struct {
		node  string
		stamp int64
	}
	steps := map[stamped]int{}
	var stamp int64
	for i, s := range t.Steps {
		for _, n := range s.Notes {
			switch {
			case n.Kind == step.Called:
				stamp |= 1
			case n.Kind == step.Emitted && strings.HasPrefix(n.Text, "Reply"):
				stamp += stamp & 1
			default:
				continue
			}
			steps[stamped{n.Node, stamp}] = i + 1
		}
	}
	for _, p := range t.History.Partitions {
		placed := slices.Clone(p.Operations)
		for i, op := range placed {
			placed[i].CallStep = steps[stamped{op.Node, op.Call}]
			if !op.Open {
				placed[i].ReturnStep = steps[stamped{op.Node, op.Return}]
			}
		}
		// If one is not found, the model has operations of its own, and the others may be wrong.
		if !slices.ContainsFunc(placed, func(op Operation) bool { return op.CallStep == 0 || op.ReturnStep == 0 && !op.Open }) {
			copy(p.Operations, placed)
		}
	}
}

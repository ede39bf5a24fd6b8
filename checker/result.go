package checker

import (
	"errors"
	"fmt"
	"hash/fnv"
	"path/filepath"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/files"
	"github.com/roamcheck/roamcheck/internal/plain"
	"github.com/roamcheck/roamcheck/internal/version"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
)

// A Verdict is what became of a property, or of a whole model.
type Verdict string

// The verdicts.
const (
	Proved     Verdict = "proved"     // every state within the parameters was searched
	Passed     Verdict = "passed"     // random runs found nothing
	Violated   Verdict = "violated"   // there is a trace
	Incomplete Verdict = "incomplete" // a limit came first, or a required situation was never met
)

// Holds reports whether the verdict is proved or passed.
func (v Verdict) Holds() bool { return v == Proved || v == Passed }

// A Mode names an engine.
type Mode string

// The modes.
const (
	ModeCheck  Mode = "check"
	ModeFuzz   Mode = "fuzz"
	ModeReplay Mode = "replay"
)

// WellBehaved is the property that is violated by a panic, a handler that
// never returns, nondeterminism, and other faults in the code itself.
const WellBehaved = automata.WellBehaved

// TooHard is the reason given when a history could not be judged.
const TooHard = "some history was too hard to judge; try fewer clients or requests"

// A Result is what one engine found out about one model.
type Result struct {
	Model      string        `json:"model"`
	Mode       Mode          `json:"mode"`
	Verdict    Verdict       `json:"verdict"`
	Parameters spec.Settings `json:"parameters"`
	Seconds    float64       `json:"seconds"`
	// Roamcheck is the version that found it.
	Roamcheck string `json:"roamcheck"`

	States      int64 `json:"states"`
	Transitions int64 `json:"transitions"`

	Seed    uint64           `json:"seed,omitempty"`
	Shard   string           `json:"shard,omitempty"`
	Planned int              `json:"planned,omitempty"` // runs, in all shards
	Runs    int64            `json:"runs"`
	Steps   int64            `json:"steps"`
	Events  map[string]int64 `json:"events,omitempty"` // steps by kind

	Properties []*Finding `json:"properties"`
	// Assumptions narrow every verdict.
	Assumptions []string `json:"assumptions,omitempty"`
	// Omitted lists the fields that were left out of the state.
	Omitted []string `json:"omitted,omitempty"`
	// Notes point at likely mistakes in the model, and say why a search did not end.
	Notes []string `json:"notes,omitempty"`
}

// A Finding is the verdict on one property.
type Finding struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	Claim   string  `json:"claim"`
	// Situation says that the property names something that must be reached.
	Situation bool `json:"situation,omitempty"`
	// Reason says what went wrong, or why the verdict is incomplete.
	Reason      string   `json:"reason,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
	// States is the size of the search that covered this property.
	States int64 `json:"states,omitempty"`
	// Reduction says how symmetry was used in that search, or why it was not.
	Reduction string `json:"reduction,omitempty"`
	// Worst is the highest value that a bounded quantity reached.
	Worst *int `json:"worst,omitempty"`

	// Trace shows the violation, the suspected one, or the worst value.
	Trace  *traces.Trace `json:"-"`
	Length *int          `json:"length,omitempty"`
	// Path is where [Result.Save] put the trace.
	Path string `json:"trace,omitempty"`
}

// NewResult starts an engine's result, with the named properties or all, still incomplete.
func NewResult(sys *automata.System, mode Mode, names []string) (*Result, []automata.Property, error) {
	properties, err := sys.Named(names...)
	if err == nil && len(properties) == 0 {
		err = errors.New("it has no property to check")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", sys.Model, err)
	}
	r := &Result{Model: sys.Model, Mode: mode, Parameters: sys.Settings(), Assumptions: slices.Clone(sys.Assumptions)}
	for _, p := range properties {
		r.Properties = append(r.Properties, &Finding{
			Name: p.Name, Verdict: Incomplete, Claim: p.Claim, Situation: p.Form == automata.Sometimes, Assumptions: p.Assumptions,
		})
	}
	return r, properties, nil
}

// Finding returns the finding on a property, or nil.
func (r *Result) Finding(property string) *Finding {
	if i := slices.IndexFunc(r.Properties, func(f *Finding) bool { return f.Name == property }); i >= 0 {
		return r.Properties[i]
	}
	return nil
}

// Conclude gives the result the worst verdict of its properties.
func (r *Result) Conclude(took time.Duration) {
	r.Seconds, r.Roamcheck = took.Round(time.Millisecond).Seconds(), version.String()
	for _, verdict := range []Verdict{Proved, Passed, Incomplete, Violated} {
		if slices.ContainsFunc(r.Properties, func(f *Finding) bool { return f.Verdict == verdict }) {
			r.Verdict = verdict
		}
	}
}

// Blame adds the finding that the user's code fails at the end of a run, and
// withdraws what held. It returns an error if the model cannot be checked at all.
func (r *Result) Blame(sys *automata.System, run automata.Schedule, memo *automata.Memo, fault *automata.Fault) error {
	trace, ruling := traces.Record(sys, WellBehaved, run, memo)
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
	f := &Finding{Name: WellBehaved, Verdict: Violated, Claim: "the code returns, is deterministic and shares nothing", Reason: fault.Text}
	f.Attach(trace)
	r.Properties = append(r.Properties, f)
	return nil
}

// Attach gives the finding its trace.
func (f *Finding) Attach(t *traces.Trace) { f.Trace, f.Length = t, new(len(t.Steps)) }

// Reached attaches a run that ends at the worst value of a bound that holds.
func (f *Finding) Reached(sys *automata.System, run automata.Schedule) {
	trace, ruling := traces.Record(sys, f.Name, run, nil)
	trace.Summary = fmt.Sprintf("the count reaches %d, its worst; the claim is %s", ruling.Measure, f.Claim)
	f.Worst = &ruling.Measure
	f.Attach(trace)
}

// Save writes the traces to a folder and sets their paths. A file's name ends in
// a hash of its content, so one trace never replaces another.
func (r *Result) Save(dir string) error {
	for _, f := range r.Properties {
		if f.Trace == nil {
			continue
		}
		h := fnv.New32a()
		if err := files.EncodeJSON(h, f.Trace); err != nil {
			return err
		}
		name := fmt.Sprintf("%s.%s.%08x.json", plain.FileName(r.Model), plain.FileName(f.Name), h.Sum32())
		if err := f.Trace.Save(filepath.Join(dir, name)); err != nil {
			return err
		}
		f.Path = filepath.Join(dir, name)
	}
	return nil
}

// Settings lists the parameters as NAME=VALUE, in order.
func (r *Result) Settings() []string { return plain.Settings(r.Parameters) }

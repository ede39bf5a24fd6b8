// Package results defines what a search, random runs or a replay found out about
// a model, and decides whether that is what was expected.
package results

import (
	"fmt"
	"hash/fnv"
	"path/filepath"
	"slices"

	"github.com/roamcheck/roamcheck/internal/plumbing/files"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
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
	// Code says how much of the user's code the runs of programs reached.
	Code []Package `json:"code,omitempty"`

	Properties []*Finding `json:"properties"`
	// Unchecked names the model's other properties, if only some were asked for.
	Unchecked []string `json:"unchecked,omitempty"`
	// Faults lists the faults and moves that were allowed, and Links says how the links order messages.
	Faults []Allowance     `json:"faults,omitempty"`
	Links  spec.Discipline `json:"links,omitempty"`
	// FaultCaps names the parameters that limit several kinds of fault together.
	FaultCaps []string `json:"faultCaps,omitempty"`
	// Assumptions narrow every verdict.
	Assumptions []string `json:"assumptions,omitempty"`
	// Omitted lists the fields that were left out of the state.
	Omitted []string `json:"omitted,omitempty"`
	// Notes point at likely mistakes in the model, and say how a search was made or why it did not end.
	Notes []string `json:"notes,omitempty"`
	// Advice says what to do about a limit that cut the work short.
	Advice string `json:"advice,omitempty"`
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
	// Limit is the highest value that a bound allows, and Formula says how that depends
	// on the parameters. Worst is the highest value that some run reached.
	Limit   *int   `json:"limit,omitempty"`
	Formula string `json:"formula,omitempty"`
	Worst   *int   `json:"worst,omitempty"`

	// Trace shows the violation, the suspected one, or the worst value.
	Trace  *traces.Trace `json:"-"`
	Length *int          `json:"length,omitempty"`
	// Path is where [Result.Save] put the trace.
	Path string `json:"trace,omitempty"`
}

// Finding returns the finding on a property, or nil.
func (r *Result) Finding(property string) *Finding {
	if i := slices.IndexFunc(r.Properties, func(f *Finding) bool { return f.Name == property }); i >= 0 {
		return r.Properties[i]
	}
	return nil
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

// SameSize reports whether two results agree on every parameter that both have.
func (r *Result) SameSize(other *Result) bool {
	for name, value := range r.Parameters {
		if theirs, shared := other.Parameters[name]; shared && theirs != value {
			return false
		}
	}
	return true
}

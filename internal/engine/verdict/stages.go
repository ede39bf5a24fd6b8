package verdict

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/internal/plumbing/suggest"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/spec"
)

// A Stage is one call of an engine on a model.
type Stage struct {
	Model      spec.Model
	Mode       results.Mode
	Settings   spec.Settings
	Properties []string // all if empty
	// Extra says that the stage is one of the model's further searches.
	Extra bool

	sys *semantics.System
}

// Name tells the stage from the others of its mode in a campaign.
func (s Stage) Name() string {
	if !s.Extra {
		return s.Model.Name
	}
	return strings.Join(slices.Concat([]string{s.Model.Name}, plain.Settings(s.Settings), s.Properties), " ")
}

// NotRun returns the result of a stage that had no chance to run.
func (s Stage) NotRun(reason string) *results.Result {
	properties, _ := s.sys.Named(s.Properties...) // Stages has checked the names
	r := Blank(s.sys, s.Mode, properties)
	for _, f := range r.Properties {
		f.Reason = reason
	}
	Conclude(r, 0)
	return r
}

// Stages plans the verification of a model: the search at its small defaults, its
// further searches, and the random runs. If the user gives settings, they choose
// the size, and there are no further searches.
//
// A parameter or property may exist at only some of the sizes. It is left out at
// the others, as is a stage with no property left. One that no size has is an error.
func Stages(m spec.Model, settings spec.Settings, properties []string) ([]Stage, error) {
	search, lacked, err := stageAt(m, results.ModeCheck, settings)
	if err != nil {
		return nil, err
	}
	runs, alsoLacked, err := stageAt(m, results.ModeFuzz, settings)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(lacked)) {
		if alsoLacked[name] != nil {
			return nil, lacked[name]
		}
	}
	stages := leaveToRuns(search, runs)
	if len(settings) == 0 {
		for _, extra := range m.Searches {
			stage, err := extraStage(m, extra)
			if err != nil {
				return nil, fmt.Errorf("the search at %s: %w", strings.Join(plain.Settings(extra.Settings), " "), err)
			}
			stages = append(stages, stage)
		}
	}
	if runs.sys.Programs != nil { // they are never searched
		stages = nil
	}
	stages = append(stages, runs)
	if len(properties) == 0 && slices.ContainsFunc(stages, Stage.canRefute) {
		stages = slices.DeleteFunc(stages, func(s Stage) bool { return !s.canRefute() })
	}
	stages, err = narrow(stages, properties)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Name, err)
	}
	return stages, nil
}

// stageAt builds a model with those of the settings that it has in a mode. For each
// of the others it returns the error that the setting would cause.
func stageAt(m spec.Model, mode results.Mode, settings spec.Settings) (_ Stage, lacked map[string]error, _ error) {
	scale := spec.Small
	if mode == results.ModeFuzz {
		scale = spec.Large
	}
	settings = maps.Clone(settings)
	lacked = map[string]error{}
	for {
		sys, err := record.Compile(m, scale, settings)
		unknown, ok := errors.AsType[*suggest.UnknownError](err)
		if !ok || unknown.What != "parameter" || lacked[unknown.Name] != nil {
			return Stage{Model: m, Mode: mode, Settings: settings, sys: sys}, lacked, err
		}
		lacked[unknown.Name] = err
		delete(settings, unknown.Name)
	}
}

// leaveToRuns returns the search without the liveness properties that it cannot decide, as
// under a horizon of time, if the random runs check them. It returns nothing if that leaves none.
func leaveToRuns(search, runs Stage) []Stage {
	var decidable []string
	for _, p := range search.sys.Properties {
		if !p.Form.Liveness() || p.Endless == "" || !slices.Contains(runs.checked(), p.Name) {
			decidable = append(decidable, p.Name)
		}
	}
	switch len(decidable) {
	case len(search.sys.Properties):
	case 0:
		return nil
	default:
		search.Properties = decidable
	}
	return []Stage{search}
}

func extraStage(m spec.Model, search spec.Search) (Stage, error) {
	sys, err := record.Compile(m, spec.Small, search.Settings)
	if err != nil {
		return Stage{}, err
	}
	_, _, err = New(sys, results.ModeCheck, search.Only)
	return Stage{Model: m, Mode: results.ModeCheck, Settings: search.Settings, Properties: search.Only, Extra: true, sys: sys}, err
}

// narrow keeps of each stage the wanted properties, or all if none is named.
func narrow(stages []Stage, wanted []string) ([]Stage, error) {
	var kept []Stage
	var known []string
	for _, stage := range stages {
		offered := stage.checked()
		for _, name := range offered {
			if !slices.Contains(known, name) {
				known = append(known, name)
			}
		}
		if len(wanted) > 0 {
			offered = slices.DeleteFunc(slices.Clone(offered), func(name string) bool { return !slices.Contains(wanted, name) })
			stage.Properties = offered
		}
		if len(offered) > 0 {
			kept = append(kept, stage)
		}
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, suggest.Unknown("property", name, known)
		}
	}
	if len(kept) == 0 {
		return nil, errNoProperty
	}
	return kept, nil
}

// Verify runs a model's stages in turn until one finds a violation, and passes each
// result to tell. Run returns no result for a stage that is left to somebody else.
//
// A model that is known to be wrong need be refuted at only one of its sizes. So a
// search that misses the violation is told only if it is the last to look for it.
func Verify(stages []Stage, run func(Stage) (*results.Result, error), tell func(Stage, *results.Result)) error {
	for i, stage := range stages {
		r, err := run(stage)
		if err != nil {
			return err
		}
		if r == nil || stage.missed(r) && slices.ContainsFunc(stages[i+1:], Stage.seeksViolation) {
			continue
		}
		tell(stage, r)
		if r.Verdict == results.Violated {
			break
		}
	}
	return nil
}

// missed reports whether a result lacks the violation that is expected, and shows no defect in the code either.
func (s Stage) missed(r *results.Result) bool {
	if s.Model.Breaks == "" || slices.Contains(r.Unchecked, s.Model.Breaks) || r.Finding(semantics.WellBehaved) != nil {
		return false
	}
	return results.Decisive(s.Model.Breaks, r).Outcome != results.Refuted
}

// seeksViolation reports whether the stage is a further search for the property that its model should break.
func (s Stage) seeksViolation() bool {
	return s.Extra && s.canRefute()
}

// canRefute reports whether the stage checks the property that its model should break.
func (s Stage) canRefute() bool { return slices.Contains(s.checked(), s.Model.Breaks) }

// checked names the stage's properties.
func (s Stage) checked() []string {
	if len(s.Properties) == 0 {
		return s.sys.PropertyNames()
	}
	return s.Properties
}

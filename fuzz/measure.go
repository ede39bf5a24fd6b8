package fuzz

import "github.com/roamcheck/roamcheck/spec"

// An Effort is the work that came before a failure, the failing run included.
type Effort struct {
	// Broken names the property, or is empty if none failed.
	Broken string
	// Suspected names a leads-to property whose wait went on for long, in a run where no state repeated.
	Suspected   string
	Runs, Steps int
}

// Measure makes the runs that [Run] would, on this goroutine, up to the first step
// that breaks a property or until the steps are used up. It neither shrinks nor
// vets the code, so it says how hard a bug is to find, and is cheap for many models.
func Measure(model spec.Model, o Options, steps int) (Effort, error) {
	c, err := newCampaign(model, o)
	if err != nil {
		return Effort{}, err
	}
	r := newRun(c.sys, c.properties, &c.halt)
	r.hasty = true
	var e Effort
	for e.Runs < c.Runs && e.Steps < steps && e.Broken == "" {
		played := r.play(c.Seed, e.Runs)
		e.Runs, e.Steps = e.Runs+1, e.Steps+int(played.steps)
		switch {
		case len(played.failures) == 0 || e.Steps > steps:
		case played.failures[0].suspected:
			e.Suspected = played.failures[0].property
		default:
			e.Broken = played.failures[0].property
		}
	}
	return e, nil
}

// Package engine joins the public types to the automata that run them: it
// compiles a model into a system, and records a run of one as a trace.
package engine

import (
	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/spec"
)

// Compile builds the system that a model declares at the given settings.
func Compile(m spec.Model, scale automata.Scale, settings spec.Settings) (*automata.System, error) {
	return automata.Compile(m, scale, settings)
}

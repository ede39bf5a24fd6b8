// Package covered has the models that reach package counter.
package covered

import (
	"log"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/program/testdata/covered/counter"
	"github.com/roamcheck/roamcheck/spec"
)

// Models returns one that passes, and two whose runs die.
func Models() []spec.Model {
	return []spec.Model{model("hang", "", counter.Hang), model("panic", checker.WellBehaved, counter.Panic), model("fatal", checker.WellBehaved, counter.Fatal)}
}

func model(name, breaks string, end func()) spec.Model {
	return spec.Model{Name: name, Breaks: breaks, Build: func(s *spec.System) {
		program.Node(s, "a", func(*program.Process) {
			log.Print(counter.Race())
			end()
		})
		s.Allow(spec.NodeFail, 0, 1)
	}}
}

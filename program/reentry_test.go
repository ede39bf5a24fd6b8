//go:build linux

package program_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// reaching has a situation whose name holds a number, so a child that makes another model cannot run it.
func reaching(n int) spec.Model {
	return model(func(s *spec.System) {
		program.Node(s, "a", func(p *program.Process) { p.Emit(n) })
		s.SometimesAtNode(fmt.Sprint("emits ", n), func(node spec.Local) bool {
			last, _ := program.Last[int](node)
			return last == n
		})
	})
}

var table = map[string]int{"one": 1, "two": 2, "a/b": 3, "(": 4}

func TestEachCaseOfATableGetsItsOwnModel(t *testing.T) {
	t.Parallel()
	for name, n := range table {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for range 2 {
				r, err := fuzz.Run(t.Context(), reaching(n), fuzz.Options{Runs: 2})
				if err != nil || !r.Verdict.Holds() {
					t.Error(r, err)
				}
			}
		})
	}
}

func TestRangeOverMapWithoutSubtestsIsRefused(t *testing.T) {
	var last error
	for range table {
		_, last = fuzz.Run(t.Context(), reaching(1), fuzz.Options{Runs: 1})
	}
	if last == nil || !strings.Contains(last.Error(), "inside a range over a map") {
		t.Errorf("got %v", last)
	}
}

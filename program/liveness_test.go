//go:build linux

package program_test

import (
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// stepsDown has a leader that gives up its office for an instant, again and again, until some time has passed.
func stepsDown(every, until time.Duration) spec.Model {
	return model(func(s *spec.System) {
		program.Node(s, "a", func(p *program.Process) {
			p.Emit(spec.Elected{})
			for began := time.Now(); ; {
				for range every / (10 * time.Millisecond) { // a busy node is given no extra time
					time.Sleep(10 * time.Millisecond)
				}
				if time.Since(began) < until {
					p.Emit(spec.Deposed{})
					p.Emit(spec.Elected{})
				}
			}
		})
		s.Election().Stable()
	})
}

func TestGoalMustLast(t *testing.T) {
	t.Run("settles", func(t *testing.T) { passes(t, stepsDown(time.Second, 40*time.Second), 4) })
	t.Run("never settles", func(t *testing.T) { breaks(t, stepsDown(7*time.Second, time.Hour), "stable-leader") })
}

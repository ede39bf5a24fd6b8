//go:build linux && race

package program_test

import (
	"sync"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces/replay"
)

type noLock struct{}

func (noLock) Lock()   {}
func (noLock) Unlock() {}

// sharing has a goroutine write what the calls read. The two never run at the same virtual time.
func sharing(newLock func() sync.Locker) spec.Model {
	return model(func(s *spec.System) {
		server(func() { serveLines(func(line string) string { return line }) })(s)
		id := program.Node(s, "a", func(p *program.Process) {
			mu, ticks := newLock(), []int{0}
			go func() {
				time.Sleep(time.Millisecond)
				mu.Lock()
				defer mu.Unlock()
				ticks[0]++
			}()
			for range p.Calls() {
				_, _ = ask("anything")
				mu.Lock()
				p.Emit(ticks[0])
				p.Emit(ticks)
				mu.Unlock()
				p.Emit(spec.Reply{})
			}
		})
		s.Service([]spec.ID{id}, spec.RegisterModel(), func(fresh int) []spec.Event { return []spec.Event{spec.Write{Value: fresh}} })
		s.Allow(spec.NodeFail, 0, 2)
	})
}

func TestRaceIsViolation(t *testing.T) {
	racy := sharing(func() sync.Locker { return noLock{} })
	trace := breaks(t, racy, checker.WellBehaved, "a data race", "a read", "a write", "race_test.go")
	if again := must(replay.Trace(trace, racy)); again.Outcome != replay.Reproduced || again.Reason != trace.Summary {
		t.Errorf("the replay is %s: %s", again.Outcome, again.Reason)
	}
}

func TestRaceIsNotMadeUp(t *testing.T) {
	passes(t, sharing(func() sync.Locker { return new(sync.Mutex) }), 10, roamcheck.Only("progress"))
}

// The goroutines that drain a command's pipes use the simulated kernel before the run begins.
func TestRaceIsNotMadeUpOfTheSetUp(t *testing.T) { TestSetUpMayRunCommands(t) }

func TestRaceIsNotMadeUpOfWhatProcessesCopy(t *testing.T) { TestEachProcessHasItsOwnDefaults(t) }

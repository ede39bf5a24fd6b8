//go:build linux

package program_test

import (
	"fmt"
	"net"
	"strconv"
	"sync"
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

type raise struct{ to int }

// An update that is sent only once can be lost. A later one hides that, so the last must be the one that is lost.
func TestLostUpdateIsNotHiddenByLaterCalls(t *testing.T) {
	breaks(t, model(func(s *spec.System) {
		ids := program.Nodes(s, "n", 2, func(p *program.Process) {
			var mu sync.Mutex
			highest := 0
			learn := func(value int) {
				mu.Lock()
				defer mu.Unlock()
				highest = max(highest, value)
				p.Emit(spec.Holds{Value: highest})
			}
			learn(0)
			conn := must(net.ListenPacket("udp", ":53"))
			go func() {
				for buffer := make([]byte, 16); ; {
					n, _, err := conn.ReadFrom(buffer)
					check(err)
					learn(must(strconv.Atoi(string(buffer[:n]))))
				}
			}()
			peer := must(net.Dial("udp", fmt.Sprintf("n%d:53", 1-p.Self())))
			for call := range p.Calls() {
				learn(call.(raise).to)
				fmt.Fprint(peer, call.(raise).to)
			}
		})
		s.Replicas(ids, func(fresh int) []spec.Event { return []spec.Event{raise{fresh}} })
		s.Allow(spec.Drop, 0, 2)
	}), "convergence", "loses a packet")
}

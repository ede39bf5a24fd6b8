//go:build linux

package program_test

import (
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// sharedQueue has clients whose calls overlap. If it is racy, it looks at the front and removes it in two steps.
func sharedQueue(racy bool) spec.Model {
	return model(func(s *spec.System) {
		var mu sync.Mutex
		var values []int
		do := func(call spec.Event) (front any) {
			mu.Lock()
			defer mu.Unlock()
			if enqueue, ok := call.(spec.Enqueue); ok {
				values = append(values, enqueue.Value)
			} else if len(values) > 0 {
				front = values[0]
				if racy {
					mu.Unlock()
					mu.Lock()
				}
				values = values[min(1, len(values)):]
			}
			return front
		}
		s.Queue(program.Nodes(s, "c", 4, func(p *program.Process) {
			for call := range p.Calls() {
				time.Sleep(rand.N(time.Millisecond))
				front := do(call)
				time.Sleep(rand.N(time.Millisecond))
				if rand.N(50) == 0 {
					p.Emit(spec.Unknown{})
				} else {
					p.Emit(spec.Reply{Value: front})
				}
			}
		}))
	})
}

func TestHistoriesOfAQueueCanBeJudged(t *testing.T) { passes(t, sharedQueue(false), 25) }

package sched

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/roamcheck/roamcheck/internal/testkit/toy"
	"github.com/roamcheck/roamcheck/spec"
)

// gossip is a ring of nodes that tell their neighbour of each timeout, and may crash.
func gossip(nodes int, bad func(spec.State) bool) spec.Model {
	return toy.Model(func(s *spec.System) {
		s.Nodes("n", nodes, toy.New(func(ctx spec.Context, n *toy.Node, event spec.Event) {
			if event == "speak" {
				ctx.Send((ctx.Self()+1)%spec.ID(nodes), "news")
				ctx.SetTimer(0, event)
			} else {
				n.N++
			}
		}, "speak"))
		s.Allow(spec.NodeFail, 2, 2)
		toy.Never(s, bad)
	})
}

// stepsOf returns a function that names the steps of the run that some bytes describe.
func stepsOf(t *testing.T, nodes int) func([]byte) []string {
	s := schedulerOf(t, gossip(nodes, toy.Done))
	return func(data []byte) (steps []string) {
		if failures := s.PlayBytes(data).Failures; len(failures) > 0 {
			t.Fatalf("%x fails: %+v", data, failures[0])
		}
		for _, e := range s.Schedule(len(data)).Actions {
			steps = append(steps, e.String())
		}
		return steps
	}
}

func randomBytes(rng *rand.Rand, n int) (data []byte) {
	for range n {
		data = append(data, byte(rng.Uint32()))
	}
	return data
}

// shared is the length of the longest subsequence that two runs have in common.
func shared(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(row)
		for j, y := range b {
			row[j+1] = max(row[j], above[j+1])
			if x == y {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}

func TestSmallChangeOfBytesIsSmallChangeOfRun(t *testing.T) {
	steps, rng := stepsOf(t, 8), rand.New(rand.NewPCG(1, 1))
	var all, kept, byChance int
	for range 100 {
		data := randomBytes(rng, 100)
		run := steps(data)
		if !slices.Equal(run, steps(data)) {
			t.Fatalf("%x gives two runs", data)
		}
		all += len(run)
		byChance += shared(run, steps(randomBytes(rng, 100)))
		kept += shared(run, steps(slices.Delete(data, 5, 6)))
	}
	t.Logf("of %d steps, %d outlast the loss of an early byte, and %d are in an unrelated run", all, kept, byChance)
	if kept < all*85/100 || byChance > all/2 {
		t.Fail()
	}
}

func TestBytesReachMoreStepsThanOneByteCanName(t *testing.T) {
	const nodes = 40 // more than there are bytes for faults
	steps, crashes := stepsOf(t, nodes), map[string]bool{}
	for fault := byte(firstFault); fault < firstPrefix; fault++ {
		for prefixes := range 64 {
			crashes[steps([]byte{0, firstPrefix + byte(prefixes/8), firstPrefix + byte(prefixes%8), fault})[0]] = true
		}
	}
	if len(crashes) != 2*nodes { // each node can crash between two steps, and in its timer's handler
		t.Errorf("only %d of %d crashes can be reached", len(crashes), 2*nodes)
	}
}

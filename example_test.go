package roamcheck_test

import (
	"context"
	"fmt"
	"log"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces/replay"
)

// A generous node lets its client in without asking anyone.
type generous struct{}

func (*generous) Handle(ctx spec.Context, event spec.Event) {
	if event == (spec.Acquire{}) {
		ctx.Emit(spec.Granted{})
	}
}

var generousLock = spec.Model{Name: "generous", Build: func(s *spec.System) {
	nodes := s.Int("nodes", spec.Size{Check: 2, Fuzz: 10, Min: 1})
	s.Lock(s.Nodes("n", nodes, func(spec.Context) spec.Node { return &generous{} }))
}}

// In a test, roamcheck.Verify(t, generousLock) is all that it takes. Outside
// one, the engines can be called directly.
func Example() {
	result, err := checker.Check(context.Background(), generousLock, checker.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Properties {
		fmt.Println(f.Name, f.Verdict)
	}
	fmt.Println(result.Finding("mutual-exclusion").Reason)
	// Output:
	// mutual-exclusion violated
	// at-most-one-grant proved
	// starvation-freedom proved
	// n1 is granted the lock while n0 holds it
}

// A trace can be run again, on the same code or on changed code.
func Example_replay() {
	result, err := checker.Check(context.Background(), generousLock, checker.Options{})
	if err != nil {
		log.Fatal(err)
	}
	again, err := replay.Trace(result.Finding("mutual-exclusion").Trace, generousLock)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(again.Outcome, "in", len(again.Trace.Steps), "steps")
	// Output: reproduced in 2 steps
}

// A scenario takes the steps itself.
func Example_scenario() {
	run, err := generousLock.Start(spec.Settings{"nodes": "1"})
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		if err := run.Do(run.Enabled()[0]); err != nil {
			log.Fatal(err)
		}
		fmt.Println("holding:", run.State().Node(0).Holding())
	}
	// Output:
	// holding: true
	// holding: false
}

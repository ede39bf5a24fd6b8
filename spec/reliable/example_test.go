package reliable_test

import (
	"context"
	"fmt"
	"log"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/spec/reliable"
)

type (
	pay struct {
		to     spec.ID
		amount int
	}
	credit struct{ amount int }
	bank   struct{ disk *account }
)

type account struct {
	balance  int
	channels reliable.Channels
}

func (b *bank) Handle(ctx spec.Context, event spec.Event) {
	b.disk.channels.Handle(ctx, event, func(ctx spec.Context, event spec.Event) {
		switch e := event.(type) {
		case pay:
			b.disk.balance -= e.amount
			b.disk.channels.Via(ctx).Send(e.to, credit{e.amount})
		case credit:
			b.disk.balance += e.amount
		}
	})
}

func newBank(ctx spec.Context) spec.Node {
	if ctx.Self() == 0 && !ctx.Restarted() {
		ctx.SetTimer(0, pay{to: 1, amount: 5})
	}
	return &bank{spec.Storage(ctx, account{})}
}

// A payment is credited once, whatever fails on its way.
func ExampleChannels() {
	banks := spec.Model{Name: "banks", Build: func(s *spec.System) {
		t := s.Topology("ring", "random", spec.Size{Check: 3, Fuzz: 64, Min: 2})
		nodes := t.Nodes(s, newBank)
		s.Graph(t.Edges())
		s.Allow(spec.NodeFail, 1, 5)
		s.Allow(spec.LinkFail, 1, 5)
		balance := func(state spec.State, i int) int {
			if synced := spec.Stored[account](state.Node(nodes[i])); synced != nil {
				return synced.balance
			}
			return 0
		}
		s.LeadsTo("credited", func(state spec.State) bool { return balance(state, 0) < 0 }, func(state spec.State) bool { return balance(state, 1) > 0 })
		s.Invariant("only-once", func(state spec.State) error {
			if balance(state, 1) > 5 {
				return fmt.Errorf("the balance is %d", balance(state, 1))
			}
			return nil
		})
	}}
	result, err := checker.Check(context.Background(), banks, checker.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	// Output: proved
}

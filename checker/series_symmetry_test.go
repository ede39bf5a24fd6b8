package checker_test

import (
	"errors"
	"testing"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/spec"
)

// A numberer sends the first node one count of its own series.
type numberer struct{}

func (*numberer) Handle(ctx spec.Context, _ spec.Event) {
	ctx.Send(0, spec.CounterOf(ctx.Self()).Next(ctx))
}

// A collector keeps the last count, and may mind if it is lower than the one before.
type collector struct {
	last        spec.Counter
	minds, sore bool
}

func (c *collector) Handle(_ spec.Context, event spec.Event) {
	count := event.(spec.Counter)
	c.last, c.sore = count, c.sore || c.minds && count.Less(c.last)
}

func collecting(minds bool) func(*spec.System) {
	return func(s *spec.System) {
		s.Node("collector", func(spec.Context) spec.Node { return &collector{minds: minds} })
		s.Nodes("n", 2, func(ctx spec.Context) spec.Node {
			ctx.SetTimer(0, tick{})
			return &numberer{}
		})
		s.AtEveryNode("content", func(l spec.Local) error {
			if c, ok := l.Node().(*collector); ok && c.sore {
				return errors.New("the counts fell")
			}
			return nil
		})
	}
}

func TestASeriesIsRenamedWithItsNode(t *testing.T) {
	// Each count is unsent, in flight or heard, and of two that are heard either may be last.
	full, reduced := check(t, collecting(false), checker.Options{Unreduced: true}), proved(t, collecting(false))
	if full.States != 10 || reduced.States != 6 {
		t.Errorf("%d states, and %d up to renaming; want 10 and 6", full.States, reduced.States)
	}
	refuted(t, collecting(true), "the counts fell") // the order of two series tells their nodes apart
}

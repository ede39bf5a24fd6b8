package checker_test

import (
	"testing"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/spec"
)

// A teller counts for ever, and sends each count once.
type teller struct{ last spec.Counter }

func (t *teller) Handle(ctx spec.Context, _ spec.Event) {
	t.last = t.last.Next(ctx)
	ctx.Send(1, t.last)
	ctx.SetTimer(0, tick{})
}

// A listener notes whether it has heard a count, and one out of turn.
type listener struct {
	last           spec.Counter
	heard, skipped bool
}

func (l *listener) Handle(ctx spec.Context, event spec.Event) {
	count := event.(spec.Counter)
	l.last, l.heard, l.skipped = count, true, l.skipped || count != l.last.Next(ctx)
}

// A listener that stays two counts behind gets every one, in turn. By rank that
// fair run looks unfair, since no count arrives while it is second in line.
func TestFairnessAsksNothingOfARank(t *testing.T) {
	r := check(t, func(s *spec.System) {
		s.Node("teller", func(ctx spec.Context) spec.Node {
			twoAhead := &teller{}
			twoAhead.Handle(ctx, tick{})
			twoAhead.Handle(ctx, tick{})
			return twoAhead
		})
		s.Node("listener", func(spec.Context) spec.Node { return &listener{} })
		s.Routed(spec.Unordered)
		s.Capacity(3)
		s.LeadsTo("skips-or-catches-up", nil, func(s spec.State) bool {
			behind := 0
			for range s.Node(1).Inbox() {
				behind++
			}
			return behind < 2 || s.Node(1).Node().(*listener).skipped
		})
	}, checker.Options{})
	if r.Verdict == checker.Proved {
		t.Errorf("the fair run was ruled out:\n%v", r)
	}
}

// A flickerer sends a high count once. Then it makes and drops a low one, which shifts the rank of the first.
type flickerer struct{ low spec.Counter }

func (f *flickerer) Handle(ctx spec.Context, event spec.Event) {
	if f.low == (spec.Counter{}) {
		f.low = f.low.Next(ctx)
	} else {
		f.low = spec.Counter{}
	}
	ctx.SetTimer(0, event)
}

func TestAnOrderedLinkIsFairWhateverTheRankAtItsHead(t *testing.T) {
	proved(t, func(s *spec.System) {
		s.Node("flickerer", func(ctx spec.Context) spec.Node {
			var high spec.Counter
			for range 9 {
				high = high.Next(ctx)
			}
			ctx.Send(1, high)
			ctx.SetTimer(0, tick{})
			return &flickerer{}
		})
		s.Node("listener", func(spec.Context) spec.Node { return &listener{} })
		s.LeadsTo("hears", nil, func(s spec.State) bool { return s.Node(1).Node().(*listener).heard })
	})
}

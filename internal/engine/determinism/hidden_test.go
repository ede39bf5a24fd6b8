package determinism_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/roamcheck/roamcheck/spec"
)

// A retrier tries for ever, unless something that is left out says to give up.
type retrier struct {
	gaveUp bool
	phase  int
	again  func(*retrier) bool `roamcheck:"-"`
	tries  int                 `roamcheck:"-"`
	cache  map[int]int         `roamcheck:"-"`
	quota  *quota              `roamcheck:"-"`
}

type quota struct {
	mu   sync.Mutex
	used int
}

func (q *quota) take(*retrier) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used++
	return q.used < 1000
}

func (r *retrier) Handle(ctx spec.Context, _ spec.Event) {
	r.phase = (r.phase + 1) % 3
	r.gaveUp = !r.again(r)
	if !r.gaveUp {
		ctx.SetTimer(0, tick{})
	}
}

func retrying(construct func() *retrier) func(*spec.System) {
	return func(s *spec.System) {
		ticking(s, func() spec.Node { return construct() })
		never(s, func(r *retrier) bool { return r.gaveUp })
	}
}

func countdown(from int) func() *retrier {
	return func() *retrier {
		left := from
		return &retrier{again: func(*retrier) bool { left--; return left > 0 }}
	}
}

func TestHiddenCountsAreSeenToMatter(t *testing.T) {
	const differs = "depends on state that is left out"
	blamed(t, retrying(countdown(10)), differs, "left at hidden_test.go:")
	blamed(t, retrying(countdown(1000)), differs)
	blamed(t, retrying(func() *retrier { return &retrier{again: (&quota{}).take} }), differs)
	blamed(t, retrying(func() *retrier {
		return &retrier{again: func(r *retrier) bool { r.tries++; return r.tries < 1000 }}
	}), differs, "retrier.tries")
	blamed(t, retrying(func() *retrier {
		return &retrier{quota: &quota{}, again: func(r *retrier) bool { return r.quota.take(r) }}
	}), differs, "retrier.quota")
}

func TestCountTooHighToReachIsNoProof(t *testing.T) {
	blamed(t, retrying(countdown(1<<40)), "too many values to try", "left at hidden_test.go:")
	blamed(t, retrying(func() *retrier {
		return &retrier{again: func(r *retrier) bool { r.tries++; return r.tries < 1<<40 }}
	}), "too many values to try", "retrier.tries")
}

func TestHiddenStateThatChangesNothingIsProvable(t *testing.T) {
	proved(t, retrying(func() *retrier {
		return &retrier{again: func(r *retrier) bool {
			r.tries++
			if r.tries%1_000_000 == 0 {
				println("still trying")
			}
			return true
		}}
	}))
	proved(t, retrying(func() *retrier {
		calls := 0
		return &retrier{again: func(*retrier) bool { calls++; return true }}
	}))
	proved(t, retrying(func() *retrier {
		return &retrier{cache: map[int]int{}, again: func(r *retrier) bool {
			if _, known := r.cache[r.phase]; !known {
				r.cache[r.phase] = double(r.phase)
			}
			return r.cache[r.phase] < 9
		}}
	}))
}

// The constructor's choice shows only after more steps than any walk by chance would take.
func TestHiddenChoiceOfAConstructor(t *testing.T) {
	blamed(t, func(s *spec.System) {
		s.Node("n", func(ctx spec.Context) spec.Node {
			ctx.SetTimer(0, tick{})
			return &late{secret: ctx.Choose(2)}
		})
		never(s, func(n *late) bool { return n.told == 1 })
	}, "late.secret")
}

type late struct {
	steps, told int
	secret      int `roamcheck:"-"`
}

func (n *late) Handle(ctx spec.Context, _ spec.Event) {
	n.steps++
	if n.steps < 600 {
		ctx.SetTimer(0, tick{})
	} else {
		n.told = n.secret
	}
}

func TestPredicateThatReadsWhatIsLeftOut(t *testing.T) {
	blamed(t, func(s *spec.System) {
		ticking(s, func() spec.Node {
			return &retrier{again: func(r *retrier) bool { r.tries = min(r.tries+1, 9); return true }}
		})
		never(s, func(r *retrier) bool { return r.tries == 9 })
	}, "a predicate reads (retrier.tries at hidden_test.go:")

	// A field that always follows from the rest is the same whichever history the search keeps.
	proved(t, func(s *spec.System) {
		ticking(s, func() spec.Node {
			return &retrier{again: func(r *retrier) bool { r.tries = r.phase; return true }}
		})
		never(s, func(r *retrier) bool { return r.tries == 9 })
	})
}

// Two closures of one function literal differ only in what they have captured.
func TestSharedClosuresAreToldApart(t *testing.T) {
	blamed(t, func(s *spec.System) {
		var policies []func(*retrier) bool
		for limit := range 2 {
			policies = append(policies, func(r *retrier) bool { return r.phase+limit < 3 })
		}
		s.Node("n", func(ctx spec.Context) spec.Node {
			ctx.SetTimer(0, tick{})
			return &retrier{again: policies[ctx.Choose(2)]}
		})
		never(s, func(r *retrier) bool { return r.gaveUp })
	}, "retrier.again")
}

// A dispatcher keeps a closure over itself.
type dispatcher struct {
	steps int
	next  func() int `roamcheck:"-"`
}

func newDispatcher() *dispatcher {
	d := &dispatcher{}
	d.next = func() int {
		d.steps++
		return d.steps
	}
	return d
}

func (d *dispatcher) Handle(ctx spec.Context, _ spec.Event) {
	if d.next() < 3 {
		ctx.SetTimer(0, tick{})
	}
}

// The runtime tells only the line on which a running function begins, and here the constructor begins there too.
func TestConstructorOnTheLineOfItsTest(t *testing.T) {
	prove := func(t *testing.T, construct spec.Constructor) {
		proved(t, func(s *spec.System) {
			s.Node("n", func(ctx spec.Context) spec.Node {
				ctx.SetTimer(0, tick{})
				return construct(ctx)
			})
			never(s, func(d *dispatcher) bool { return d.steps > 3 })
		})
	}
	t.Run("one line", func(t *testing.T) { prove(t, func(spec.Context) spec.Node { return newDispatcher() }) })
}

// A node that had to be rebuilt would run its history of up to 2,000 steps before each one.
func TestNodeWithASharedClosureIsCopied(t *testing.T) {
	var calls atomic.Int64
	act := func(_ spec.Context, n *node) {
		calls.Add(1)
		n.x = min(n.x+1, 2000)
		n.ticks = 0
	}
	proved(t, func(s *spec.System) {
		ticking(s, func() spec.Node { return &node{act: act} })
		never(s, func(*node) bool { return false })
	})
	if calls.Load() > 20*2000 {
		t.Errorf("2,000 steps took %d calls", calls.Load())
	}
}

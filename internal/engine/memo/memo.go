// Package memo runs each step of the user's code once, and remembers the result.
//
// It interns every state of every actor, so a step is known by the state that it
// starts from, its input and its choices. That is right only if the code is
// deterministic and its state shows all that it depends on, so a new step is
// checked for both before its result is trusted.
package memo

import (
	"sync"
	"sync/atomic"

	"github.com/roamcheck/roamcheck/internal/engine/canon"
	"github.com/roamcheck/roamcheck/internal/engine/determinism"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/sharded"
	"github.com/roamcheck/roamcheck/internal/engine/watchdog"
)

// A table is what all the runners of one memo share. No lock of it is held while
// the user's code runs. So two runners may run the same new step at once, and the
// result of the first to finish is kept.
type table struct {
	system *semantics.System
	limits *watchdog.Limits
	code   func() *determinism.Code
	// ByRank says that the counters in states are ranks, and not real values.
	// It must be set before any runner works.
	ByRank bool
	// Scattered is as for [semantics.Call], and must be set as early.
	Scattered bool

	values     semantics.ValueTable
	owners     sharded.Map[*semantics.Factory, *owner]
	states     sharded.Map[uint64, *state]
	lastState  atomic.Int64
	steps      sharded.Map[stepKey, *step]
	branches   sharded.Map[branchKey, *step]
	renumbered sharded.Map[renumbering, canon.Atom]
	stuck      atomic.Bool
	keepAll    bool
	forgot     atomic.Bool // some step was run and not remembered
	views      *views
	refinement

	mu       sync.Mutex
	finished []*step // in the order in which they were learnt
	hiddenState
}

// A Runner is a [semantics.Runner] that works on a memo. It is for one goroutine
// at a time; [Runner.Fork] gives one for another.
type Runner struct {
	*table
	*semantics.Freezer
	// Work measures how much this runner has run and encoded.
	Work int

	call         *semantics.Call
	chooser      *chooser
	decoder      canon.Decoder
	first, again canon.Encoder // for the first run of a step, and for the others
	whole        canon.Encoder // for fingerprints
	sandbox      *watchdog.Sandbox
	running      *step // the one whose handler may be running
	kinds        map[stepKind]*kindRecord
	census       census
	effects      []semantics.Effect // of the last new step, until that is remembered
}

// New returns the first runner of an empty memo. Once the limits say to stop, it
// runs no new step. They may be nil.
func New(s *semantics.System, limits *watchdog.Limits) *Runner {
	code := sync.OnceValue(func() *determinism.Code { return determinism.Examine(s, limits) })
	return newRunner(&table{
		system: s, limits: limits, code: code,
		views: newViews(s.Printer.Schema), refinement: refinement{forms: map[*state][]form{}},
	})
}

// Distinguish makes the memo exact in some details. It must be called before any runner works.
func (t *table) Distinguish(details semantics.Detail) { t.values.Exact = details }

// Fork returns another runner on the same memo.
func (r *Runner) Fork() *Runner { return newRunner(r.table) }

func newRunner(t *table) *Runner {
	schema := t.system.Printer.Schema
	r := &Runner{table: t, Freezer: semantics.NewFreezer(t.system, &t.values), sandbox: &watchdog.Sandbox{}, kinds: map[stepKind]*kindRecord{}}
	r.call = &semantics.Call{Freezer: r.Freezer}
	r.first = canon.Encoder{Schema: schema, Unused: r.unused}
	r.again = canon.Encoder{Schema: schema, Unused: r.unused}
	r.whole = canon.Encoder{Schema: schema, Whole: true}
	r.chooser = newChooser(r.sandbox)
	r.decoder.Schema = schema
	return r
}

// WorldFor returns a world in which to judge one property. Without a runner it runs live objects.
func WorldFor(s *semantics.System, property string, r *Runner) *semantics.World {
	if r == nil {
		return s.WorldFor(property)
	}
	return semantics.NewWorld(s.Watching(s.Judging(property)), r)
}

// Start implements [semantics.Runner].
func (r *Runner) Start(factory *semantics.Factory) *semantics.ActorState {
	o := r.ownerOf(factory)
	if o.start.Load() == nil {
		actor := factory.New()
		r.Encode(&r.first, actor)
		o.start.CompareAndSwap(nil, r.intern(o, actor, nil, nil, nil))
	}
	return &o.start.Load().handle
}

// Run implements [semantics.Runner].
func (r *Runner) Run(s *semantics.Step, from *semantics.ActorState, in semantics.Input) (*semantics.ActorState, []semantics.Effect) {
	if s.Defect != nil {
		return from, nil
	}
	key := stepKey{stateOf(from), in}
	var choices []choice
	known, found := r.root(key)
	for found && known.arity > 0 {
		c := choice{known.arity, s.Choose(known.arity)}
		choices = append(choices, c)
		known, found = r.branches.Get(branchKey{known, c.answer})
	}
	if found {
		key.from.noteReuse()
	} else {
		known = r.learn(&step{stepKey: key, choices: choices, unwanted: !key.from.wantsStep()}, s.Choose)
	}
	if known.defect != nil {
		s.Defect = known.defect
		return from, nil
	}
	return &known.next.handle, known.effects
}

// Omitted lists the fields that were left out of some state or message.
func (t *table) Omitted() []string { return t.values.Omitted() }

// Stuck reports whether a handler never returned. The memo then learns no more.
func (t *table) Stuck() bool { return t.stuck.Load() }

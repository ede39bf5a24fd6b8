package checker

import (
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/canon"
)

// A table numbers the states of each part, and remembers what each does. A part
// has few states, so its code runs rarely; the search itself sees only numbers.
// Numbers depend on the timing of workers, so no result may depend on them.
// Workers read what is known without the lock, and take it to learn more.
type table struct {
	sys      *automata.System
	memo     *automata.Memo
	symmetry *symmetry // or nil
	// live says that there is a leads-to property, to which even a move that changes nothing matters.
	live bool
	// ranked says that some state holds a counter.
	ranked atomic.Bool

	locals    []locals // by part
	moves     shelf[move]
	labels    shelf[label] // by move
	handed    shelf[handoff]
	extras    shelf[extra]
	weights   shelf[[]int64] // each by property
	reactions lookup         // from an item and a state, to the bits that flip and an extra
	ranks     rankSets

	_ cpu.CacheLinePad
	sync.Mutex
	items              []automata.Handoff // from 1
	itemIDs            map[automata.Handoff]uint32
	weightIDs          map[string]uint32
	longer             map[choiceAfter]*footnotes // shared by all moves with those choices
	encoder            canon.Encoder
	copier, renumberer canon.Copier
	step               automata.Step
	odometer           automata.Odometer
	actions            []automata.Action
}

// locals holds the states of one part, by number.
type locals struct {
	states  shelf[automata.Part]
	rows    shelf[row]
	images  lookup            // from a set of counters and a state, to the state with those counters
	numbers map[string]uint32 // by encoding
}

// A row says what a state of a part can do.
type row struct {
	// moves[lo:hi] change something, and moves[hi:end] nothing. Until end is
	// set, which is done last, neither they nor the weights are known.
	lo, hi, end uint32
	weights     uint32
	ranks       uint32
	spent       automata.Kinds
}

func (r *row) known() bool { return atomic.LoadUint32(&r.end) != 0 }

// The first weights.
const (
	weightless  = iota
	unweighable // a property panicked
)

// A move is one way in which a part can take an action.
type move struct {
	effect
	part uint32
	kind automata.Kind
}

// An effect is the result of a move or of an item.
type effect struct {
	flips  uint32 // the bits of the state's number that change
	lo, hi uint32 // in handed
	extra  uint32 // in extras, or 0
}

// An extra is what few effects have.
type extra struct {
	lo, hi uint32 // in handed, for a reaction
	owed   []automata.Task
	fault  *automata.Fault
	full   bool
}

// A label is what only guards, fairness and traces need of a move.
type label struct {
	action automata.Action
	from   uint32
	*footnotes
}

type footnotes struct {
	choices []int
	excuses []automata.Action
}

var noFootnotes = &footnotes{}

type choiceAfter struct {
	earlier *footnotes
	choice  int
}

type handoff struct{ part, item uint32 }

func newTable(sys *automata.System, memo *automata.Memo) *table {
	t := &table{
		sys: sys, memo: memo, locals: make([]locals, len(sys.Members)),
		items: make([]automata.Handoff, 1), itemIDs: map[automata.Handoff]uint32{}, weightIDs: map[string]uint32{},
		longer:  map[choiceAfter]*footnotes{},
		encoder: canon.Encoder{Schema: sys.Printer.Schema, Tree: true},
		copier:  canon.Copier{Schema: sys.Printer.Schema, Tree: true},
	}
	t.renumberer, memo.ByRank = t.copier, true
	t.live = slices.ContainsFunc(sys.Properties, func(p automata.Property) bool { return p.Form == automata.LeadsTo })
	t.step = automata.Step{System: sys, Runner: memo, Choose: t.odometer.Choose}
	for part := range t.locals {
		t.locals[part].numbers = map[string]uint32{}
	}
	// Index 0 means none.
	t.moves.add(move{})
	t.labels.add(label{footnotes: noFootnotes})
	t.extras.add(extra{})
	t.ranks.numbers = map[string]uint32{}
	t.ranks.number(nil)
	for range unweighable + 1 {
		t.weights.add(make([]int64, len(sys.Properties)))
	}
	return t
}

func (t *table) state(part int, id uint32) automata.Part { return t.locals[part].states.read()[id] }

func (t *table) task(move uint32) automata.Task {
	return automata.Task{Part: int(t.moves.read()[move].part), Action: t.labels.read()[move].action}
}

// counts returns how many states each part has so far.
func (t *table) counts() (counts []int) {
	t.Lock()
	defer t.Unlock()
	for part := range t.locals {
		counts = append(counts, len(t.locals[part].numbers))
	}
	return counts
}

// learning calls f with the lock. It may have to call it again, as [automata.Memo.Batch] does.
func (t *table) learning(f func()) {
	t.Lock()
	defer t.Unlock()
	t.memo.Batch(f)
}

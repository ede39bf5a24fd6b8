package semantics

import (
	"time"

	"github.com/roamcheck/roamcheck/spec/step"
)

// Progress names the property that every model of programs has: once faults have ended, calls are answered.
const Progress = "progress"

// Programs describes a system whose nodes are goroutines and not handlers.
//
// Their automata only stand in for them, so that clients, monitors, budgets and
// goals work as they do for handlers. A step of the kind Run carries an [Output] or
// a [Departure], or else has no value and stands for a kill. No budget is charged for those. One
// of the kind Tick carries a duration, for the monitors that see time.
type Programs struct {
	Nodes []Program
	// Requests is the budget of each client, or negative if it has no limit.
	Requests int
	// Extras are the faults that only programs have.
	Extras []Extra

	// These are 0 unless the model sets them.
	Length, Patience, Skew, MaxDelay, MaxPause time.Duration
	Drift                                      float64
	// SeesTime says that some monitor does.
	SeesTime bool
	// Ordered says that datagrams do not overtake each other.
	Ordered bool
	// Journaled says that disks behave as ext4 does.
	Journaled bool

	// Called is given each call that a client makes, in the process that makes the run.
	Called func(automaton int, call any)
	// Entry says how another process gets to this model. Package reentry sets it.
	Entry []byte
}

// A Program is one node.
type Program struct {
	Automaton int
	Main      func(Life)
	// Faults are those that can strike it.
	Faults    Kinds
	HasClient bool
}

// An Extra is a budget of faults of one kind, at some automata or else at all.
type Extra struct {
	Kind, Budget string
	Count        int
	Automata     []int
}

// A Life is what a program can reach from its start until it crashes.
type Life interface {
	Dir() string
	Restarted() bool
	Calls() <-chan any
	Emit(output any)
}

// HistoryIn describes the history that a property's monitor has recorded, or returns nil if it has none.
func (p *Property) HistoryIn(automata []Automaton) *step.History {
	if p.History == nil {
		return nil
	}
	return p.History(automata[p.automaton])
}

// Charge takes a fault from the budgets, though no automaton takes a step.
func (w *World) Charge(kind step.Kind) {
	if w.System.budgeted.Has(kind) {
		w.Automata[w.System.budgetAutomaton].Receive(Signal{Tag: uint8(kind)}, &w.Step)
		w.countBudgets()
	}
}

// An Output is the event that has a program's stand-in emit a value.
type Output struct{ Value any }

// A Departure is the event that takes a program's stand-in down for good.
type Departure struct{}

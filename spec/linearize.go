package spec

import (
	gocontext "context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/anishathalye/porcupine"

	"github.com/roamcheck/roamcheck/internal/engine/canon"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// historyRules says how to record and judge histories.
type historyRules struct {
	system     *system
	model      porcupine.Model
	operations func(Observation) (input, output any)
	// knowsNoReply says that the model refuses NoReply only if the call cannot take effect.
	knowsNoReply bool
	// isQueue says that the model is [QueueModel].
	isQueue bool
	returns *semantics.Witness
	orders  knownOrders
}

func (*historyRules) EncodeAtom(*canon.Encoder) {}

// The search for an order is limited by its steps, not by time, so that a
// verdict is the same on every machine.
const (
	leastSearchSteps  = 2_000_000
	stepsPerOperation = 1000
	guessesPerStep    = 2
)

const modelName = "the porcupine model"

type verdict struct {
	measure int           // 0, 1 if there is no order, or Unsure
	history *step.History // if asked for
}

func (r *historyRules) judge(operations []operation, verbose bool) (v verdict) {
	defer semantics.Blame(modelName)
	end := 2 // a stamp after all others
	for _, op := range operations {
		end = max(end, op.call+2, op.ret+2)
	}
	all := make([]porcupine.Operation, len(operations))
	for i, op := range operations {
		if op.ret == 0 {
			op.ret = end
			op.output = NoReply{}
		}
		all[i] = porcupine.Operation{ClientId: int(op.node), Input: op.input, Call: int64(op.call), Output: op.output, Return: int64(op.ret)}
	}
	if verbose {
		v.history = &step.History{}
	}
	if r.isQueue && !verbose && r.queueIsPlainlyLegal(all) {
		return v
	}
	for _, part := range r.partition(all) {
		if r.findsLazyOrder(part) {
			continue
		}
		t := r.newTrial(part)
		legal := r.orders.legal(r.system.core.Printer.Schema, t.guarded, part)
		if !legal && t.steps >= 0 && !r.knowsNoReply && slices.ContainsFunc(part, isOpen) {
			t = r.newTrial(part)
			t.guesser = newGuesser(part)
			legal = porcupine.CheckOperations(t.guarded(), part)
		}
		if verbose {
			v.history.Partitions = append(v.history.Partitions, t.describe(part))
		}
		switch {
		case t.defect != nil:
			panic(t.defect)
		case legal:
		case t.steps < 0 || t.stumped:
			v.measure = semantics.Unsure
		default:
			return verdict{1, v.history}
		}
	}
	return v
}

func isOpen(op porcupine.Operation) bool {
	_, open := op.Output.(NoReply)
	return open
}

func (r *historyRules) newTrial(part []porcupine.Operation) *trial {
	return &trial{rules: r, steps: leastSearchSteps + stepsPerOperation*len(part)}
}

func (r *historyRules) partition(all []porcupine.Operation) (parts [][]porcupine.Operation) {
	if r.model.Partition != nil {
		return r.model.Partition(all)
	} else if r.model.PartitionEvent == nil {
		return [][]porcupine.Operation{all}
	}
	var events []porcupine.Event // only to be split, so their order does not matter
	for i, op := range all {
		events = append(events,
			porcupine.Event{ClientId: op.ClientId, Kind: porcupine.CallEvent, Value: op.Input, Id: i},
			porcupine.Event{ClientId: op.ClientId, Kind: porcupine.ReturnEvent, Value: op.Output, Id: i})
	}
	for _, group := range r.model.PartitionEvent(events) {
		var part []porcupine.Operation
		for _, e := range group {
			if e.Kind == porcupine.CallEvent {
				part = append(part, all[e.Id])
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// A trial is one search for an order. Porcupine calls the model on a goroutine
// of its own, where a panic would end the process.
type trial struct {
	rules   *historyRules
	steps   int
	defect  *semantics.Defect
	guesser *guesser // nil if open calls are tried only with NoReply
	stumped bool     // the model accepted no guess for some open call
}

func (t *trial) guard(f func()) {
	if t.defect == nil {
		t.defect = semantics.Catch(func() {
			defer semantics.Blame(modelName)
			f()
		})
	}
}

func (t *trial) guarded() porcupine.Model {
	m := t.rules.model
	guarded := porcupine.Model{
		Init: func() (state any) {
			t.guard(func() { state = m.Init() })
			return state
		},
		Step:  t.step,
		Equal: t.equal,
	}
	if m.Hash != nil && t.guesser == nil {
		guarded.Hash = func(state any) (hash uint64) {
			t.guard(func() { hash = m.Hash(state) })
			return hash
		}
	}
	return guarded
}

// An either stands for several states of the model, since an open call can lead to any of them.
type either []any

func statesIn(state any) either {
	if states, ok := state.(either); ok {
		return states
	}
	return either{state}
}

func (t *trial) equal(a, b any) (equal bool) {
	t.steps--
	_, manyA := a.(either)
	_, manyB := b.(either)
	switch {
	case manyA || manyB:
		return slices.EqualFunc(statesIn(a), statesIn(b), t.equal)
	case t.rules.model.Equal == nil:
		return reflect.DeepEqual(a, b)
	}
	t.guard(func() { equal = t.rules.model.Equal(a, b) })
	return equal
}

func (t *trial) step(state, input, output any) (ok bool, next any) {
	t.steps--
	if t.steps < 0 {
		return false, state
	}
	_, many := state.(either)
	_, open := output.(NoReply)
	if !many && !open {
		t.guard(func() { ok, next = t.ask(state, input, output) })
		return ok, next
	}
	var nexts either
	add := func(next any) {
		if !slices.ContainsFunc(nexts, func(known any) bool { return t.equal(known, next) }) {
			nexts = append(nexts, next)
		}
	}
	for _, state := range statesIn(state) {
		if open {
			t.stepOpen(state, input, add)
		} else if ok, next := t.step(state, input, output); ok {
			add(next)
		}
	}
	switch len(nexts) {
	case 0:
		return open, state // an open call may have had no effect
	case 1:
		return true, nexts[0]
	}
	return true, nexts
}

// stepOpen gives to add each state that a call with an unknown output can lead to.
func (t *trial) stepOpen(state, input any, add func(next any)) {
	accepted, next, _ := t.try(state, input, NoReply{})
	if accepted {
		add(next)
	}
	if t.guesser == nil || accepted && !t.equal(state, next) {
		return
	}
	guesses := t.guesser.guess(state, input, next)
	t.steps -= len(guesses) / guessesPerStep
	var misfits []reflect.Type // the model panics on them, as a type assertion does
	for _, output := range guesses {
		if slices.Contains(misfits, reflect.TypeOf(output)) {
			continue
		}
		ok, next, misfit := t.try(state, input, output)
		if ok {
			accepted = true
			add(next)
		} else if misfit {
			misfits = append(misfits, reflect.TypeOf(output))
		}
	}
	t.stumped = t.stumped || !accepted
}

// try asks the model about an output that no call has given. So a panic is only a
// refusal, and misfit says that the output has the wrong type.
func (t *trial) try(state, input, output any) (ok bool, next any, misfit bool) {
	defer func() { _, misfit = recover().(*runtime.TypeAssertionError) }()
	ok, next = t.ask(state, input, output)
	return ok, next, false
}

func (t *trial) ask(state, input, output any) (ok bool, next any) {
	m := &t.rules.model
	if m.StepContext != nil {
		return m.StepContext(gocontext.Background(), state, input, output)
	}
	return m.Step(state, input, output)
}

// describe puts a history and its longest legal orders into words.
func (t *trial) describe(part []porcupine.Operation) (p step.Partition) {
	guesser := t.guesser
	t = t.rules.newTrial(part)
	t.guesser = guesser
	sys, m := t.rules.system, t.guarded()
	_, info := porcupine.CheckOperationsVerbose(m, part, 0)
	for _, op := range part {
		open := isOpen(op)
		text := sys.core.Printer.Text(op.Input)
		if open {
			text += ", with no reply"
		} else if describe := t.rules.model.DescribeOperation; describe != nil {
			text = describe(op.Input, op.Output)
		} else if op.Output != nil {
			text += " → " + sys.core.Printer.Text(op.Output)
		}
		p.Operations = append(p.Operations, step.Operation{Node: sys.core.Name(op.ClientId), Text: text, Call: op.Call, Return: op.Return, Open: open})
	}
	orders := slices.Concat(info.PartialLinearizations()...)
	slices.SortFunc(orders, slices.Compare)
	for _, order := range slices.CompactFunc(orders, slices.Equal) {
		var points []step.Point
		state := m.Init()
		for _, i := range order {
			t.steps = leastSearchSteps
			_, state = m.Step(state, part[i].Input, part[i].Output)
			points = append(points, step.Point{Operation: i, State: t.rules.describeState(state)})
		}
		p.Orders = append(p.Orders, points)
	}
	return p
}

func (r *historyRules) describeState(state any) string {
	var texts []string
	for _, state := range statesIn(state) {
		if r.model.DescribeState != nil {
			texts = append(texts, r.model.DescribeState(state))
		} else {
			texts = append(texts, r.system.core.Printer.Text(state))
		}
	}
	return strings.Join(texts, " or ")
}

// explain lists the last operations of the part of a history that has no order.
func (v verdict) explain() string {
	const most = 8
	var texts []string
	for _, op := range v.history.Partitions[len(v.history.Partitions)-1].Operations {
		texts = append(texts, op.Node+" "+op.Text)
	}
	if len(texts) > most {
		texts = append([]string{fmt.Sprintf("%d earlier ones", len(texts)-most)}, texts[len(texts)-most:]...)
	}
	return "no order of these operations is legal and respects real time: " + strings.Join(texts, "; ")
}

// Package reentry lets a child process get to a model.
//
// A model is code, so it cannot be sent. The child is the same test or command
// instead, and runs until it makes the call that the parent is in. There it makes
// its run and exits. Each earlier call returns what it did in the parent, so the
// code between the calls takes the same path, and no work is done twice.
package reentry

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"sync"
	"testing"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/director"
	"github.com/roamcheck/roamcheck/internal/program/rebuild"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
)

// An Entry is the way to one call.
type Entry struct {
	Source rebuild.Source
	// Folder and Args are what the child starts with.
	Folder string
	Args   []string
	Model  string
	Key    string
	// Earlier holds what the calls before it returned, by key.
	Earlier map[string]json.RawMessage `json:",omitempty"`
}

// byName says that this is a command whose child finds a model by its name alone.
var byName bool

// An outcome is what a call returned. JSON leaves out the traces of findings, so they lie beside it.
type outcome[T any] struct {
	Value  T
	Traces []*traces.Trace
	Error  string
}

// Work is a call on a model.
type Work[T any] struct {
	Do func(spec.Model) (T, error)
	// Results lists those in a value. It may be nil.
	Results func(T) []*results.Result
}

func (w Work[T]) findings(value T) (all []*results.Finding) {
	if w.Results != nil {
		for _, r := range w.Results(value) {
			all = append(all, r.Properties...)
		}
	}
	return all
}

// InTest does the work of a test, on any model.
func (w Work[T]) InTest(t *testing.T, model spec.Model) (T, error) {
	t.Helper()
	_, place := caller()
	c := made.begin(t.Name(), place+" "+model.Name)
	t.Cleanup(func() { made.forget(c) })
	order, entry := ordered()
	if order == nil {
		value, err := w.Do(c.mark(model, testArgs(c.test, true)))
		w.remember(c, value, err)
		return value, err
	}
	// The method Failed would also count the reports of the race detector, some of which are about the director.
	failed := reflect.ValueOf(t).Elem().FieldByName("failed")
	failedBefore := failed.Bool()
	value, err := w.inChild(c, model, order, entry, func() bool { return !failedBefore && failed.Bool() })
	if errors.Is(err, errNotMade) {
		t.SkipNow()
	}
	return value, err
}

// Anywhere does work on a model of programs whose Entry is not set, for a caller of which nothing is known.
func (w Work[T]) Anywhere(model spec.Model) (T, error) {
	if t := runningTest(); t != nil {
		return w.InTest(t, model)
	}
	test, place := caller()
	c := made.begin(test, place+" "+model.Name)
	if order, entry := ordered(); order != nil {
		return w.inChild(c, model, order, entry, neverFailed)
	}
	value, err := w.Do(c.mark(model, testArgs(test, false)))
	w.remember(c, value, err)
	return value, err
}

// Command is called first by a command that has a list of models. In a child it does not return.
func Command(models []spec.Model) {
	byName = true
	order, entry := ordered()
	for _, model := range models {
		if order != nil && model.Name == entry.Model {
			director.Serve(model, order, neverFailed)
		}
	}
}

func neverFailed() bool { return false }

// remember keeps an outcome for the children of later calls. It is encoded only if there are any.
func (w Work[T]) remember(c *call, value T, err error) {
	made.end(c, sync.OnceValue(func() json.RawMessage { return w.encode(value, err) }))
}

func (w Work[T]) encode(value T, err error) json.RawMessage {
	o := outcome[T]{Value: value}
	if err != nil {
		o.Error = err.Error()
	}
	for _, f := range w.findings(value) {
		o.Traces = append(o.Traces, f.Trace)
	}
	text, _ := json.Marshal(o) // results and traces are made to be stored
	return text
}

var errNotMade = errors.New("this call is not repeated in the process that makes a run of programs")

// inChild makes the run if this is the call that was ordered, and otherwise returns what the call did in the parent.
func (w Work[T]) inChild(c *call, model spec.Model, order *wire.Order, entry *Entry, testFailed func() bool) (T, error) {
	earlier, wasMade := entry.Earlier[c.key()]
	// The calls of such a loop would each get one of its models at random.
	if seeded.Runtime.InMapRange() && (c.number > 0 || !wasMade && c.key() != entry.Key) {
		director.Refuse(order, "a model of programs is checked inside a range over a map, whose order differs in each process: give each case a subtest, with t.Run")
	}
	if c.key() == entry.Key {
		director.Serve(model, order, testFailed)
	}
	var o outcome[T]
	if json.Unmarshal(earlier, &o) != nil {
		return o.Value, errNotMade
	}
	for i, f := range w.findings(o.Value) {
		f.Trace = o.Traces[i]
	}
	if o.Error != "" {
		return o.Value, errors.New(o.Error)
	}
	return o.Value, nil
}

// mark returns a model whose systems know the way to the call, if they have programs.
func (c *call) mark(model spec.Model, args []string) spec.Model {
	build := model.Build
	if build == nil {
		return model
	}
	entry := Entry{Source: source(), Folder: firstFolder, Args: args, Model: model.Name, Key: c.key()}
	encoded := sync.OnceValue(func() []byte { return c.encodeEntry(entry) })
	model.Build = func(s *spec.System) {
		build(s)
		if programs := semantics.Unseal(s).Programs; programs != nil {
			programs.Entry = encoded()
		}
	}
	return model
}

// encodeEntry adds to an entry what the earlier calls returned, and encodes it.
func (c *call) encodeEntry(entry Entry) []byte {
	if !byName {
		entry.Earlier = made.outcomesBefore(c)
	}
	text, _ := json.Marshal(entry) // it holds only strings and JSON
	return text
}

// ordered returns this process's order, or nil if it is no child.
var ordered = sync.OnceValues(func() (*wire.Order, *Entry) {
	if seeded.Runtime == nil {
		return nil, nil
	}
	order, entry := &wire.Order{}, &Entry{}
	text, err := os.ReadFile(os.Getenv(wire.OrderVariable))
	if err := errors.Join(err, json.Unmarshal(text, order), json.Unmarshal(order.Entry, entry)); err != nil {
		panic(fmt.Sprintf("roamcheck: this binary makes one run of programs, and needs its order in $%s: %v", wire.OrderVariable, err))
	}
	return order, entry
})

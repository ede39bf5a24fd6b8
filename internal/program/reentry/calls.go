package reentry

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A call is one that this process has made on a model.
type call struct {
	test string
	// place says where it was made, and number how many were made there before.
	place  string
	number int
	// encode returns its outcome, and is nil until it has one.
	encode func() json.RawMessage
}

// key is the same for a call in the parent and in a child.
func (c *call) key() string { return fmt.Sprint(c.test, " ", c.place, " ", c.number) }

// A ledger holds the calls of the tests that are running.
type ledger struct {
	mu    sync.Mutex
	calls []*call
}

// made is this process's ledger.
var made ledger

func (l *ledger) begin(test, place string) *call {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := &call{test: test, place: place}
	for _, other := range l.calls {
		if other.test == test && other.place == place {
			c.number++
		}
	}
	l.calls = append(l.calls, c)
	return c
}

func (l *ledger) end(c *call, encode func() json.RawMessage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.encode = encode
}

// forget is for the end of a call's test, which may run again under -count.
func (l *ledger) forget(c *call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = slices.DeleteFunc(l.calls, func(other *call) bool { return other == c })
}

// outcomesBefore returns, by key, the outcomes of the calls that a child may come
// to on its way. It runs the call's test, those around that and those inside it.
func (l *ledger) outcomesBefore(c *call) map[string]json.RawMessage {
	l.mu.Lock()
	defer l.mu.Unlock()
	outcomes := map[string]json.RawMessage{}
	for _, earlier := range l.calls {
		if earlier.encode != nil && (contains(earlier.test, c.test) || contains(c.test, earlier.test)) {
			outcomes[earlier.key()] = earlier.encode()
		}
	}
	return outcomes
}

// contains reports whether one test is another or lies around it. The name "" stands for the whole process.
func contains(outer, inner string) bool {
	return outer == "" || strings.HasPrefix(inner+"/", outer+"/")
}

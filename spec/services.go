package spec

import (
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/roamcheck/roamcheck/internal/engine/canon"
)

// The calls of a register. A node answers Read with Reply{value}, and Write with Reply{}.
type (
	// Read asks for the last value written, which at first is 0.
	Read struct{}
	// Write replaces the value.
	Write struct{ Value int }
)

// The calls of a queue. A node answers Enqueue with Reply{}, and Dequeue with
// Reply{value}, or with Reply{} if the queue is empty.
type (
	// Enqueue adds a value at the back.
	Enqueue struct{ Value int }
	// Dequeue takes the value at the front.
	Dequeue struct{}
)

// Register gives each node a client that calls [Read] and [Write], and claims linearizable.
func (s *System) Register(clients []ID) {
	s.service(clients, RegisterModel(), func(fresh int) []Event { return []Event{Read{}, Write{fresh}} }).knowsNoReply = true
}

// Queue gives each node a client that calls [Enqueue] and [Dequeue], and claims linearizable.
func (s *System) Queue(clients []ID) {
	rules := s.service(clients, QueueModel(), func(fresh int) []Event { return []Event{Enqueue{fresh}, Dequeue{}} })
	rules.knowsNoReply = true
	rules.isQueue = true
}

// Service gives each node a client that makes one of the calls, waits for the
// [Reply], [Refused] or [Unknown], and calls again.
// It claims linearizable. The number fresh is positive,
// and unlike any other client's and this client's last nine.
func (s *System) Service(clients []ID, model porcupine.Model, calls func(fresh int) []Event) {
	s.service(clients, model, calls)
}

func (s *System) service(clients []ID, model porcupine.Model, calls func(fresh int) []Event) *historyRules {
	s.require(len(clients) > 0, "the service has no client, and so would prove nothing")
	menu := &menu{calls}
	s.Clients(clients, func(id ID) Client { return new(newCaller(menu, slices.Index(clients, id))) })
	return s.linearizable(model, nil)
}

// freshValues is how many numbers each client goes through before it repeats one.
const freshValues = 10

// A caller is a client that makes one call at a time.
type caller struct {
	menu    *menu
	fresh   int
	waiting bool
}

// newCaller makes the client that has a given place among those of a service.
func newCaller(calls *menu, place int) caller {
	return caller{menu: calls, fresh: freshValues * (1 + place)}
}

// A menu is the user's function that lists calls. It is code, and so no part of a state.
type menu struct{ calls func(fresh int) []Event }

func (*menu) EncodeAtom(*canon.Encoder) {}

func (c *caller) String() string { return [...]string{"idle", "waiting"}[one(c.waiting)] }

func (c *caller) waits() bool { return c.waiting }

func (c *caller) Observe(o Observation) {
	if o.Call {
		c.waiting = true
		c.fresh += (c.fresh+1)%freshValues - c.fresh%freshValues
	} else if endsCall(o) {
		c.waiting = false
	}
}

func (c *caller) Calls() (requests, followUps []Event) {
	if c.waiting {
		return nil, nil
	}
	return c.menu.calls(c.fresh), nil
}

// RegisterModel specifies a register, on the inputs [Read] and [Write].
func RegisterModel() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, input, output any) (bool, any) {
			if write, ok := input.(Write); ok {
				return true, write.Value
			}
			return output == state || output == NoReply{}, state
		},
		Equal: func(a, b any) bool { return a == b },
	}
}

// QueueModel specifies a first-in, first-out queue, on the inputs [Enqueue] and [Dequeue].
func QueueModel() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return []int(nil) },
		Step: func(state, input, output any) (bool, any) {
			queue := state.([]int)
			if enqueue, ok := input.(Enqueue); ok {
				return true, append(slices.Clip(queue), enqueue.Value)
			}
			if len(queue) == 0 {
				return output == nil || output == NoReply{}, queue
			}
			return output == queue[0] || output == NoReply{}, queue[1:]
		},
		Equal: func(a, b any) bool { return slices.Equal(a.([]int), b.([]int)) },
	}
}

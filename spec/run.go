package spec

import (
	"fmt"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// An Action names a step, such as "deliver at S1 from S0", in a way that
// survives changes to the rest of the run and to the code. Its fields are Kind;
// Node and Peer, which are names; What, the text of a timer, call or unordered
// message; and Choices.
type Action = automata.Event

// A Note is one thing that happened in a step. Its fields are Kind; Node and Peer,
// which are names; Text; and Value, the message, call or output itself.
type Note = automata.Note

// A NoteKind says what a [Note] is about.
type NoteKind = automata.NoteKind

// The kinds of [Note].
const (
	Did      = automata.Did      // Node did what Text says
	Sent     = automata.Sent     // Node sent a message or notice to Peer
	Received = automata.Received // Node handled one from Peer
	Lost     = automata.Lost     // one from Peer to Node was lost
	Called   = automata.Called   // Node's client made a call
	Emitted  = automata.Emitted  // Node gave an output
)

// A Run is a system that its caller takes through steps one by one, as a
// scenario or a measurement does. It checks no property.
type Run struct {
	world *automata.World
	// Notes says what happened in the last step, or at the start.
	Notes []Note
}

// Start begins a run at the small defaults, but for the settings. The choices
// answer those made at the start, such as the cell of each host; the rest are 0.
func (m Model) Start(settings Settings, choices ...int) (*Run, error) {
	sys, err := m.compile(automata.Small, settings)
	if err != nil {
		return nil, err
	}
	sys = sys.Watching(nil)
	r := &Run{world: automata.NewWorld(sys, automata.NewLive(sys))}
	r.world.Step.Narrating = true
	return r, r.after(r.world.Boot(automata.Replaying(choices)))
}

func (r *Run) after(fault *automata.Fault) error {
	if r.Notes = r.world.Step.Notes; fault != nil {
		return fault
	}
	return nil
}

// State returns the state that the run is in.
func (r *Run) State() State { return State{r.world.Parts} }

// Enabled lists the steps that can be taken next.
func (r *Run) Enabled() (actions []Action) {
	for _, t := range r.world.Enabled() {
		actions = append(actions, r.world.System.Event(t, nil))
	}
	return actions
}

// Do takes a step. Its Choices answer those made in it, such as the station of
// a join; the rest are 0.
func (r *Run) Do(a Action) error {
	t, ok := r.world.Find(a)
	if !ok {
		return fmt.Errorf("%q cannot happen now", a.String())
	}
	return r.after(r.world.Do(t, automata.Replaying(a.Choices)))
}

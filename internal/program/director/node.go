//go:build linux && (amd64 || arm64)

package director

import (
	"slices"
	"strconv"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/kernel"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A node is a program with its host and its client.
type node struct {
	semantics.Program
	name   string
	host   *kernel.Host
	life   *life // nil while it is down
	lives  int   // how often it has started
	paused bool
	skew   time.Duration
	drift  float64
	// operations is its activity as it was at countedAt.
	operations float64
	countedAt  time.Duration
	client
}

// A life is one process of a node.
type life struct {
	director  *director
	node      *node
	process   int
	restarted bool
	calls     chan any
	// takesCalls says that it has asked for its calls, and returned that its function has.
	takesCalls, returned bool
	// leaving says that it was told to leave.
	leaving bool
}

// callBuffer is more than the follow-ups that any client makes without an answer.
const callBuffer = 256

func (d *director) addNodes() {
	for i, program := range d.programs.Nodes {
		n := &node{Program: program, name: d.world.System.Name(program.Automaton)}
		n.host = machine.AddHost(n.name, i)
		n.host.Disk.Journaled = d.programs.Journaled
		n.host.Disk.MayLosePower = n.Faults.Has(step.NodeFail)
		// The extremes are the likeliest to show a bug.
		rng := machine.Stream("drift", n.name)
		n.drift = d.programs.Drift * max(-1, min(1, 4*rng.Float64()-2))
		d.nodes = append(d.nodes, n)
	}
}

// named returns nil if there is no such node, as in a plan that was made for a larger system.
func (d *director) named(name string) *node {
	if i := slices.IndexFunc(d.nodes, func(n *node) bool { return n.name == name }); i >= 0 {
		return d.nodes[i]
	}
	return nil
}

// nodeOf returns the node that a process belongs to, or nil.
func (d *director) nodeOf(process int) *node {
	if i := machine.HostOf(process).Node; i >= 0 {
		return d.nodes[i]
	}
	return nil
}

// launch starts a node's function in a new process.
func (d *director) launch(n *node) {
	seed := machine.Stream("process", n.name, strconv.Itoa(n.lives)).Uint64()
	l := &life{director: d, node: n, restarted: n.lives > 0, calls: make(chan any, callBuffer)}
	l.process = seeded.Runtime.NewProcess(n.Automaton, seed)
	n.life = l
	n.lives++
	n.setClock()
	n.host.Start(l.process)
	go l.run()
	d.wakeClient(n)
}

// launchLater starts a node at some moment before the faults end.
func (d *director) launchLater(n *node) {
	n.host.Offline++
	machine.After(time.Duration(machine.Stream("start", n.name).Float64()*float64(d.plan.Length)), func() {
		n.host.Offline--
		d.say(step.NodeStart, n, "starts")
		d.step(n, labelOf(step.NodeStart))
		d.launch(n)
	})
}

func (l *life) run() {
	seeded.Runtime.Join(l.process)
	l.node.Main(l)
	l.returned = true
	if l.leaving {
		seeded.Runtime.Quietly(func() { l.director.departSoon(l, "returns from its function, and is gone") })
	}
}

func (n *node) setClock() {
	if n.life != nil {
		seeded.Runtime.SetClock(n.life.process, int64(n.skew), n.drift)
	}
}

func (l *life) Dir() string     { return l.node.host.Disk.Dir() }
func (l *life) Restarted() bool { return l.restarted }

func (l *life) Calls() <-chan any {
	l.takesCalls = true
	return l.calls
}

func (l *life) Emit(output any) {
	seeded.Runtime.Quietly(func() {
		d, n := l.director, l.node
		d.Acts(n.host)
		if n.life != l { // a goroutine of another node has kept the process
			return
		}
		label := labelOf(step.Run)
		d.check(semantics.Catch(func() { label.Value = d.world.Step.Runner.Freeze(semantics.Output{Value: output}) }))
		d.noteAnswer(output)
		d.step(n, label)
		d.wakeClient(n)
	})
}

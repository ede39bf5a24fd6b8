//go:build linux && (amd64 || arm64)

package director

import (
	"os"
	"runtime/debug"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/kernel"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/spec/step"
)

// machine is made before the user's packages are initialized, since they may open sockets too.
var machine = func() *kernel.Kernel {
	if seeded.Runtime == nil {
		return nil
	}
	return kernel.Install()
}()

// maxStack ends a recursion without end sooner than Go's own gigabyte would.
const maxStack = 256 << 20

// A director is one run. All its methods run quietly, and so one at a time.
type director struct {
	plan     *plan.Plan
	programs *semantics.Programs
	world    *semantics.World
	nodes    []*node
	start    int64
	timeTold time.Duration
	healed   bool
	// departedAt is when a node last left, which may be after all other faults have ended.
	departedAt time.Duration
	// testFailed reports whether a node has failed the test that it runs in.
	testFailed func() bool

	recorder
	judge
	faults
	scheduling
	workload
}

// Serve carries out an order, and ends the process.
func Serve(model spec.Model, order *wire.Order, testFailed func() bool) {
	d := &director{plan: &order.Plan, testFailed: testFailed}
	startCoverage(order)
	d.open(order)
	sys, err := record.Compile(model, spec.Large, order.Settings)
	if err != nil {
		d.refuse(err.Error())
	}
	properties, err := sys.Named(order.Properties...)
	if err != nil || sys.Programs == nil {
		d.refuse("the test or command declares another model when it is started again, so it cannot be repeated")
	}
	d.programs = sys.Programs
	d.programs.Called = d.called
	sys = sys.Watching(properties)
	d.world = semantics.NewWorld(sys, semantics.NewLive(sys))
	d.world.Calm = true
	d.world.Step.Narrating = true

	if order.Unbuffered {
		stopForDelve()
	}
	debug.SetMaxStack(maxStack)
	_ = os.Setenv("TMPDIR", kernel.TempDir) // the name is valid
	seeded.Runtime.Direct(d.plan.Seed, int64(d.plan.Slack), d.atPoint)
	seeded.Runtime.Outside(d.watch)
	d.start = seeded.Runtime.Now()
	machine.Begin(d.plan.Seed, kernel.Network{MinDelay: d.plan.MinDelay, MaxDelay: d.plan.MaxDelay, Ordered: d.programs.Ordered}, d)
	d.run()
}

// Refuse answers an order with the reason why it cannot be carried out, and ends the process.
func Refuse(order *wire.Order, reason string) {
	d := &director{}
	d.open(order)
	d.refuse(reason)
}

func (d *director) run() {
	d.addNodes()
	d.startJudging()
	d.afterStep(step.Run, d.world.Boot(firstChoice))
	d.planFaults()
	d.planCalls()
	for _, n := range d.nodes {
		if n.Faults.Has(step.NodeStart) {
			d.launchLater(n)
		} else {
			d.launch(n)
		}
	}
	d.advanceTo(d.plan.Length)
	d.heal()
	d.awaitProgress()
	d.conclude()
}

func firstChoice(int) int { return 0 }

func (d *director) now() time.Duration { return time.Duration(seeded.Runtime.Now() - d.start) }

func (d *director) advanceTo(t time.Duration) {
	for d.now() < t {
		machine.Advance(d.start + int64(t))
		if d.testFailed() {
			d.defect("a node fails the test, by a call such as t.Error or t.Fatal; its log has the message")
		}
	}
}

// step lets a node's stand-in take a step, and judges the new state.
func (d *director) step(n *node, label semantics.Label) {
	if label.Kind != step.Tick {
		d.tellTime()
	}
	d.afterStep(label.Kind, d.world.Do(semantics.Task{Automaton: n.Automaton, Label: label}, firstChoice))
}

// tellTime tells the monitors that see time how much has passed.
func (d *director) tellTime() {
	if elapsed := d.now() - d.timeTold; elapsed > 0 && d.programs.SeesTime {
		d.timeTold = d.now()
		label := labelOf(step.Tick)
		label.Value = d.world.Step.Runner.Freeze(elapsed)
		d.step(d.nodes[0], label)
	}
}

func labelOf(kind step.Kind) semantics.Label {
	return semantics.Label{Kind: kind, Peer: semantics.Nobody}
}

package checker_test

import (
	"flag"
	"fmt"
	"math/bits"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/testkit/toy"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/spec/step"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A naiveGraph is every state of a system, found the slow way: each state is
// rebuilt on live objects from its path, with nothing interned or remembered.
type naiveGraph struct {
	states []naiveState
}

type naiveState struct {
	boot             []int
	path             []step.Action
	bad, asked, done bool
	edges            []naiveEdge
}

type naiveEdge struct {
	to            int
	task          string
	pace          step.Pace
	owes, excuses []string
}

func taskName(sys *semantics.System, t semantics.Task) string {
	t.Head = false
	return sys.Action(t, nil).String()
}

// naiveSearch returns nil if there are more than limit states.
func naiveSearch(t *rapid.T, model spec.Model, limit int) *naiveGraph {
	base, err := record.Compile(model, spec.Small, nil)
	if err != nil {
		t.Fatal(err)
	}
	sys, g, numbers := base.Watching(base.Properties), &naiveGraph{}, map[string]int{}
	invariant, leadsTo := &sys.Properties[0], &sys.Properties[1]
	live := semantics.NewLive(sys)
	play := func(boot func(int) int, path []step.Action) *semantics.World {
		w := semantics.NewWorld(sys, live)
		defect := w.Boot(boot)
		for _, e := range path {
			task, _ := w.Find(e)
			defect = w.Do(task, semantics.Replaying(e.Choices))
		}
		if defect != nil {
			t.Fatal(defect)
		}
		return w
	}
	number := func(w *semantics.World, boot []int, path []step.Action) int {
		key, _ := w.Key()
		if _, known := numbers[key]; !known {
			goal := leadsTo.Goals[0]
			numbers[key] = len(g.states)
			g.states = append(g.states, naiveState{
				boot: slices.Clone(boot), path: path,
				bad: invariant.Evaluate(w.Automata) != 0, asked: goal.Asked(semantics.ViewOf(w.Automata)), done: goal.Done(semantics.ViewOf(w.Automata)),
			})
		}
		return numbers[key]
	}
	var choices semantics.ChoiceEnumerator
	for more := true; more; more = choices.Advance() {
		w := play(choices.Choose, nil)
		number(w, choices.Choices, nil)
	}
	for i := 0; i < len(g.states); i++ {
		if len(g.states) > limit {
			return nil
		}
		s := g.states[i]
		for k := range play(semantics.Replaying(s.boot), s.path).Enabled() {
			for more := true; more; more = choices.Advance() {
				w := play(semantics.Replaying(s.boot), s.path)
				task := w.Enabled()[k]
				e := naiveEdge{task: taskName(sys, task), pace: leadsTo.Pace(w.Automata[task.Automaton], task.Label, false)}
				if defect := w.Do(task, choices.Choose); defect != nil {
					t.Fatal(defect)
				}
				for _, owed := range w.Step.Obligations {
					e.owes = append(e.owes, taskName(sys, owed))
				}
				for _, a := range w.Step.Postponed {
					e.excuses = append(e.excuses, taskName(sys, semantics.Task{Automaton: task.Automaton, Label: a}))
				}
				e.to = number(w, s.boot, append(slices.Clone(s.path), sys.Action(task, choices.Choices)))
				g.states[i].edges = append(g.states[i].edges, e)
			}
		}
	}
	return g
}

// A reaction is one line of a random node's table.
type reaction struct {
	Next, Other int // its next number, by its choice
	To, Send    int // Send is a message, if positive
	Rearm, Sync bool
}

// randomSystem draws table-driven nodes, a network and faults.
func randomSystem(t *rapid.T, nodes int) spec.Model {
	const numbers, events = 3, 3
	number := rapid.IntRange(0, numbers-1)
	lines := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) reaction {
		return reaction{
			number.Draw(t, "next"), number.Draw(t, "other"), rapid.IntRange(0, nodes-1).Draw(t, "to"),
			rapid.IntRange(-1, events-1).Draw(t, "send"), rapid.Bool().Draw(t, "rearm"), rapid.Bool().Draw(t, "sync"),
		}
	}), nodes*numbers*events, nodes*numbers*events).Draw(t, "table")
	network := rapid.SampledFrom([]string{"routed", "datagram", "graph", "cellular"}[:min(4, 2*nodes)]).Draw(t, "network")
	links := rapid.SampledFrom([]spec.Discipline{spec.FIFO, spec.Unordered, spec.Persistent}).Draw(t, "links")
	kinds := map[string][]spec.Kind{
		"routed": {spec.NodeFail, spec.LinkFail}, "datagram": {spec.Drop, spec.Duplicate, spec.NodeFail},
		"graph": {spec.NodeFail, spec.LinkFail}, "cellular": {spec.Move, spec.Disconnect, spec.Doze},
	}[network]
	defect, budget := rapid.SampledFrom(kinds).Draw(t, "fault"), rapid.IntRange(spec.Endless, 1).Draw(t, "budget")
	bad, asked, done := number.Draw(t, "bad"), number.Draw(t, "asked"), number.Draw(t, "done")
	paced := rapid.SampledFrom([]spec.Kind{defect, spec.Timer, spec.Deliver, spec.NodeRecover}).Draw(t, "paced")
	pace, resends := rapid.SampledFrom([]spec.Pace{spec.Fair, spec.Optional, spec.Finite}).Draw(t, "pace"), rapid.Bool().Draw(t, "resends")
	handle := func(ctx spec.Context, n *toy.Node, e spec.Event) {
		message, _ := e.(int)
		line := lines[(int(ctx.Self())*numbers+n.N)*events+message]
		n.N = line.Next
		if line.Other > line.Next && ctx.Choose(2) == 1 {
			n.N = line.Other
		}
		// A timer's sends would be endless, except on persistent links.
		endless := line.Rearm && message == 0
		if line.Send > 0 && (!endless || links == spec.Persistent && (network == "routed" || network == "datagram")) {
			ctx.Send(spec.ID(line.To), line.Send)
		}
		if line.Rearm {
			ctx.SetTimer(0, tick{})
		}
		if line.Sync && defect == spec.NodeFail && n.N == 2 {
			*spec.Storage(ctx, 0) = 1
			ctx.Sync()
		}
	}
	return toy.Model(func(s *spec.System) {
		ids := s.Nodes("n", nodes, toy.New(handle, tick{}))
		switch network {
		case "routed":
			s.Routed(links)
		case "datagram":
			s.Datagram(links)
		case "graph":
			s.Graph([]spec.Edge{{A: 0, B: 1}, {A: 0, B: ids[nodes-1]}, {A: ids[nodes-1], B: ids[nodes-2]}})
		case "cellular":
			s.Cellular(ids[:nodes-1], ids[nodes-1:])
		}
		s.Allow(defect, budget, budget)
		if resends {
			s.AssumeResendsArrive()
		}
		last := func(s spec.State) int { return toy.At(s, ids[nodes-1]).N }
		toy.Never(s, func(s spec.State) bool { return toy.At(s, 0).N == 2 && last(s) == bad })
		drawn := spec.Assumption{Text: "drawn", Pace: pace, When: func(o spec.Occasion) bool { return o.Kind == paced }}
		s.LeadsTo("goal", func(s spec.State) bool { return toy.At(s, 0).N == asked }, func(s spec.State) bool { return last(s) == done }, drawn)
		s.EventuallyAlways("settles", func(s spec.State) bool { return last(s) != done }, drawn)
	})
}

func tuned(t *rapid.T, model spec.Model) *checker.Result {
	r, err := checker.Check(t.Context(), model, checker.Options{Workers: rapid.IntRange(1, 3).Draw(t, "workers")})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestSearchAgreesWithANaiveOne(t *testing.T) {
	verdicts := map[checker.Verdict]int{}
	rapid.Check(t, func(t *rapid.T) {
		model := randomSystem(t, rapid.IntRange(2, 3).Draw(t, "nodes"))
		g := naiveSearch(t, model, 300)
		if g == nil {
			t.Skip("too large")
		}
		r := tuned(t, model)
		got, want := fmt.Sprint(r.States, " states, ", r.Finding("never").Verdict), fmt.Sprint(len(g.states), " states, proved")
		if f := r.Finding("never"); f.Length != nil {
			got += fmt.Sprint(" in ", *f.Length)
		}
		if i := slices.IndexFunc(g.states, func(s naiveState) bool { return s.bad }); i >= 0 {
			want = fmt.Sprint(len(g.states), " states, violated in ", len(g.states[i].path))
		}
		verdicts[r.Finding("never").Verdict]++
		if got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
	requireBoth(t, verdicts)
}

func requireBoth(t *testing.T, verdicts map[checker.Verdict]int) {
	t.Helper()
	if verdicts[checker.Proved] < 5 || verdicts[checker.Violated] < 5 {
		t.Errorf("the random systems are too much alike: %v", verdicts)
	}
}

// pending lists the states in which the goal can be pending.
func (g *naiveGraph) pending() (states []int) {
	for i, s := range g.states {
		if s.asked && !s.done {
			states = append(states, i)
		}
	}
	for i := 0; i < len(states); i++ {
		for _, e := range g.states[states[i]].edges {
			if !g.states[e.to].done && !slices.Contains(states, e.to) {
				states = append(states, e.to)
			}
		}
	}
	return states
}

// hasFairRun tries every set of some states as those that a run visits for ever. One of them must be wanted.
func (g *naiveGraph) hasFairRun(among []int, wanted func(state int) bool) bool {
	for set := uint(1); set < 1<<len(among); set++ {
		var states []int
		for rest := set; rest != 0; rest &= rest - 1 {
			states = append(states, among[bits.TrailingZeros(rest)])
		}
		if slices.ContainsFunc(states, wanted) && g.isFair(states) {
			return true
		}
	}
	return false
}

// isFair reports whether some fair run visits exactly these states for ever.
func (g *naiveGraph) isFair(states []int) bool {
	type arc struct {
		from int
		naiveEdge
	}
	var arcs []arc
	fairIn := map[string]map[int]bool{}
	for _, from := range states {
		for _, e := range g.states[from].edges {
			if slices.Contains(states, e.to) && e.pace != step.Finite {
				arcs = append(arcs, arc{from, e})
			}
			if e.pace == step.Fair {
				if fairIn[e.task] == nil {
					fairIn[e.task] = map[int]bool{}
				}
				fairIn[e.task][from] = true
			}
		}
	}
	var taken []string
	for before := -1; before != len(arcs); {
		before, taken = len(arcs), nil
		for _, a := range arcs {
			taken = append(append(taken, a.task), a.excuses...)
		}
		arcs = slices.DeleteFunc(arcs, func(a arc) bool {
			return slices.ContainsFunc(a.owes, func(owed string) bool { return !slices.Contains(taken, owed) })
		})
	}
	for task, in := range fairIn {
		if len(in) == len(states) && !slices.Contains(taken, task) {
			return false
		}
	}
	forward, backward := map[int]bool{states[0]: true}, map[int]bool{states[0]: true}
	for range states {
		for _, a := range arcs {
			forward[a.to], backward[a.from] = forward[a.to] || forward[a.from], backward[a.from] || backward[a.to]
		}
	}
	return !slices.ContainsFunc(states, func(s int) bool { return !forward[s] || !backward[s] })
}

func TestLivenessAgreesWithBruteForce(t *testing.T) {
	verdicts := map[checker.Verdict]int{}
	rapid.Check(t, func(t *rapid.T) {
		model := randomSystem(t, rapid.IntRange(1, 2).Draw(t, "nodes"))
		g := naiveSearch(t, model, 60)
		if g == nil || len(g.pending()) == 0 || len(g.pending()) > 11 {
			t.Skip("too large, or never asked")
		}
		want, r := checker.Proved, tuned(t, model)
		if g.hasFairRun(g.pending(), func(int) bool { return true }) {
			want = checker.Violated
		}
		verdicts[want]++
		if r.Finding("goal").Verdict != want {
			t.Fatalf("want %s:\n%v", want, r)
		}
	})
	requireBoth(t, verdicts)
}

func TestEventuallyAlwaysAgreesWithBruteForce(t *testing.T) {
	verdicts := map[checker.Verdict]int{}
	rapid.Check(t, func(t *rapid.T) {
		model := randomSystem(t, rapid.IntRange(1, 2).Draw(t, "nodes"))
		g := naiveSearch(t, model, 11)
		if g == nil {
			t.Skip("too large")
		}
		var all []int
		for state := range g.states {
			all = append(all, state)
		}
		lapses := func(state int) bool { return g.states[state].done }
		want := checker.Proved
		if g.hasFairRun(all, lapses) {
			want = checker.Violated
		}
		if slices.ContainsFunc(all, lapses) {
			verdicts[want]++
		}
		if r := tuned(t, model); r.Finding("settles").Verdict != want {
			t.Fatalf("want %s:\n%v", want, r)
		}
	})
	requireBoth(t, verdicts)
}

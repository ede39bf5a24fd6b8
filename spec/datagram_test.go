package spec_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/spec"
)

// A dispatch is the call to send some text.
type dispatch struct {
	to   spec.ID
	text string
}

// A correspondent sends what it is told to, and a last word to its own address.
type correspondent struct {
	at    spec.ID
	heard []string
}

func (c *correspondent) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Entered:
		c.at = e.At
	case spec.Leaving:
		if e.Disconnecting {
			ctx.Send(c.at, "last word")
		}
	case dispatch:
		ctx.Send(e.to, e.text)
	case string:
		c.heard = append(c.heard, fmt.Sprintf("%s from %d", e, ctx.From()))
	}
}

type dispatcher struct{}

func (*dispatcher) Observe(spec.Observation) {}

func (*dispatcher) Calls() (requests, followUps []spec.Event) {
	for to := range spec.ID(7) {
		requests = append(requests, dispatch{to, "a"}, dispatch{to, "b"})
	}
	return requests, nil
}

// postalModel has the IDs h0=0, h1=1, post=2, addr0=3, addr1=4, addr2=5 and all=6.
func postalModel(links spec.Discipline, more func(*spec.System)) spec.Model {
	return spec.Model{Name: "postal", Build: func(s *spec.System) {
		construct := func(spec.Context) spec.Node { return &correspondent{} }
		hosts := s.Nodes("h", 2, construct)
		nodes := append(slices.Clone(hosts), s.Node("post", construct))
		s.Datagram(links)
		s.Addresses(hosts, 1)
		s.Multicast("all", hosts)
		s.Clients(nodes, func(spec.ID) spec.Client { return &dispatcher{} })
		for _, kind := range []spec.Kind{spec.Request, spec.Move, spec.Disconnect, spec.Drop, spec.Duplicate, spec.LinkFail, spec.NodeFail} {
			s.Allow(kind, spec.Endless, spec.Endless)
		}
		if more != nil {
			more(s)
		}
	}}
}

func dispatching(node, to, text string) spec.Action {
	return spec.Action{Kind: spec.Request, Node: node, What: fmt.Sprintf("dispatch{to: %s, text: %q}", to, text)}
}

func linkStep(kind spec.Kind, node, peer, text string) spec.Action {
	a := spec.Action{Kind: kind, Node: node, Peer: peer}
	if text != "" {
		a.What = fmt.Sprintf("%q", text)
	}
	return a
}

func cuttingH1(choices ...int) spec.Action {
	return spec.Action{Kind: spec.LinkFail, Node: "h1", Choices: choices}
}

func playPostal(t *testing.T, model spec.Model, settings spec.Settings, script ...spec.Action) *spec.Run {
	t.Helper()
	run, err := model.Start(settings)
	for _, a := range script {
		if err == nil {
			err = run.Do(a)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestDatagramFates(t *testing.T) {
	const fromAll, oneWay, bothWays = 0, 1, 2
	leaves := func(host string) spec.Action { return linkStep(spec.Move, host, "", "") }
	arrives := func(host, at string) spec.Action { return linkStep(spec.Join, host, at, "") }
	toH1 := dispatching("post", "addr1", "a")
	for name, c := range map[string]struct {
		script []spec.Action
		more   func(*spec.System)
		want   [3][]string // what h0, h1 and post hear in the end
	}{
		"the sender is an address": {script: []spec.Action{dispatching("h0", "addr1", "a")}, want: [3][]string{1: {"a from 3"}}},
		"a drop":                   {script: []spec.Action{toH1, linkStep(spec.Drop, "h1", "post", "a")}},
		"a duplicate": {
			script: []spec.Action{toH1, linkStep(spec.Duplicate, "h1", "post", "a")},
			want:   [3][]string{1: {"a from 2", "a from 2"}},
		},
		"overtaking": {
			script: []spec.Action{toH1, dispatching("post", "addr1", "b"), linkStep(spec.Deliver, "h1", "post", "b")},
			want:   [3][]string{1: {"b from 2", "a from 2"}},
		},
		"mail does not follow a host": {script: []spec.Action{toH1, leaves("h1"), arrives("h1", "addr2")}},
		"the next holder gets the mail": {
			script: []spec.Action{toH1, leaves("h1"), toH1, leaves("h0"), arrives("h0", "addr1")},
			want:   [3][]string{0: {"a from 2", "a from 2"}},
		},
		"one parked copy": {
			script: []spec.Action{toH1, leaves("h1"), toH1, dispatching("post", "addr1", "b"), arrives("h1", "addr1")},
			more:   (*spec.System).ParkOneCopy, want: [3][]string{1: {"a from 2", "b from 2"}},
		},
		"a last word stays at the old address": {
			script: []spec.Action{linkStep(spec.Disconnect, "h1", "", ""), linkStep(spec.Reconnect, "h1", "addr2", ""), leaves("h0"), arrives("h0", "addr1")},
			want:   [3][]string{0: {"last word from 4"}},
		},
		"a node that is down loses mail": {script: []spec.Action{
			dispatching("h0", "post", "a"), linkStep(spec.NodeFail, "post", "", ""),
			linkStep(spec.Deliver, "post", "addr0", "a"), linkStep(spec.NodeRecover, "post", "", ""),
		}},
		"a multicast": {script: []spec.Action{dispatching("post", "all", "a")}, want: [3][]string{{"a from 2"}, {"a from 2"}}},
		"a multicast misses a host that is away": {
			script: []spec.Action{leaves("h1"), dispatching("post", "all", "a"), arrives("h1", "addr1")},
			want:   [3][]string{0: {"a from 2"}},
		},
		"a cut from all": {script: []spec.Action{cuttingH1(fromAll), toH1, dispatching("h1", "post", "a")}},
		"a cut one way": {
			script: []spec.Action{cuttingH1(oneWay, 2), toH1, dispatching("h1", "post", "a"), dispatching("h0", "addr1", "b")},
			want:   [3][]string{1: {"b from 3"}, 2: {"a from 4"}},
		},
		"a cut both ways": {script: []spec.Action{cuttingH1(bothWays, 2), toH1, dispatching("h1", "post", "a")}},
		"a healed cut": {
			script: []spec.Action{cuttingH1(oneWay, 2), toH1, linkStep(spec.LinkRecover, "h1", "post", ""), dispatching("post", "addr1", "b")},
			want:   [3][]string{1: {"b from 2"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			run := playPostal(t, postalModel(spec.Unordered, c.more), nil, c.script...)
			for {
				enabled := run.Enabled()
				i := slices.IndexFunc(enabled, func(a spec.Action) bool { return a.Kind == spec.Deliver })
				if i < 0 {
					break
				}
				if err := run.Do(enabled[i]); err != nil {
					t.Fatal(err)
				}
			}
			var got [3][]string
			for id, node := range spec.All[*correspondent](run.State()) {
				got[id] = node.heard
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("heard (-want +got):\n%s", diff)
			}
		})
	}
}

func TestDatagramRefusals(t *testing.T) {
	run := playPostal(t, postalModel(spec.Unordered, nil), nil, linkStep(spec.Move, "h1", "", ""))
	if err := run.Do(linkStep(spec.Join, "h1", "addr0", "")); err == nil {
		t.Error("a host took an address that another holds")
	}
	if err := run.Do(dispatching("post", "h0", "a")); err == nil || !strings.Contains(err.Error(), "not to an address") {
		t.Errorf("a send to a host's own ID gave %v", err)
	}
	for want, build := range map[string]func(*spec.System){
		"after Datagram":  func(s *spec.System) { s.Multicast("all", nil) },
		"after Addresses": func(s *spec.System) { s.Datagram(spec.FIFO); s.ParkOneCopy() },
		"after Forget": func(s *spec.System) {
			s.Datagram(spec.Persistent)
			s.Widen("text", func(spec.Event) []spec.Event { return nil })
		},
		"both a text": func(s *spec.System) { s.Datagram(spec.Persistent); s.Forget("text", nil) },
	} {
		if _, err := (spec.Model{Build: build}).Start(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestForgetKnowsWhatIsOver(t *testing.T) {
	model := postalModel(spec.Persistent, func(s *spec.System) {
		s.Forget("a is useless after the last crash", func(at spec.Local, m spec.Event) bool { return m == "a" && at.Spared(spec.NodeFail) })
	})
	run := playPostal(t, model, spec.Settings{"node-failures": "1", "moves": "1", "disconnects": "0"})
	for _, c := range []struct {
		action spec.Action
		want   int // messages in flight after it
	}{
		{dispatching("h0", "post", "a"), 1},
		{dispatching("h0", "post", "a"), 1},
		{linkStep(spec.Deliver, "post", "addr0", "a"), 1},
		{linkStep(spec.NodeFail, "post", "", ""), 1},
		{linkStep(spec.NodeRecover, "post", "", ""), 0},
		{dispatching("post", "addr2", "b"), 1},
		{dispatching("post", "addr1", "b"), 2},
		{linkStep(spec.Move, "h1", "", ""), 2},
		{linkStep(spec.Join, "h1", "addr2", ""), 1}, // nobody can come to addr1 any more
	} {
		if err := run.Do(c.action); err != nil {
			t.Fatal(err)
		}
		got := 0
		for range spec.InFlight[string](run.State()) {
			got++
		}
		if got != c.want {
			t.Fatalf("after %s, %d messages are in flight, want %d", c.action, got, c.want)
		}
	}
}

// A beacon sends 2 again and again, and keeps the lowest number that it gets.
type beacon struct{ lowest int }

func (b *beacon) Handle(ctx spec.Context, event spec.Event) {
	if n, ok := event.(int); ok {
		b.lowest = min(b.lowest, n)
		return
	}
	ctx.Send(ctx.Self(), 2)
	ctx.SetTimer(time.Second, "again")
}

func TestWidenAddsRunsButNoDuties(t *testing.T) {
	lowest := func(st spec.State) int { return st.Node(0).Node().(*beacon).lowest }
	result, err := checker.Check(t.Context(), spec.Model{Name: "beacon", Build: func(s *spec.System) {
		s.Node("n", func(ctx spec.Context) spec.Node {
			ctx.SetTimer(time.Second, "again")
			return &beacon{lowest: 3}
		})
		s.Datagram(spec.Persistent)
		s.AssumeResendsArrive()
		s.Forget("nothing is useless", func(spec.Local, spec.Event) bool { return false })
		s.Widen("1 may come with 2", func(m spec.Event) []spec.Event { return []spec.Event{m, 1} })
		s.LeadsTo("gets-2", nil, func(st spec.State) bool { return lowest(st) <= 2 })
		s.LeadsTo("gets-1", nil, func(st spec.State) bool { return lowest(st) == 1 })
		s.Invariant("never-1", func(st spec.State) error {
			if lowest(st) == 1 {
				return errors.New("it got 1")
			}
			return nil
		})
	}}, checker.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]checker.Verdict{"gets-2": checker.Proved, "gets-1": checker.Violated, "never-1": checker.Violated} {
		if got := result.Finding(name).Verdict; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	if want := []string{"nothing is useless", "1 may come with 2"}; !slices.Equal(result.Assumptions, want) {
		t.Errorf("the result assumes %q, want %q", result.Assumptions, want)
	}
}

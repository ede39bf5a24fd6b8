package spec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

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
func postalModel(links spec.Discipline, more func(*spec.Datagram)) spec.Model {
	return spec.Model{Name: "postal", Build: func(s *spec.System) {
		construct := func(spec.Context) spec.Node { return &correspondent{} }
		hosts := s.Nodes("h", 2, construct)
		nodes := append(slices.Clone(hosts), s.Node("post", construct))
		network := s.Datagram(links)
		network.Addresses(hosts, 1)
		network.Multicast("all", hosts)
		s.Clients(nodes, func(spec.ID) spec.Client { return &dispatcher{} })
		for _, kind := range []spec.Kind{spec.Request, spec.Move, spec.Disconnect, spec.Drop, spec.Duplicate, spec.LinkFail, spec.NodeFail} {
			s.Allow(kind, spec.Endless, spec.Endless)
		}
		if more != nil {
			more(network)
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
		more   func(*spec.Datagram)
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
			more:   (*spec.Datagram).ParkOneCopy, want: [3][]string{1: {"a from 2", "b from 2"}},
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
	twice := spec.Model{Build: func(s *spec.System) {
		network := s.Datagram(spec.FIFO)
		network.Addresses(nil, 1)
		network.Addresses(nil, 1)
	}}
	if _, err := twice.Start(nil); err == nil || !strings.Contains(err.Error(), "only once") {
		t.Errorf("two calls of Addresses gave %v", err)
	}
}

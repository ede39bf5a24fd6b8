package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
	"github.com/roamcheck/roamcheck/traces/replay"
)

// A greeter says hello to its peer when its client calls, and checks that notices alternate.
type greeter struct {
	peer spec.ID
	down bool
}

type hello struct{}

func (g *greeter) Handle(ctx spec.Context, event spec.Event) {
	switch event.(type) {
	case spec.Acquire:
		ctx.Send(g.peer, hello{})
	case spec.LinkDown, spec.LinkUp:
		if _, down := event.(spec.LinkDown); down == g.down {
			panic("two notices in a row say the same")
		}
		g.down = !g.down
	case hello:
		if g.down {
			panic("a message came on a link that is down")
		}
	}
}

type chatter struct{}

func (*chatter) Observe(spec.Observation)                  {}
func (*chatter) Calls() (requests, followUps []spec.Event) { return []spec.Event{spec.Acquire{}}, nil }

var greeters = spec.Model{Build: func(s *spec.System) {
	ids := s.Nodes("n", s.Int("nodes", spec.Size{Check: 2}), func(ctx spec.Context) spec.Node {
		return &greeter{peer: (ctx.Self() + 1) % 2, down: ctx.Restarted()}
	})
	s.Graph([]spec.Edge{{A: 0, B: 1}})
	s.Clients(ids, func(spec.ID) spec.Client { return &chatter{} })
	s.Allow(spec.Request, 3, 3)
	s.Allow(spec.NodeFail, 2, 2)
	s.Allow(spec.LinkFail, 2, 2)
	s.Invariant("views-catch-up", func(s spec.State) error {
		for range spec.InFlight[spec.Event](s) {
			return nil
		}
		for id, g := range spec.All[*greeter](s) {
			if g.down == (s.Node(g.peer).Up() && !s.Node(id).Cut(g.peer)) {
				return fmt.Errorf("%v has read every notice, and is wrong about its link", id)
			}
		}
		return nil
	})
}}

func TestGraphNoticesAlternateAndTellTheTruth(t *testing.T) {
	roamcheck.Check(t, greeters, roamcheck.Set("requests", 1))
}

func TestGraphFailures(t *testing.T) {
	for name, script := range map[string]string{
		"a link loses messages both ways and keeps notices": `
request at n0: Acquire
request at n1: Acquire
link-fail at n0 with n1
	hello from n1 never reaches n0
	hello from n0 never reaches n1
link-recover at n0 with n1
link-fail at n0 with n1
show n1
	(from n0) = LinkDown{Peer: n0}, LinkUp{Peer: n0}, LinkDown{Peer: n0}`,

		"an end with an unread notice of failure sends in vain": `
link-fail at n0 with n1
link-recover at n0 with n1
request at n0: Acquire
	hello from n0 never reaches n1
deliver at n0 from n1
request at n0: Acquire
show n1
	(from n0) = LinkDown{Peer: n0}, LinkUp{Peer: n0}, hello`,

		"a crash loses unread input, and its notice follows what was sent": `
request at n0: Acquire
request at n1: Acquire
node-fail at n0
	hello from n1 never reaches n0
request at n1: Acquire
	hello from n1 never reaches n0
show n1
	(from n0) = hello, LinkDown{Peer: n0}`,

		"a crash may lose what was sent": `
request at n0: Acquire
node-fail at n0 choosing 1
show n1
	(from n0) = LinkDown{Peer: n0}`,

		"a link is up only when it and both ends work": `
node-fail at n0
link-fail at n0 with n1
node-recover at n0
show n1
	(from n0) = LinkDown{Peer: n0}
link-recover at n0 with n1
show n0
	(from n1) = LinkUp{Peer: n1}
show n1
	(from n0) = LinkDown{Peer: n0}, LinkUp{Peer: n0}`,
	} {
		t.Run(name, func(t *testing.T) {
			if trace := playGreeters(t, script); trace.Violation {
				t.Error(trace.Story())
			}
		})
	}
}

func TestGraphRefusesASendToAStranger(t *testing.T) {
	if trace := playGreeters(t, "set nodes=3\nrequest at n2: Acquire"); !strings.Contains(trace.Summary, "not its neighbour") {
		t.Error(trace.Story())
	}
}

func playGreeters(t *testing.T, steps string) *traces.Trace {
	t.Helper()
	script, err := replay.ReadScript("script", strings.NewReader("model greeters\n"+steps))
	if err != nil {
		t.Fatal(err)
	}
	trace, err := script.Run(greeters)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

package messaging

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/impl/internal/family"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
)

// set turns "a=1 b=2" into options.
func set(settings string, more ...roamcheck.Option) []roamcheck.Option {
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		more = append(more, roamcheck.Set(name, value))
	}
	return more
}

// refute returns the shortest run that breaks a property.
func refute(t *testing.T, model spec.Model, property, settings string) *traces.Trace {
	t.Helper()
	model.Breaks = property
	result := roamcheck.Check(t, model, set(settings, roamcheck.Only(property))...)
	if t.Failed() {
		t.FailNow()
	}
	return result.Finding(property).Trace
}

// modelOf runs a design at the size of the repaired name server.
func modelOf(d design) spec.Model {
	return family.Algorithm{Build: d.build, Size: nameServer.Size}.Model(nil)
}

func count(trace *traces.Trace, kind spec.Kind) (steps int) {
	for _, step := range trace.Steps {
		if step.Event.Kind == kind {
			steps++
		}
	}
	return steps
}

func TestThePrintedProtocolHasTheFaults(t *testing.T) {
	for name, c := range map[string]struct{ property, settings string }{
		"reused-address":       {"addressee-only", "hosts=3 disconnects=2"},
		"stranded-message":     {"eventual-delivery", ""},
		"overtaking":           {"in-order", "requests=2"},
		"marked-off":           {"directory-convergence", ""},
		"repeated-retry":       {"at-most-once", "disconnects=0 drops=1 tries=2"},
		"emptied-queue":        {"nothing-lost", "moves=1"},
		"unacknowledged-store": {"nothing-lost", "drops=1"},
		"no-password":          {"admission", "stranger=present"},
		"unmirrored-queue":     {"nothing-lost", "node-failures=1"},
		"no queue is one":      {"linearizable", ""},
	} {
		t.Run(name, func(t *testing.T) { refute(t, Printed, c.property, c.settings) })
	}
}

func TestThePrintedProtocolWorksWhileAllStay(t *testing.T) {
	model := Printed
	model.Breaks = ""
	roamcheck.Check(t, model, set("disconnects=0 requests=3 timing=patient")...)
}

// Updates have no version, but the periodic refresh makes up for that.
func TestTheRefreshHealsReorderedUpdates(t *testing.T) {
	model := Printed
	model.Breaks = ""
	roamcheck.Check(t, model, set("requests=0 links=unordered timing=patient", roamcheck.Only("directory-convergence"))...)
}

func TestMailIsLostIfBothServersMayCrash(t *testing.T) {
	trace := refute(t, NameServer, "nothing-lost", "crashes=any node-failures=2")
	if crashes := count(trace, spec.NodeFail); crashes != 2 {
		t.Errorf("the mail is lost after %d crashes, want 2", crashes)
	}
}

func TestOtherSettings(t *testing.T) {
	for _, settings := range []string{
		"node-failures=0 start=empty multicast=on",
		"node-failures=0 roster=changing",
	} {
		t.Run(settings, func(t *testing.T) { roamcheck.Check(t, NameServer, set(settings)...) })
	}
}

// A mutant spoils one rule of the server, by changing what it is told.
type mutant struct {
	*server
	rule string
}

func (s *mutant) Handle(ctx spec.Context, event spec.Event) {
	l, _ := event.(envelope)
	h, isHeartbeat := l.record.(heartbeat)
	switch {
	case s.rule == "believes an old heartbeat" && isHeartbeat:
		h.yourBoot = s.disk.boot
		event = envelope{l.peer, h}
	case s.rule == "overlooks a restart" && isHeartbeat:
		s.partnerBoot = max(s.partnerBoot, h.boot)
	case s.rule == "admits anybody" && s.site.isMember(l.peer) && l.record != nil:
		event = envelope{s.partner(), l.record}
	}
	s.server.Handle(ctx, event)
}

// The proofs would be worth little if their links or their pooling of old packets hid these.
func TestMutantsAreCaughtWhereTheProofsAreMade(t *testing.T) {
	spoil := func(rule string) design {
		return design{server: func(_ spec.Context, s *server) spec.Node { return &mutant{s, rule} }}
	}
	for name, c := range map[string]struct {
		design
		property, settings string
	}{
		"believes an old heartbeat": {spoil("believes an old heartbeat"), "mirrored", ""},
		"overlooks a restart":       {spoil("overlooks a restart"), "mirrored", ""},
		"admits anybody":            {spoil("admits anybody"), "admission", "roster=changing"},
		"pushes only once": {design{
			server: func(_ spec.Context, s *server) spec.Node { return &pushAtStartUp{s} },
		}, "eventual-delivery", "node-failures=0"},
		"any order": {design{
			member: func(m *member) spec.Node { return &anyOrder{m} },
		}, "linearizable", "node-failures=0 requests=2"},
	} {
		t.Run(name, func(t *testing.T) { refute(t, modelOf(c.design), c.property, c.settings) })
	}
}

// reached returns every combination of the states of members and servers that a search meets.
func reached(t *testing.T, settings string, options ...roamcheck.Option) map[string]bool {
	var lock sync.Mutex
	seen := map[string]bool{}
	roamcheck.Check(t, spec.Model{Build: func(s *spec.System) {
		g := repaired.install(s, family.Parse(nameServer.Size))
		g.addUsers(s, 1)
		s.Invariant("record", func(st spec.State) error {
			var text []byte
			for _, id := range g.members {
				m := running[member](st.Node(id))
				text = fmt.Append(text, m.directory, m.boxes, m.received, m.unanswered)
			}
			for _, id := range g.servers {
				if s := running[server](st.Node(id)); s != nil {
					text = fmt.Append(text, int(id), s.directory, s.boxes, s.partnerBoot, s.recovered, s.disk.boot)
				}
			}
			lock.Lock()
			defer lock.Unlock()
			seen[string(text)] = true
			return nil
		})
	}}, set(settings, options...)...)
	return seen
}

func poolingLosesNoState(t *testing.T, settings string) {
	pooled, exact := reached(t, settings), reached(t, settings, roamcheck.Unreduced())
	for state := range exact {
		if !pooled[state] {
			t.Fatalf("pooling loses the state %s", state)
		}
	}
	t.Logf("%d combinations of node states, and %d with pooling", len(exact), len(pooled))
}

func TestPoolingLosesNoState(t *testing.T) {
	poolingLosesNoState(t, "node-failures=0")
	poolingLosesNoState(t, "requests=0")
}

func fuzzWithEveryFault(t *testing.T, model spec.Model, options ...roamcheck.Option) {
	result := roamcheck.Fuzz(t, model, options...)
	for _, kind := range []spec.Kind{spec.Drop, spec.Duplicate, spec.Move, spec.Disconnect, spec.NodeFail, spec.LinkFail} {
		if result.Verdict == checker.Passed && result.Events[kind.String()] == 0 {
			t.Errorf("no run had a step of the kind %s", kind)
		}
	}
}

func TestFuzzMeetsEveryFault(t *testing.T) {
	fuzzWithEveryFault(t, Hierarchy, set("zones=5 hosts=7", roamcheck.Runs(10))...)
}

func TestZonesFormATree(t *testing.T) {
	path := []int{7}
	for len(path) < 10 && path[len(path)-1] != 5 {
		path = append(path, towards(path[len(path)-1], 5))
	}
	if want := []int{7, 3, 1, 0, 2, 5}; !slices.Equal(path, want) {
		t.Errorf("the path is %v, want %v", path, want)
	}
}

func TestAWireDropsWhatIsNotSealedForIt(t *testing.T) {
	const sender, other, primary spec.ID = 0, 1, 2
	w := wire{site: site{size: 2, zones: 1}}
	w.install(primary)
	honest := packet{from: sender, to: primary, records: []any{ack{pair{other, sender}, 1}}}.sealed(serverSecret.password(sender))
	if !w.accepts(primary, honest) {
		t.Error("it drops an honest packet")
	}
	altered := honest
	altered.records = []any{ack{pair{other, sender}, 2}}
	for name, p := range map[string]packet{
		"an altered record":         altered,
		"another member's password": honest.sealed(serverSecret.password(other)),
		"the group's key":           honest.sealed(serverSecret.groupKey()),
		"a multicast":               packet{from: primary + 1, to: everyone}.sealed(serverSecret.groupKey()),
	} {
		if w.accepts(primary, p) {
			t.Errorf("it accepts %s", name)
		}
	}
}

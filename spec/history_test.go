package spec_test

import (
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/internal/engine/verdict"
	"github.com/roamcheck/roamcheck/spec"
)

// A frontend passes its client's calls to a server. If it caches, it answers reads itself.
type frontend struct {
	server spec.ID
	caches bool
	cached any
}

func (f *frontend) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Reply:
		if f.caches {
			f.cached = e.Value
		}
		ctx.Emit(e)
	default:
		if e == (spec.Read{}) && f.cached != nil {
			ctx.Emit(spec.Reply{Value: f.cached})
		} else {
			ctx.Send(f.server, e)
		}
	}
}

// A backend is a register and a queue, or a stack if it is wrong.
type backend struct {
	value int
	queue []int
	stack bool
}

func (b *backend) Handle(ctx spec.Context, event spec.Event) {
	var reply spec.Reply
	switch e := event.(type) {
	case spec.Read:
		reply.Value = b.value
	case spec.Write:
		b.value = e.Value
	case spec.Enqueue:
		if b.stack {
			b.queue = append([]int{e.Value}, b.queue...)
		} else {
			b.queue = append(b.queue, e.Value)
		}
	case spec.Dequeue:
		if len(b.queue) > 0 {
			reply.Value, b.queue = b.queue[0], b.queue[1:]
		}
	}
	ctx.Send(ctx.From(), reply)
}

func served(broken bool, service func(*spec.System, []spec.ID)) spec.Model {
	m := spec.Model{Build: func(s *spec.System) {
		server := s.Node("server", func(spec.Context) spec.Node { return &backend{stack: broken} })
		service(s, s.Nodes("c", 2, func(spec.Context) spec.Node { return &frontend{server: server, caches: broken} }))
		s.Datagram(spec.Unordered)
		s.Allow(spec.Request, 2, 6)
		s.Allow(spec.Drop, 1, 1) // so that some calls never return, with or without their effect
	}}
	if broken {
		m.Breaks = "linearizable"
	}
	return m
}

func TestReadyServicesInBothEngines(t *testing.T) {
	for name, service := range map[string]func(*spec.System, []spec.ID){"register": (*spec.System).Register, "queue": (*spec.System).Queue} {
		t.Run(name, func(t *testing.T) {
			roamcheck.Verify(t, served(false, service), roamcheck.Runs(200))
			for _, engine := range []func(*testing.T, spec.Model, ...roamcheck.Option) *checker.Result{roamcheck.Check, roamcheck.Fuzz} {
				history := engine(t, served(true, service)).Finding("linearizable").Trace.History
				if n := len(history.Partitions[0].Operations); n != 3 {
					t.Errorf("the history has %d operations, want the 3 that are needed", n)
				}
			}
		})
	}
}

type granter struct{}

func (*granter) Handle(ctx spec.Context, event spec.Event) {
	if _, ok := event.(spec.Acquire); ok {
		ctx.Emit(spec.Granted{})
	}
}

func TestLinearizableLock(t *testing.T) {
	lock := func(nodes int) func(*spec.System) {
		return func(s *spec.System) {
			s.Lock(s.Nodes("n", nodes, func(spec.Context) spec.Node { return &granter{} })).Linearizable()
			s.Allow(spec.NodeFail, 1, 1)
		}
	}
	roamcheck.Verify(t, spec.Model{Build: lock(1)}, roamcheck.Runs(200))
	roamcheck.Check(t, spec.Model{Build: lock(2), Breaks: "linearizable"})
	roamcheck.Fuzz(t, spec.Model{Build: lock(2), Breaks: "linearizable"})
}

func TestOwnPorcupineModel(t *testing.T) {
	check := func(step func(state, input, output any) (bool, any), settings spec.Settings) *checker.Result {
		t.Helper()
		r, err := checker.Check(t.Context(), served(false, func(s *spec.System, clients []spec.ID) {
			s.Service(clients, porcupine.Model{Init: func() any { return []int{0} }, Step: step},
				func(fresh int) []spec.Event { return []spec.Event{spec.Read{}, spec.Write{Value: fresh}} })
		}), checker.Options{Settings: settings})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	register := func(state, input, output any) (bool, any) {
		if write, ok := input.(spec.Write); ok {
			return true, []int{write.Value}
		}
		return output.(int) == state.([]int)[0], state // panics on a read that has not returned
	}
	if r := check(register, nil); r.Verdict != checker.Proved {
		t.Errorf("a model with slice states that knows nothing of open calls:\n%v", r)
	}
	if r := check(register, spec.Settings{"requests": "endless"}); r.Verdict != checker.Incomplete {
		t.Errorf("endless histories:\n%v", r)
	}
	r := check(func(_, _, _ any) (bool, any) { panic("boom") }, nil)
	if f := r.Finding(checker.WellBehaved); f == nil || !strings.Contains(f.Reason, "boom") || len(f.Trace.Steps) != 3 {
		t.Errorf("a model that panics:\n%v", r)
	}
}

// openWrites has many writes that never return, and then a read that gives a value.
func openWrites(read int) spec.Model {
	const writers = 16
	return spec.Model{Build: func(s *spec.System) {
		s.Nodes("n", writers+1, func(ctx spec.Context) spec.Node {
			if ctx.Self() < writers {
				ctx.Emit(spec.Write{Value: int(ctx.Self()) + 1})
			} else {
				ctx.Emit(spec.Read{})
				ctx.Emit(spec.Reply{Value: read})
			}
			return &granter{}
		})
		s.Linearizable(spec.RegisterModel(), func(o spec.Observation) (input, output any) {
			if reply, ok := o.Event.(spec.Reply); ok {
				return nil, reply
			}
			return o.Event, nil
		})
	}}
}

func TestOpenCallsThatHadNoEffectAreEasyToJudge(t *testing.T) { roamcheck.Check(t, openWrites(0)) }

func TestHistoryTooHardToJudgeIsIncomplete(t *testing.T) {
	model := openWrites(-1)
	searched, err := checker.Check(t.Context(), model, checker.Options{})
	if err != nil {
		t.Fatal(err)
	}
	fuzzed, err := fuzz.Run(t.Context(), model, fuzz.Options{Runs: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []*checker.Result{searched, fuzzed} {
		if r.Verdict != checker.Incomplete || r.Properties[0].Reason != verdict.TooHard {
			t.Errorf("want it too hard:\n%v", r)
		}
	}
}

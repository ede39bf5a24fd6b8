package fuzz_test

import (
	"slices"
	"testing"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/fuzz"
	runs "github.com/roamcheck/roamcheck/internal/campaign"
	"github.com/roamcheck/roamcheck/spec"
)

type (
	version struct {
		count  int
		writer spec.ID
		call   int
		value  int
	}
	// An ask offers a version, and its answer says which one the replica then has.
	ask struct {
		round int
		version
	}
	answer ask
)

func (v version) before(w version) bool {
	return slices.Compare([]int{v.count, int(v.writer), v.call}, []int{w.count, int(w.writer), w.call}) < 0
}

// A replica is one of a register on majorities. Each call reads from a majority, and then writes to one.
type replica struct {
	bug     string
	stored  *replicaDisk
	call    spec.Event
	writing bool
	latest  version
	answers int
}

type replicaDisk struct {
	round int
	version
}

const replicas = 5

func (r *replica) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Read, spec.Write:
		r.call = e
		r.writing = false
		r.latest = version{}
		r.askAll(ctx)
	case ask:
		if r.stored.before(e.version) {
			r.stored.version = e.version
		}
		if r.bug != "answer before sync" {
			ctx.Sync()
		}
		ctx.Send(ctx.From(), answer{e.round, r.stored.version})
		ctx.Sync()
	case answer:
		if e.round != r.stored.round || r.call == nil {
			return
		}
		if !r.writing && r.latest.before(e.version) {
			r.latest = e.version
		}
		r.answers++
		if r.answers > replicas/2 {
			r.endRound(ctx)
		}
	}
}

func (r *replica) askAll(ctx spec.Context) {
	r.answers = 0
	r.stored.round++
	ctx.Sync()
	for peer := range spec.ID(replicas) {
		ctx.Send(peer, ask{r.stored.round, r.latest})
	}
}

func (r *replica) endRound(ctx spec.Context) {
	write, isWrite := r.call.(spec.Write)
	switch {
	case isWrite && r.writing:
		r.call = nil
		ctx.Emit(spec.Reply{})
	case !isWrite && (r.writing || r.bug == "no write-back"):
		r.call = nil
		ctx.Emit(spec.Reply{Value: r.latest.value})
	default:
		if isWrite {
			r.latest = version{r.latest.count + 1, ctx.Self(), r.stored.round, write.Value}
		}
		r.writing = true
		r.askAll(ctx)
	}
}

func majorities(bug string) spec.Model {
	return spec.Model{Name: "majorities", Build: func(s *spec.System) {
		s.Register(s.Nodes("n", replicas, func(ctx spec.Context) spec.Node {
			return &replica{bug: bug, stored: spec.Storage(ctx, replicaDisk{})}
		}))
		s.Datagram(spec.Unordered)
		s.Allow(spec.NodeFail, 3, 3)
	}}
}

// Each of these needs calls that follow each other and reach different majorities.
func TestBugsOfMajoritiesAreFoundWithTheDefaultEffort(t *testing.T) {
	for _, bug := range []string{"no write-back", "answer before sync"} {
		found, err := runs.Probe(t.Context(), majorities(bug), runs.Options{Steps: runs.TestSteps}, nil)
		if err != nil || found.Broken != "linearizable" {
			t.Errorf("%s: %+v, %v", bug, found, err)
		}
	}
	campaign(t, majorities("none"), fuzz.Options{Steps: 30_000}, checker.Passed)
}

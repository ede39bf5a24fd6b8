package replay_test

import (
	"strings"
	"testing"

	"github.com/roamcheck/roamcheck/impl/tracking"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
	"github.com/roamcheck/roamcheck/traces/replay"
)

// A mute gambler grants, and tells nobody.
type mute struct{}

func (*mute) Handle(ctx spec.Context, _ spec.Event) { ctx.Emit(spec.Granted{}) }

func TestReplayNamesTheFirstStepThatDiffers(t *testing.T) {
	trace, err := runScript("model gamblers\nrequest at n0: Acquire choosing 1\nfollow-up at n0: Release\nsettle")
	if err != nil {
		t.Fatal(err)
	}
	again, err := replay.Trace(trace, spec.Model{Name: "gamblers", Build: func(s *spec.System) {
		s.Lock(s.Nodes("n", 2, func(spec.Context) spec.Node { return &mute{} }))
	}})
	if err != nil || again.Outcome != replay.Diverged || !strings.HasPrefix(again.Reason, "step 3,") || !strings.Contains(again.Reason, "first differs at step 1,") {
		t.Errorf("%+v, %v", again, err)
	}
}

func TestALassoThatHasLostItsLoopIsNotGone(t *testing.T) {
	trace, err := traces.Load("../counterexamples/tracking-tree-lost-request.json")
	if err != nil {
		t.Fatal(err)
	}
	trace.Loop = nil
	if again, err := replay.Trace(trace, tracking.Tree); err == nil || !strings.Contains(err.Error(), `"loop" is missing`) {
		t.Errorf("%+v, %v", again, err)
	}
}

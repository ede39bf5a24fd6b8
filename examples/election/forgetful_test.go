package election

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/spec"
)

// A forgetful voter never syncs.
type (
	forgetful struct{ voter }
	unsynced  struct{ spec.Context }
)

func (f *forgetful) Handle(ctx spec.Context, event spec.Event) { f.voter.Handle(unsynced{ctx}, event) }
func (unsynced) Sync()                                         {}

func TestWithoutSyncTwoWin(t *testing.T) {
	model := spec.Model{Breaks: "one-leader", Build: func(s *spec.System) {
		build(s, func(v voter) spec.Node { return &forgetful{v} })
	}}
	roamcheck.Check(t, model)
	roamcheck.Fuzz(t, model, roamcheck.Runs(20_000))
}

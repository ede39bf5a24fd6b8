package classic_test

import (
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/impl/classic"
	"github.com/roamcheck/roamcheck/spec"
)

// The counts are SPIN's, for the models in spec/promela.
func TestStateCounts(t *testing.T) {
	for _, c := range []struct {
		model               spec.Model
		options             []roamcheck.Option
		states, transitions int64
	}{
		{classic.RicartAgrawala, []roamcheck.Option{roamcheck.Set("requests", 1), roamcheck.Only("mutual-exclusion")}, 2049, 5488},
		{classic.TwoPhaseCommit, []roamcheck.Option{roamcheck.Set("nodes", 3)}, 288, 0},
		{classic.TwoPhaseCommit, []roamcheck.Option{roamcheck.Set("nodes", 5)}, 8832, 0},
	} {
		r := roamcheck.Check(t, c.model, c.options...)
		if r.States != c.states || c.transitions != 0 && r.Transitions != c.transitions {
			t.Errorf("%s %v: %s; want %d states", r.Model, r.Settings(), r.Coverage(), c.states)
		}
	}
}

package checker_test

import (
	"testing"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/impl/classic"
	"github.com/roamcheck/roamcheck/impl/tracking"
	"github.com/roamcheck/roamcheck/spec"
)

// BenchmarkCheck is for profiles. For ratios to peers, run make bench.
func BenchmarkCheck(b *testing.B) {
	for name, c := range map[string]struct {
		model    spec.Model
		property string
		settings spec.Settings
	}{
		"small":     {tracking.Tree, "mutual-exclusion", spec.Settings{"nodes": "3", "links": "fifo"}},
		"tree":      {tracking.Tree, "mutual-exclusion", spec.Settings{"nodes": "6", "links": "fifo"}},
		"liveness":  {tracking.Tree, "starvation-freedom", spec.Settings{"nodes": "5", "links": "fifo"}},
		"tickets":   {classic.RicartAgrawala, "mutual-exclusion", spec.Settings{"requests": "10"}},
		"two-phase": {classic.TwoPhaseCommit, "agreement", spec.Settings{"nodes": "9"}},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r, err := checker.Check(b.Context(), c.model, checker.Options{Settings: c.settings, Properties: []string{c.property}, Unreduced: true})
				if err != nil || r.Verdict != checker.Proved {
					b.Fatal(r, err)
				}
			}
		})
	}
}

package fuzz_test

import (
	"testing"

	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/spec"
)

// BenchmarkSteps is for profiles: an operation is one run.
func BenchmarkSteps(b *testing.B) {
	for _, c := range []struct {
		name, model string
		fuzz.Options
	}{
		{"one-monitor", "tracking-tree", fuzz.Options{
			Settings: spec.Settings{"nodes": "16", "links": "fifo", "link-failures": "0"}, Properties: []string{"mutual-exclusion"},
		}},
		{name: "graph", model: "tracking-dag"},
		{name: "cellular", model: "ring-search"},
		{name: "datagram", model: "name-server"},
		{name: "timers", model: "meeting"},
	} {
		b.Run(c.name, func(b *testing.B) {
			c.Runs, c.Workers = b.N, 1
			r, err := fuzz.Run(b.Context(), catalogued(c.model), c.Options)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(r.Steps), "ns/step")
		})
	}
}

//go:build deep

package impl_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/impl"
)

// Each property is checked alone, since one that is not symmetric would turn the reduction off for the others.
func TestDeepReductionKeepsEveryVerdict(t *testing.T) {
	compared, reduced := 0, 0
	for _, model := range impl.Catalogue() {
		check := func(o checker.Options) *checker.Result {
			r, err := checker.Check(t.Context(), model, o)
			if err != nil {
				t.Fatal(err)
			}
			return r
		}
		for _, full := range check(checker.Options{Unreduced: true}).Properties {
			if full.Verdict == checker.Incomplete { // a broken model may have no end
				continue
			}
			f := check(checker.Options{Properties: []string{full.Name}}).Finding(full.Name)
			if f.Verdict != full.Verdict || f.Length != full.Length || !cmp.Equal(f.Worst, full.Worst) {
				t.Errorf("%s, %s: %s in %d steps, but %s in %d without the reduction", model.Name, f.Name, f.Verdict, f.Length, full.Verdict, full.Length)
			}
			if compared++; f.Reduction != "" && !strings.HasPrefix(f.Reduction, "searched in full") {
				reduced++
			}
		}
	}
	if t.Logf("%d verdicts agree, of which %d came from a reduced search", compared, reduced); reduced == 0 {
		t.Error("nothing was reduced")
	}
}

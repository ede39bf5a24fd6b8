//go:build deep

package impl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/results"
)

func TestDeepFurtherSearches(t *testing.T) {
	for _, m := range repaired() {
		t.Run(m.Name, func(t *testing.T) {
			all := roamcheck.Verify(t, m, roamcheck.Runs(30))
			searches := slices.DeleteFunc(all, func(r *results.Result) bool { return r.Mode != results.ModeCheck })
			checkBoundsAreReached(t, searches)
			var further []string
			for _, r := range searches[1:] {
				further = append(further, strings.Join(r.Settings(), " ")+"\n"+counts(r))
			}
			if len(further) > 0 {
				checkPinned(t, "further", m, strings.Join(further, "\n"))
			}
		})
	}
}

// checkBoundsAreReached requires, for each formula of a bound, a search in which some run comes up to a limit above 0.
func checkBoundsAreReached(t *testing.T, searches []*results.Result) {
	t.Helper()
	reached := map[string]bool{}
	for _, r := range searches {
		for _, f := range r.Properties {
			if f.Limit != nil && *f.Limit > 0 {
				bound := f.Name + ", " + f.Formula
				reached[bound] = reached[bound] || f.Tight()
			}
		}
	}
	for bound, tight := range reached {
		if !tight {
			t.Errorf("no search reaches %s", bound)
		}
	}
}

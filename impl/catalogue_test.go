package impl_test

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/impl"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
	"github.com/roamcheck/roamcheck/traces/replay"
)

var update = flag.Bool("update", false, "rewrite the stored counterexamples and the pinned counts")

func storedPath(m spec.Model) string {
	return filepath.Join("..", "traces", "counterexamples", plain.FileName(m.Name)+".json")
}

func TestCatalogue(t *testing.T) {
	for _, m := range impl.Catalogue() {
		t.Run(m.Name, func(t *testing.T) {
			if m.Breaks == "" {
				m.Searches = nil // those take as long as all else here, and are in TestDeepFurtherSearches
				checkPinned(t, "pinned", m, counts(roamcheck.Verify(t, m, roamcheck.Runs(30))[0]))
				return
			}
			result := roamcheck.Check(t, m, roamcheck.Only(m.Breaks))
			checkPinned(t, "pinned", m, counts(result))
			shortest := result.Finding(m.Breaks).Trace
			if t.Failed() {
				return
			}
			shortest.Roamcheck = "" // a stored trace changes only when its run does
			if *update {
				if err := shortest.Save(storedPath(m)); err != nil {
					t.Fatal(err)
				}
			}
			stored, err := traces.Load(storedPath(m))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(stored, shortest, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(spec.Note{}, "Value")); diff != "" {
				t.Errorf("the stored counterexample is out of date; run make traces (-stored +found):\n%s", diff)
			}
			if again, err := replay.Trace(stored, m); err != nil || again.Outcome != replay.Reproduced {
				t.Errorf("replay = %+v, %v; want it reproduced", again, err)
			}
		})
	}
}

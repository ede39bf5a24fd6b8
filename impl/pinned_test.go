package impl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/spec"
)

// counts lists each verdict of a search, with the number of states behind it.
func counts(r *checker.Result) string {
	var text strings.Builder
	for _, f := range r.Properties {
		fmt.Fprintf(&text, "%s %s %d\n", f.Name, f.Verdict, f.States)
	}
	return text.String()
}

// checkPinned compares counts with those stored for a model in a folder of testdata.
// A change in the semantics then shows as a changed number.
func checkPinned(t *testing.T, folder string, m spec.Model, found string) {
	t.Helper()
	path := filepath.Join("testdata", folder, plain.FileName(m.Name)+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(found), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	pinned, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(pinned), found); diff != "" {
		t.Errorf("a verdict or a state count has changed; if that is meant, run make traces (-pinned +found):\n%s", diff)
	}
}

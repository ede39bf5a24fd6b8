package roamcheck

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/internal/plain"
	"github.com/roamcheck/roamcheck/traces"
)

var (
	updating   bool
	replayPath string
)

func init() {
	if testing.Testing() {
		flag.BoolVar(&updating, "roamcheck.update", false, "keep the traces of failures under testdata/roamcheck")
		flag.StringVar(&replayPath, "roamcheck.replay", "", "run only the trace in this `file`")
	}
}

func (t *test) keptFolder() string {
	return filepath.Join("testdata", "roamcheck", plain.FileName(t.Name()))
}

// replayKept runs the traces that the user kept or named, and reports whether to go on.
func (t *test) replayKept() (goOn bool) {
	t.Helper()
	paths := []string{replayPath}
	if goOn = replayPath == ""; goOn {
		paths, _ = filepath.Glob(filepath.Join(t.keptFolder(), "*.json")) // the pattern is well formed
	}
	for _, path := range paths {
		trace, err := traces.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if trace.Model != t.model.Name {
			t.Logf("%s is a trace of %s, not of %s", path, trace.Model, t.model.Name)
			continue
		}
		goOn = t.Run("replay/"+filepath.Base(path), func(sub *testing.T) {
			sub.Helper()
			switch replay, err := trace.Replay(t.model); {
			case err != nil:
				sub.Errorf("%s: %v", path, err)
			case replay.Outcome == traces.Reproduced && replay.Trace.Property != t.model.Breaks:
				sub.Errorf("\n%s\n%s", replay.Trace.Story(), t.repeat(path))
			default:
				sub.Logf("%s: %s", replay.Outcome, replay.Reason)
			}
		}) && goOn
	}
	return goOn
}

// keep saves a finding's trace where it outlives the test, and says how to repeat it.
func (t *test) keep(result *checker.Result, f *checker.Finding) string {
	folder := t.keptFolder()
	if !updating {
		folder = t.artifactFolder()
	}
	one := checker.Result{Model: result.Model, Properties: []*checker.Finding{f}}
	if err := one.Save(folder); err != nil {
		return fmt.Sprintf("the trace could not be saved: %v", err)
	}
	if updating {
		return t.repeat(f.Path)
	}
	return t.repeat(f.Path) + "\nto keep it as a regression test, run the test with -roamcheck.update"
}

// artifactFolder is the test's own under go test -artifacts. Without that flag
// the test's own would be deleted, so it is a new temporary one.
func (t *test) artifactFolder() string {
	if f := flag.Lookup("test.artifacts"); f == nil || f.Value.String() != "true" {
		if folder, err := os.MkdirTemp("", "roamcheck-"); err == nil {
			return folder
		}
	}
	return t.ArtifactDir()
}

func (t *test) repeat(path string) string {
	var levels []string
	for level := range strings.SplitSeq(t.Name(), "/") {
		levels = append(levels, "^"+regexp.QuoteMeta(level)+"$")
	}
	return fmt.Sprintf("trace:  %s\nrepeat: %s", path, plain.Command("go", "test", "-run", strings.Join(levels, "/"), "-roamcheck.replay="+path))
}

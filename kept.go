package roamcheck

import (
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/internal/campaign"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/plumbing/deadline"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/traces"
	"github.com/roamcheck/roamcheck/traces/replay"
)

var (
	updating   bool
	replayPath string
	// replayed holds the paths of the traces that some model has been given.
	replayed sync.Map
)

func init() {
	if testing.Testing() {
		flag.BoolVar(&updating, "roamcheck.update", false, "keep the traces of failures under testdata/roamcheck")
		flag.StringVar(&replayPath, "roamcheck.replay", "", "run only the trace in this `file`")
	}
}

// misfitSteps is the effort of the random runs that go on from the part of a kept trace that still fits.
const misfitSteps = campaign.TestSteps / 10

var keptRoot = filepath.Join("testdata", "roamcheck")

// reservedName matches the names that Windows gives to devices.
var reservedName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)$`)

// keptFolder returns the test's own folder, which has a level for each subtest. A
// name that some file system would refuse, or take for another, gets a checksum.
func keptFolder(testName string) string {
	levels := strings.Split(testName, "/")
	for i, name := range levels {
		safe := plain.FileName(name)
		if safe != name || name == "" || reservedName.MatchString(name) || i > 0 && strings.ToLower(name) != name {
			levels[i] = fmt.Sprintf("%s~%08x", safe, crc32.ChecksumIEEE([]byte(name)))
		}
	}
	return filepath.Join(keptRoot, filepath.Join(levels...))
}

// keptPaths lists the test's traces. Those of format 1 lie in a folder that has all levels in one name.
func (t *test) keptPaths() (paths []string) {
	for _, folder := range slices.Compact([]string{filepath.Join(keptRoot, plain.FileName(t.Name())), keptFolder(t.Name())}) {
		found, _ := filepath.Glob(filepath.Join(folder, "*.json")) // the pattern is well formed
		paths = append(paths, found...)
	}
	return paths
}

// replayKept runs the traces that the user kept or named, and ends the test if one fails.
func (t *test) replayKept() {
	t.Helper()
	paths := []string{replayPath}
	if replayPath == "" {
		paths = t.keptPaths()
	}
	passed := true
	for _, path := range paths {
		trace, err := traces.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if trace.Model != t.model.Name {
			t.Logf("%s is a trace of %s, not of %s", path, trace.Model, t.model.Name)
			t.Cleanup(func() { t.replayOrphan(trace, path) }) // the test may go on to the right model
			continue
		}
		replayed.Store(path, nil)
		passed = t.Run("replay/"+filepath.Base(path), func(sub *testing.T) {
			sub.Helper()
			t.replayOne(sub, trace, path)
		}) && passed
	}
	if !passed {
		t.FailNow()
	}
}

// replayOrphan is for the end of a test. If none of its models has had the name that
// a trace gives, this one may have been renamed, and the trace must still guard it.
func (t *test) replayOrphan(trace *traces.Trace, path string) {
	if _, done := replayed.LoadOrStore(path, nil); done || t.Failed() {
		return
	}
	if replayPath != "" {
		t.Errorf("%s was not replayed: pick the test of the model %s with -run", path, trace.Model)
		return
	}
	notice := fmt.Sprintf("%s is a trace of %s, which this test does not check; delete it, or set its \"model\" to %q", path, trace.Model, t.model.Name)
	if trace.Program == nil { // programs are run by entering the test again
		again, err := replay.Trace(trace, t.model)
		if err == nil && again.Outcome == replay.Reproduced && again.Trace.Property != t.model.Breaks {
			t.Errorf("%s\n%s", notice, again.Trace.Story())
			return
		}
	}
	t.announce(notice)
}

func (t *test) replayOne(sub *testing.T, trace *traces.Trace, path string) {
	sub.Helper()
	switch again, err := replay.Trace(trace, t.model); {
	case err != nil:
		sub.Errorf("%s: %v", path, err)
	case again.Outcome == replay.Reproduced && again.Trace.Property != t.model.Breaks:
		sub.Errorf("\n%s\ntrace:  %s\n%s", again.Trace.Story(), path, t.repeat(path))
	case again.Outcome == replay.Diverged && replayPath == "":
		t.announce(fmt.Sprintf("the kept trace %s diverged: %s", path, again.Reason))
		t.goOnFrom(sub, again.Trace)
	default:
		sub.Logf("%s: %s", again.Outcome, again.Reason)
	}
}

// goOnFrom makes random runs that begin with the steps of a kept trace that still fit.
// A change that only renames or adds a step leaves the bug close by.
func (t *test) goOnFrom(sub *testing.T, fitted *traces.Trace) {
	sub.Helper()
	if fitted.Property == t.model.Breaks && fitted.Property != "" {
		return // the test itself has to refute it
	}
	model, err := replay.From(fitted, t.model, len(fitted.Steps))
	if err != nil {
		sub.Fatal(err)
	}
	o := fuzz.Options{Settings: fitted.Parameters, Seed: t.seed, Steps: misfitSteps, Workers: t.workers, Memory: t.memory}
	if fitted.Property != "" && fitted.Property != semantics.WellBehaved {
		o.Properties = []string{fitted.Property}
	}
	engines.Lock()
	defer engines.Unlock()
	ctx, cancel := deadline.Of(sub, t.time)
	defer cancel()
	result, err := fuzz.Run(ctx, model, o)
	if err != nil {
		sub.Fatal(err)
	}
	runs := fmt.Sprintf("%s from the %s that still fit", plain.Count(result.Runs, "random run"), plain.Count(len(fitted.Steps), "step"))
	for _, f := range result.Properties {
		if f.Verdict == results.Violated && f.Name != t.model.Breaks {
			sub.Errorf("%s found a violation:\n%s\n%s", runs, f.Trace.Story(), t.keep(result, f))
		}
	}
	if !sub.Failed() {
		t.announce(runs + " found no violation; if the bug is fixed, delete the trace")
		sub.Skip("the trace no longer fits") // which the reports of a CI list, although they drop the notice
	}
}

// announce says something even though the test passes and there is no -v. Given a
// list of packages, go test then throws away all that it reads from the test, so
// the text also goes straight to the terminal, if there is one.
func (t *test) announce(text string) {
	line := plain.Line(t.Name()+": "+text) + "\n"
	fmt.Fprint(os.Stderr, line)
	if info, err := os.Stderr.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 || testing.Verbose() {
		return
	}
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		_, _ = terminal.WriteString(line)
		_ = terminal.Close()
	}
}

// keep saves a finding's trace where it outlives the test, and says how to repeat it.
func (t *test) keep(result *results.Result, f *results.Finding) string {
	folder, advice := keptFolder(t.Name()), ""
	if !updating {
		folder, advice = t.artifactFolder(), "\nto keep it as a regression test, run the test with -roamcheck.update"
	}
	saved := save(result, f, folder)
	if f.Path == "" {
		return saved
	}
	return saved + "\n" + t.repeat(f.Path) + advice
}

// save writes one finding's trace, and says where.
func save(result *results.Result, f *results.Finding, folder string) string {
	one := results.Result{Model: result.Model, Properties: []*results.Finding{f}}
	if err := one.Save(folder); err != nil {
		return fmt.Sprintf("the trace could not be saved: %v", err)
	}
	return "trace:  " + f.Path
}

// artifactFolder is the test's own under go test -artifacts. Without that flag
// the test's own would be deleted, so it is a new temporary one.
func (t *test) artifactFolder() string {
	if !flagIsSet("test.artifacts") {
		if folder, err := os.MkdirTemp("", "roamcheck-"); err == nil {
			return folder
		}
	}
	return t.ArtifactDir()
}

func flagIsSet(name string) bool {
	f := flag.Lookup(name)
	return f != nil && f.Value.String() == "true"
}

// repeat gives the command that replays a trace, from any folder. It has -v, so
// that a replay that passes says why.
func (t *test) repeat(path string) string {
	return "repeat: " + t.command("-roamcheck.replay="+path)
}

// command runs this test alone, from any folder.
func (t *test) command(flags ...string) string {
	words := []string{"go", "test"}
	if folder, err := os.Getwd(); err == nil {
		words = append(words, "-C", folder)
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "-tags" {
				words = append(words, "-tags", setting.Value)
			}
		}
	}
	var levels []string
	for level := range strings.SplitSeq(t.Name(), "/") {
		levels = append(levels, "^"+regexp.QuoteMeta(level)+"$")
	}
	return plain.Command(append(append(words, "-v", "-run", strings.Join(levels, "/")), flags...)...)
}

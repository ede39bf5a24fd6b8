package roamcheck_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/internal/testkit/toy"
	"github.com/roamcheck/roamcheck/spec"
)

const subjectVariable = "ROAMCHECK_SUBJECT"

// counting is a node that counts timeouts up to a limit, and must never reach 3.
func counting(timer string, limit int) spec.Model {
	return toy.Model(func(s *spec.System) {
		s.Node("n", toy.New(func(ctx spec.Context, n *toy.Node, event spec.Event) {
			n.N = min(n.N+1, limit)
			if n.N < limit {
				ctx.SetTimer(0, event)
			}
		}, timer))
		toy.Never(s, func(state spec.State) bool { return toy.At(state, 0).N == 3 })
		s.Invariant("fine", func(spec.State) error { return nil })
	})
}

var (
	broken, fixed = counting("tick", 3), counting("tick", 2)
	endless       = toy.Model(func(s *spec.System) {
		s.Nodes("n", 4, toy.New(func(ctx spec.Context, n *toy.Node, event spec.Event) {
			n.N++
			ctx.SetTimer(0, event)
		}, "tick"))
		s.Invariant("fine", func(spec.State) error { return nil })
	})
	sleepy = toy.Model(func(s *spec.System) { // it uses up time, but no processor
		s.Node("n", toy.New(func(ctx spec.Context, n *toy.Node, event spec.Event) {
			time.Sleep(time.Millisecond)
			n.N++
			ctx.SetTimer(0, event)
		}, "tick"))
		s.Invariant("fine", func(spec.State) error { return nil })
	})
	harmless = toy.Model(func(s *spec.System) { // it takes broken's steps, and counts nothing
		s.Node("n", toy.New(func(ctx spec.Context, _ *toy.Node, event spec.Event) { ctx.SetTimer(0, event) }, "tick"))
		toy.Never(s, toy.Done)
	})
	unmet = toy.Model(func(s *spec.System) {
		fixed.Build(s)
		s.Sometimes("done", toy.Done)
	})
	panics = toy.Model(func(s *spec.System) {
		s.Node("n", toy.New(func(spec.Context, *toy.Node, spec.Event) { panic("boom") }, "tick"))
		s.Invariant("fine", func(spec.State) error { return nil })
	})
)

// little is an effort that is ample for these models.
var little = roamcheck.Effort(0.002)

// subjects are a user's tests. Most fail, so they run in a process of their own.
var subjects = map[string]func(*testing.T){
	"broken":             func(t *testing.T) { roamcheck.Verify(t, broken) },
	"fixed":              func(t *testing.T) { roamcheck.Verify(t, fixed, little) },
	"harmless":           func(t *testing.T) { roamcheck.Verify(t, harmless) },
	"renamed":            func(t *testing.T) { roamcheck.Verify(t, counting("tock", 2)) },
	"renamed and broken": func(t *testing.T) { roamcheck.Fuzz(t, counting("tock", 3)) },
	"endless":            func(t *testing.T) { roamcheck.Check(t, sleepy) },
	"other model":        func(t *testing.T) { roamcheck.Replay(t, spec.Model{Name: "other", Build: broken.Build}) },
	"two models": func(t *testing.T) {
		roamcheck.Replay(t, spec.Model{Name: "other", Build: broken.Build})
		roamcheck.Replay(t, harmless)
	},
	"little memory":   func(t *testing.T) { roamcheck.Check(t, endless, roamcheck.Memory(8<<20)) },
	"unmet":           func(t *testing.T) { roamcheck.Check(t, unmet) },
	"unmet at random": func(t *testing.T) { roamcheck.Fuzz(t, unmet, little) },
	"panics":          func(t *testing.T) { roamcheck.Verify(t, panics) },
	"panics first":    func(t *testing.T) { roamcheck.Check(t, panics, roamcheck.Breaks("fine")) },
	"refuted":         func(t *testing.T) { roamcheck.Verify(t, broken, roamcheck.Breaks("never")) },
	"not refuted":     func(t *testing.T) { roamcheck.Verify(t, fixed, roamcheck.Breaks("never")) },
	"misspelt":        func(t *testing.T) { roamcheck.Check(t, broken, roamcheck.Breaks("nevr")) },
	"left out":        func(t *testing.T) { roamcheck.Check(t, fixed, roamcheck.Breaks("never"), roamcheck.Only("fine")) },
	"unknown":         func(t *testing.T) { roamcheck.Check(t, fixed, roamcheck.Set("nodes", 3)) },
	"counted runs":    func(t *testing.T) { roamcheck.Fuzz(t, fixed, roamcheck.Runs(200), roamcheck.Workers(1)) },
	"no effort":       func(t *testing.T) { roamcheck.Fuzz(t, fixed, roamcheck.Effort(0)) },
	"little time":     func(t *testing.T) { roamcheck.Fuzz(t, sleepy, roamcheck.Effort(1e6), roamcheck.Time(time.Second)) },
	"slow build": func(t *testing.T) {
		roamcheck.Fuzz(t, toy.Model(func(*spec.System) { time.Sleep(time.Hour) }), roamcheck.Time(time.Millisecond))
	},
	"no runs": func(t *testing.T) { roamcheck.Fuzz(t, fixed, roamcheck.Runs(0)) },
}

func TestSubject(t *testing.T) {
	if subject := subjects[os.Getenv(subjectVariable)]; subject != nil {
		subject(t)
	} else {
		t.Skip("other tests run this one")
	}
}

func FuzzSubject(f *testing.F) {
	if os.Getenv(subjectVariable) == "broken bytes" {
		roamcheck.FuzzBytes(f, broken)
	} else {
		roamcheck.FuzzBytes(f, fixed)
	}
}

// A project is the folder in which a user runs their tests.
type project struct {
	*testing.T
	folder string
}

func newProject(t *testing.T) project { return project{t, t.TempDir()} }

// An output is what a user's test printed.
type output struct {
	*testing.T
	text string
}

func (p project) run(subject string, passes bool, flags ...string) output {
	p.Helper()
	binary, err := os.Executable()
	if err != nil {
		p.Fatal(err)
	}
	cmd := exec.CommandContext(p.Context(), binary, append([]string{"-test.run=^TestSubject$", "-test.v"}, flags...)...)
	cmd.Dir = p.folder
	// Without a PATH the subject reads no source, which would cost each process half a second.
	cmd.Env = append(os.Environ(), subjectVariable+"="+subject, "TMPDIR="+p.TempDir(), "PATH=")
	text, err := cmd.CombinedOutput()
	if (err == nil) != passes {
		p.Fatalf("%s: error %v, want passing to be %t:\n%s", subject, err, passes, text)
	}
	return output{p.T, string(text)}
}

// find returns the last group of the pattern's first match.
func (o output) find(pattern string) string {
	o.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(o.text)
	if match == nil {
		o.Fatalf("nothing matches %q in:\n%s", pattern, o.text)
	}
	return match[len(match)-1]
}

func (o output) lacks(pattern string) {
	o.Helper()
	if regexp.MustCompile(pattern).MatchString(o.text) {
		o.Errorf("%q should not match in:\n%s", pattern, o.text)
	}
}

const tracePath = `trace:  (.*)`

func TestFailureTellsAStoryAndHowToRepeatIt(t *testing.T) {
	p := newProject(t)
	out := p.run("broken", false)
	out.find(`(?s)violates never in 3 steps.*3\. n times out.*it happened`)
	out.find(`--- FAIL: TestSubject/check/never`)
	out.find(`--- PASS: TestSubject/check/fine`)
	out.lacks(`TestSubject/fuzz`)
	replay := out.find(`repeat: go test -C .+ -v -run '\^TestSubject\$' '(-roamcheck.replay=` + regexp.QuoteMeta(out.find(tracePath)) + `)'`)
	if left, _ := os.ReadDir(p.folder); len(left) > 0 {
		t.Errorf("a failure left %v in the user's folder", left)
	}

	out = p.run("broken", false, replay)
	out.find(`violates never in 3 steps`)
	out.lacks(`TestSubject/check`)
	p.run("harmless", true, replay).find(`gone: all 3 steps ran`)
	p.run("fixed", true, replay).find(`diverged: step 3, .* n can do nothing`)
	p.run("renamed", true, replay).find(`diverged: step 1, .*tick.*the steps open to n are .*tock`)
	p.run("fixed", false, "-roamcheck.replay=missing.json").find(`missing.json`)
}

func TestKeptTracesRunFirst(t *testing.T) {
	p := newProject(t)
	p.run("broken", false, "-roamcheck.update").find(`trace:  testdata.roamcheck.TestSubject.`)
	out := p.run("broken", false)
	out.find(`--- FAIL: TestSubject/replay/toy.never`)
	out.lacks(`TestSubject/check`)
	p.run("fixed", true).find(`(?s)TestSubject/replay/toy.never.*TestSubject/check/never.*TestSubject/fuzz/never`)
}

func TestKeptTraceThatNoLongerFitsStillGuards(t *testing.T) {
	p := newProject(t)
	p.run("broken", false, "-roamcheck.update")
	out := p.run("renamed and broken", false)
	out.find(`(?s)--- FAIL: TestSubject/replay/toy.never`)
	out.find(`random runs? from the 0 steps that still fit found a violation`)
	out.lacks(`TestSubject/fuzz`)

	// A line that is not indented is not of the test's log, which only -v shows.
	out = p.run("fixed", true)
	out.find(`(?m)^TestSubject: the kept trace .* diverged: step 3, .* first differs at step 2`)
	out.find(`(?m)^TestSubject: [\d,]+ random runs from the 2 steps that still fit found no violation`)
	out.find(`--- SKIP: TestSubject/replay/toy.never`)
}

func TestKeptTraceOfNoModelInTheTestIsNotPassedOver(t *testing.T) {
	p := newProject(t)
	p.run("broken", false, "-roamcheck.update")
	p.run("other model", false).find(`(?s)is a trace of toy, which this test does not check.*violates never in 3 steps`)
	p.run("two models", true).lacks(`FAIL|this test does not check`)
}

func TestTracesAreArtifacts(t *testing.T) {
	p := newProject(t)
	path := p.run("broken", false, "-test.artifacts", "-test.outputdir="+p.folder).find(tracePath)
	within, err := filepath.Rel(p.folder, path)
	if _, missing := os.Stat(path); err != nil || missing != nil || !filepath.IsLocal(within) {
		t.Errorf("the trace %s is not among the artifacts in %s", path, p.folder)
	}
}

func TestOutcomes(t *testing.T) {
	for _, c := range []struct {
		subject, flag string
		passes        bool
		prints        string
	}{
		{"fixed", "", true, `passed \(231 runs`},
		{"fixed", "-test.short", true, `passed \(47 runs`},
		{"fixed", "-roamcheck.effort=10", true, `passed \(2,308 runs`},
		{"counted runs", "", true, `passed \(200 runs`},
		{"counted runs", "-test.short", true, `passed \(40 runs`},
		{"no effort", "", false, `must be positive`},
		{"little time", "", false, `(?s)by the option Time.*--- FAIL: TestSubject/fuzz/fine`},
		{"slow build", "", false, `a limit came before the model was built`},
		{"endless", "-test.timeout=2s", false, `(?s)incomplete: the time limit.*--- FAIL: TestSubject/check/fine`},
		{"little memory", "", false, `incomplete: .*memory`},
		{"unmet", "-test.short", false, `--- FAIL: TestSubject/check/done`},
		{"unmet at random", "", false, `no run reached this situation`},
		{"unmet at random", "-test.short", true, `--- SKIP: TestSubject/fuzz/done`},
		{"panics", "", false, `(?s)boom.*trace: .*--- FAIL: TestSubject/check/well-behaved-code`},
		{"panics first", "", false, `should be violated, but is incomplete`},
		{"refuted", "", true, `refuted as expected`},
		{"not refuted", "", false, `should be violated, but is proved`},
		{"misspelt", "", false, `should violate nevr, but has no such property`},
		{"left out", "", false, `Only leaves it out`},
		{"unknown", "", false, `parameter "nodes"`},
		{"no runs", "", false, `must be positive`},
		{"broken bytes", "-test.run=^FuzzSubject$", false, `(?s)violates never in 3 steps.*trace: `},
	} {
		t.Run(c.subject+c.flag, func(t *testing.T) {
			t.Parallel()
			newProject(t).run(c.subject, c.passes, c.flag).find(c.prints)
		})
	}
}

func TestVerifyLeavesLivenessUnderClocksToRandomRuns(t *testing.T) {
	found := roamcheck.Verify(t, toy.Model(func(s *spec.System) {
		fixed.Build(s)
		s.Timed(spec.Timing{Tick: time.Second})
		s.Clocks(3 * time.Second)
		s.LeadsTo("counts", nil, func(state spec.State) bool { return toy.At(state, 0).N == 2 })
	}), little)
	if len(found) != 2 || found[0].Finding("never") == nil || found[0].Finding("counts") != nil || found[1].Finding("counts") == nil {
		t.Errorf("want safety searched, and liveness in the runs: %v", found)
	}
}

func TestParallelTestsGetTheSameResults(t *testing.T) {
	want := roamcheck.Fuzz(t, endless, roamcheck.Runs(20)).Steps
	for range 4 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			roamcheck.Verify(t, fixed, little)
			if got := roamcheck.Fuzz(t, endless, roamcheck.Runs(20)).Steps; got != want {
				t.Errorf("%d steps, and %d before", got, want)
			}
			if roamcheck.Fuzz(t, endless, roamcheck.Runs(20), roamcheck.Seed(2)).Steps == want {
				t.Error("another seed made the same runs")
			}
		})
	}
}

func TestBytesKeepAndReplayTraces(t *testing.T) {
	const target = "-test.run=^FuzzSubject$"
	p := newProject(t)
	p.run("fixed bytes", false, target, "-roamcheck.replay=missing.json").find(`missing.json`)
	out := p.run("broken bytes", false, target, "-roamcheck.update")
	out.find(`-run '\^FuzzSubject\$'`)
	path := out.find(`trace:  (testdata.roamcheck.FuzzSubject.toy.*)`)
	p.run("broken bytes", false, target).find(`--- FAIL: FuzzSubject/seed#0/replay/toy.never`)
	out = p.run("broken bytes", false, target, "-roamcheck.replay="+path)
	out.lacks(`--- FAIL: FuzzSubject/seed#1`)
}

func TestFailureIsReportedAtTheUsersLine(t *testing.T) {
	newProject(t).run("broken", false).find(`roamcheck_test.go:\d+: \s+toy violates`)
}

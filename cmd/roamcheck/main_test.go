package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"roamcheck": main}) }

func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		// The command runs as a released binary may, with no go command to read the source for it.
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			return nil
		},
		Dir: "testdata", RequireExplicitExec: true, RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "only": only, "same-results": sameResults},
	})
}

// exits runs "exits STATUS COMMAND...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// only runs "only NAME PATTERN": it sets a variable to the one file that matches.
func only(ts *testscript.TestScript, _ bool, args []string) {
	matches, err := filepath.Glob(ts.MkAbs(args[1]))
	if err != nil || len(matches) != 1 {
		ts.Fatalf("%s matches %q", args[1], matches)
	}
	ts.Setenv(args[0], matches[0])
}

var seconds = regexp.MustCompile(`"seconds": [\d.]+`)

// sameResults runs "same-results FILE FILE": they must differ in nothing but the time taken.
func sameResults(ts *testscript.TestScript, _ bool, args []string) {
	if diff := cmp.Diff(seconds.ReplaceAllString(ts.ReadFile(args[0]), ""), seconds.ReplaceAllString(ts.ReadFile(args[1]), "")); diff != "" {
		ts.Fatalf("-%s +%s:\n%s", args[0], args[1], diff)
	}
}

func TestNothingUnwantedIsLinked(t *testing.T) {
	for pkg, unwanted := range map[string][]string{
		"../../spec": {"testing", "pgregory.net/rapid", "github.com/spf13/cobra", "gonum.org/v1/gonum/graph/formats/dot"},
		"../../impl": {"testing", "github.com/roamcheck/roamcheck/checker", "github.com/roamcheck/roamcheck/traces"},
		".":          {"pgregory.net/rapid", "github.com/chromedp/chromedp"},
	} {
		out, err := exec.Command("go", "list", "-deps", pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range unwanted {
			if strings.Contains("\n"+string(out), "\n"+name+"\n") {
				t.Errorf("%s links %s", pkg, name)
			}
		}
	}
}

//go:build linux && deep

package program_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const covered = "./testdata/covered"

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// wantReached checks the share of each function's statements in a profile, as go tool cover reads it.
func wantReached(t *testing.T, profile string, shares map[string]string) {
	t.Helper()
	table := output(t, "go", "tool", "cover", "-func", profile)
	for function, share := range shares {
		if !regexp.MustCompile(`\t` + function + `\t+` + share + `\.0%`).MatchString(table) {
			t.Errorf("%s should be at %s%%:\n%s", function, share, table)
		}
	}
}

func TestDeepCoverProfileCountsTheRuns(t *testing.T) {
	stories := regexp.MustCompile(`STORY .*`)
	plain := stories.FindAllString(output(t, "go", "test", "-count=1", "-v", covered), -1)
	for _, mode := range []string{"set", "atomic"} {
		profile := filepath.Join(t.TempDir(), "cover.out")
		// The overlay edits package os/signal, which therefore cannot be counted in the runs.
		out := output(t, "go", "test", "-count=1", "-v", "-covermode", mode, "-coverprofile", profile, "-coverpkg", "os/signal,"+covered+"/...", covered)
		wantReached(t, profile, map[string]string{"Race": "100", "Hang": "100", "Panic": "100", "Fatal": "100", "Unused": "0"})
		if got := stories.FindAllString(out, -1); len(plain) != 2 || !slices.Equal(got, plain) {
			t.Errorf("in mode %s the runs are\n%s\nand without coverage\n%s", mode, got, plain)
		}
		if want := "reached: 82.4% of 17 statements in 2 packages"; !strings.Contains(out, want) {
			t.Errorf("no result says %q:\n%s", want, out)
		}
	}
}

func TestDeepCoverOfACommandAndItsShards(t *testing.T) {
	dir, data := t.TempDir(), t.TempDir()
	command, profile := filepath.Join(dir, "command"), filepath.Join(dir, "cover.out")
	output(t, "go", "build", "-o", command, "-coverpkg", covered+"/counter,"+covered+"/command", covered+"/command")
	t.Setenv("GOCOVERDIR", data)
	for _, shard := range []string{"1/2", "2/2"} {
		output(t, command, "fuzz", "hang", "--runs", "4", "--shard", shard, "--out", dir)
	}
	if out, want := output(t, command, "merge", dir, "--out", dir), "reached: 75.0% of 12 statements in 2 packages"; !strings.Contains(out, want) {
		t.Errorf("the merged result does not say %q:\n%s", want, out)
	}
	output(t, "go", "tool", "covdata", "textfmt", "-i", data, "-o", profile)
	wantReached(t, profile, map[string]string{"Race": "100", "Hang": "100", "Panic": "0"})
}

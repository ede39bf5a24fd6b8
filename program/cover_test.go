//go:build linux

package program_test

import (
	"slices"
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/results"
)

// The package under test stands for the user's code here.
func TestResultCountsTheStatementsReached(t *testing.T) {
	reached := func(main func(*program.Process)) int {
		code := roamcheck.Fuzz(t, alone(main), roamcheck.Runs(1)).Code
		return code[slices.IndexFunc(code, func(p results.Package) bool { return p.Path == "github.com/roamcheck/roamcheck/program" })].Reached
	}
	if less, more := reached(func(*program.Process) {}), reached(func(p *program.Process) { p.Restarted() }); more != less+1 {
		t.Errorf("one more statement takes the count from %d to %d", less, more)
	}
}

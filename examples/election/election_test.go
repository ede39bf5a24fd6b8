package election_test

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/examples/election"
	"github.com/roamcheck/roamcheck/fuzz/rapidcheck"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still change it
	os.Exit(m.Run())
}

func TestElection(t *testing.T) {
	t.Parallel()
	roamcheck.Check(t, election.Model, roamcheck.Set("node-failures", "endless"))
	roamcheck.Fuzz(t, election.Model, roamcheck.Set("nodes", 9), roamcheck.Runs(50))
}

func TestDrawnElections(t *testing.T) {
	rapidcheck.Check(t, func(t *rapid.T) rapidcheck.Case {
		settings := rapidcheck.Settings(election.Model, 5).Draw(t, "settings")
		return rapidcheck.Case{Model: election.Model, Settings: settings, Runs: 2}
	})
}

func FuzzElection(f *testing.F) {
	roamcheck.FuzzBytes(f, election.Model, roamcheck.Set("nodes", 3))
}

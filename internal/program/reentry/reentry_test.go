package reentry

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestRunningTestIsFoundFromItsGoroutine(t *testing.T) {
	t.Run("a case", func(t *testing.T) {
		t.Parallel()
		if runningTest() != t {
			t.Error("it finds another test, or none")
		}
		found := make(chan *testing.T)
		go func() { found <- runningTest() }()
		if <-found != nil {
			t.Error("another goroutine passes for the test's")
		}
	})
}

func TestChildRunsOnlyTheNamedTest(t *testing.T) {
	flags := testFlags("TestLock/a+b_(2)", true)
	for _, want := range []string{`-test.run=^TestLock$/^a\+b_\(2\)$`, "-test.count=1", "-test.timeout=0"} {
		if !slices.Contains(flags, want) {
			t.Errorf("%q lacks %s", flags, want)
		}
	}
}

func TestFlagsComeBeforeOperands(t *testing.T) {
	for _, test := range []struct {
		args     string
		operands int
		want     string
	}{{"", 0, "-new"}, {"-old", 0, "-old -new"}, {"-old x y", 2, "-old -new x y"}, {"-old -- -x", 1, "-old -new -- -x"}} {
		if got := strings.Join(withFlags(strings.Fields(test.args), test.operands, []string{"-new"}), " "); got != test.want {
			t.Errorf("%q becomes %q, want %q", test.args, got, test.want)
		}
	}
}

func TestChildGetsTheOutcomesOnItsWay(t *testing.T) {
	var l ledger
	for _, test := range []string{"", "T", "T", "T/a", "T/a/inner", "T/ab", "T/b", "Two"} {
		l.end(l.begin(test, "here"), func() json.RawMessage { return nil })
	}
	l.begin("T", "unfinished")
	c := l.begin("T/a", "here")
	got := slices.Sorted(maps.Keys(l.outcomesBefore(c)))
	want := []string{" here 0", "T here 0", "T here 1", "T/a here 0", "T/a/inner here 0"}
	if !slices.Equal(got, want) || c.key() != "T/a here 1" {
		t.Errorf("%q gets %q, want %q", c.key(), got, want)
	}
}

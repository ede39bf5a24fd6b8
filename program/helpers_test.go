//go:build linux

package program_test

import (
	"bufio"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// expect panics in a node, which fails the run, unless a value prints as wanted.
func expect(what string, got any, want string) {
	if text := fmt.Sprint(got); !strings.Contains(text, want) {
		panic(fmt.Sprintf("%s: got %q, want %q", what, text, want))
	}
}

func model(build func(*spec.System)) spec.Model { return spec.Model{Name: "m", Build: build} }

// alone is a model with one node and nothing else.
func alone(main func(*program.Process)) spec.Model {
	return model(func(s *spec.System) { program.Node(s, "a", main) })
}

// finishes is like alone, but each run must also get to the end of the function.
func finishes(main func(*program.Process), others ...func(*spec.System)) spec.Model {
	return model(func(s *spec.System) {
		id := program.Node(s, "a", func(p *program.Process) {
			main(p)
			p.Emit(true)
		})
		s.LeadsTo("finishes", nil, func(state spec.State) bool {
			done, _ := program.Last[bool](state.Node(id))
			return done
		})
		for _, declare := range others {
			declare(s)
		}
	})
}

// passes makes some runs, and fails the test unless all is well.
func passes(t *testing.T, m spec.Model, runs int, options ...roamcheck.Option) {
	t.Helper()
	roamcheck.Fuzz(t, m, append(options, roamcheck.Runs(runs))...)
}

// breaks returns the trace by which a model violates a property, with a reason that has all the given words.
func breaks(t *testing.T, m spec.Model, property string, words ...string) *traces.Trace {
	t.Helper()
	trace := refute(t, m, property)
	tells(t, trace, words)
	return trace
}

// breaksAtOnce is like breaks for a defect that every run has. It makes one run, where a campaign would make a batch.
func breaksAtOnce(t *testing.T, m spec.Model, words ...string) {
	t.Helper()
	tells(t, refute(t, m, checker.WellBehaved, roamcheck.Runs(1)), words)
}

func refute(t *testing.T, m spec.Model, property string, options ...roamcheck.Option) *traces.Trace {
	t.Helper()
	trace := roamcheck.Fuzz(t, m, append(options, roamcheck.Breaks(property))...).Finding(property).Trace
	if t.Failed() {
		t.FailNow()
	}
	return trace
}

func tells(t *testing.T, trace *traces.Trace, words []string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(trace.Story(), word) {
			t.Errorf("the story lacks %q:\n%s", word, trace.Story())
		}
	}
}

func count(trace *traces.Trace, kinds ...spec.Kind) (n int) {
	for _, s := range trace.Steps {
		if slices.Contains(kinds, s.Event.Kind) {
			n++
		}
	}
	return n
}

// serveLines answers each line that comes in on port 7000.
func serveLines(answer func(string) string) {
	ln := must(net.Listen("tcp", ":7000"))
	for {
		conn := must(ln.Accept())
		go func() {
			defer conn.Close()
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				fmt.Fprintln(conn, answer(lines.Text()))
			}
		}()
	}
}

// ask sends one line to the server, on a connection of its own.
func ask(question string) (string, error) {
	conn, err := net.DialTimeout("tcp", "server:7000", time.Second)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	check(conn.SetDeadline(time.Now().Add(time.Second)))
	fmt.Fprintln(conn, question)
	answer, err := bufio.NewReader(conn).ReadString('\n')
	return strings.TrimSpace(answer), err
}

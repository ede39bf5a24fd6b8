//go:build linux && deep

package program_test

import (
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// askUntilAnswered repeats a question, which may then reach the server twice.
func askUntilAnswered(question string) string {
	for {
		if answer, err := ask(question); err == nil {
			return answer
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// keyValue has a store on a server. A client whose call fails says what it is given to say.
func keyValue(failure spec.Event) spec.Model {
	return model(func(s *spec.System) {
		server(func() {
			var value atomic.Int64
			serveLines(func(line string) string {
				var verb string
				var from, to int64
				_, _ = fmt.Sscan(line, &verb, &from, &to) // not every verb has two numbers
				switch verb {
				case "put":
					value.Store(from)
				case "swap":
					return strconv.FormatBool(value.CompareAndSwap(from, to))
				}
				return fmt.Sprint(value.Load())
			})
		})(s)
		s.KeyValue(program.Nodes(s, "c", 2, func(p *program.Process) {
			for call := range p.Calls() {
				if value, err := askStore(call); err == nil {
					p.Emit(spec.Reply{Value: value})
				} else {
					p.Emit(failure)
				}
			}
		}))
		s.Allow(spec.LinkFail, 0, 3)
	})
}

func askStore(call spec.Event) (any, error) {
	switch call := call.(type) {
	case spec.Put:
		_, err := ask(fmt.Sprint("put ", call.Value))
		return nil, err
	case spec.CompareAndSwap:
		answer, err := ask(fmt.Sprint("swap ", call.Old, call.New))
		return answer == "true", err
	}
	answer, err := ask("get")
	if err != nil {
		return nil, err
	}
	return strconv.Atoi(answer)
}

// firstWins has a server that remembers the first proposal, in memory.
func firstWins(crashes int) spec.Model {
	return model(func(s *spec.System) {
		id := program.Node(s, "server", func(*program.Process) {
			var first sync.Map
			serveLines(func(line string) string {
				chosen, _ := first.LoadOrStore("value", line)
				return chosen.(string)
			})
		})
		s.Consensus(program.Nodes(s, "c", 2, func(p *program.Process) {
			for call := range p.Calls() {
				chosen := askUntilAnswered(strconv.Itoa(call.(spec.Propose).Value))
				p.Emit(spec.Decided{Value: must(strconv.Atoi(chosen))})
			}
		}))
		s.Allow(spec.NodeFail, 0, crashes, id)
	})
}

// appends has a log on a server. Its clients give up on a call that fails, unless they retry.
func appends(retry bool) spec.Model {
	return model(func(s *spec.System) {
		program.Node(s, "server", func(p *program.Process) {
			var mu sync.Mutex
			index := 0
			serveLines(func(line string) string {
				mu.Lock()
				defer mu.Unlock()
				index++
				p.Emit(spec.Committed{Index: index, Value: must(strconv.Atoi(line))})
				return ""
			})
		})
		s.Log(program.Nodes(s, "c", 2, func(p *program.Process) {
			for call := range p.Calls() {
				value := strconv.Itoa(call.(spec.Append).Value)
				_, err := ask(value)
				switch {
				case err != nil && !retry:
					p.Emit(spec.Unknown{})
					continue
				case err != nil:
					askUntilAnswered(value)
				}
				p.Emit(spec.Reply{})
			}
		}))
		s.Allow(spec.LinkFail, 0, 2)
	})
}

// sessions has a lock that is held for as long as a connection is open, but for at most a second.
func sessions(declare func(s *spec.System, clients []spec.ID)) spec.Model {
	return model(func(s *spec.System) {
		server(func() {
			ln := must(net.Listen("tcp", ":7000"))
			for token := 1; ; token++ {
				conn := must(ln.Accept())
				fmt.Fprintln(conn, token)
				check(conn.SetDeadline(time.Now().Add(time.Second)))
				_, _ = io.Copy(io.Discard, conn)
				conn.Close()
			}
		})(s)
		declare(s, program.Nodes(s, "c", 3, func(p *program.Process) {
			for range p.Calls() {
				conn := must(net.Dial("tcp", "server:7000"))
				var token int
				must(fmt.Fscanln(conn, &token))
				p.Emit(spec.Granted{Token: token})
				<-p.Calls()
				conn.Close()
			}
		}))
	})
}

func leased(s *spec.System, clients []spec.ID) { s.Lease(clients) }
func locked(s *spec.System, clients []spec.ID) { s.Lock(clients) }

func overtaken(limit int) func(*spec.System, []spec.ID) {
	return func(s *spec.System, clients []spec.ID) { s.Lease(clients).Overtaken(limit) }
}

// quiet is the monitor that no two seconds pass without an output.
type quiet struct{ since time.Duration }

func (m *quiet) Observe(spec.Observation) error {
	m.since = 0
	return nil
}

func (m *quiet) Elapse(d time.Duration) error {
	m.since += d
	if m.since > 2*time.Second {
		return fmt.Errorf("nothing for %v", m.since)
	}
	return nil
}

func heartbeats(longestPause time.Duration) spec.Model {
	return model(func(s *spec.System) {
		program.Node(s, "a", func(p *program.Process) {
			for range time.Tick(time.Second) {
				p.Emit("beat")
			}
		})
		s.Timed(spec.Timing{Tick: time.Millisecond, MaxPause: longestPause})
		s.Allow(spec.Pause, 0, 1)
		s.TimedMonitor("beats", func() spec.TimedMonitor { return &quiet{} })
	})
}

func TestDeepEachSpecificationTellsRightFromWrong(t *testing.T) {
	for name, test := range map[string]struct {
		right, wrong spec.Model
		broken       string
	}{
		"queue":         {sharedQueue(false), sharedQueue(true), "linearizable"},
		"key-value":     {keyValue(spec.Unknown{}), keyValue(spec.Refused{}), "linearizable"},
		"consensus":     {firstWins(0), firstWins(1), "agreement"},
		"log":           {appends(false), appends(true), "log-integrity"},
		"lease":         {sessions(leased), sessions(locked), "mutual-exclusion"},
		"bound":         {sessions(overtaken(50)), sessions(overtaken(0)), "fairness-bound"},
		"timed monitor": {heartbeats(500 * time.Millisecond), heartbeats(0), "beats"},
	} {
		t.Run(name, func(t *testing.T) {
			passes(t, test.right, 30)
			breaks(t, test.wrong, test.broken)
		})
	}
}

//go:build linux && deep

package program_test

import (
	"fmt"
	"net"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// leases is a lock whose holder counts on keeping it for a second.
func leases(declare func(*spec.System)) spec.Model {
	return model(func(s *spec.System) {
		server(func() {
			var mu sync.Mutex
			var until time.Time
			serveLines(func(string) string {
				mu.Lock()
				defer mu.Unlock()
				time.Sleep(time.Until(until))
				until = time.Now().Add(time.Second)
				return strconv.FormatInt(until.UnixNano(), 10)
			})
		})(s)
		s.Lock(program.Nodes(s, "c", 2, func(p *program.Process) {
			for call := range p.Calls() {
				if _, ok := call.(spec.Acquire); ok {
					hold(p)
				}
			}
		}))
		declare(s)
	})
}

func hold(p *program.Process) {
	conn := must(net.Dial("tcp", "server:7000"))
	defer conn.Close()
	var until int64
	fmt.Fprintln(conn)
	must(fmt.Fscanln(conn, &until))
	lapse := time.NewTimer(time.Until(time.Unix(0, until)) - 50*time.Millisecond)
	p.Emit(spec.Granted{})
	select {
	case <-p.Calls():
	case <-lapse.C:
		p.Emit(spec.Revoked{})
	}
}

func TestDeepLeasesNeedTime(t *testing.T) {
	t.Run("sound", func(t *testing.T) { passes(t, leases(func(*spec.System) {}), 12) })
	for word, declare := range map[string]func(*spec.System){
		"pauses":               allow(spec.Pause),
		"wall clock set wrong": func(s *spec.System) { program.Skew(s, time.Second) },
		"is granted":           func(s *spec.System) { s.Timed(spec.Timing{Tick: time.Millisecond, Drift: 0.5}) },
	} {
		t.Run(word, func(t *testing.T) { breaks(t, leases(declare), "mutual-exclusion", word) })
	}
}

func TestDeepGoroutineStallsWhileItsNodeGoesOn(t *testing.T) {
	breaks(t, model(func(s *spec.System) {
		program.Node(s, "a", func(*program.Process) {
			beats := make(chan int)
			go func() {
				for range 100 {
					time.Sleep(100 * time.Millisecond)
					beats <- 1
				}
				close(beats)
			}()
			// A pause stops both goroutines, so it cannot make this one tick often between two beats.
			for ticks, open := 0, true; open; {
				select {
				case _, open = <-beats:
					ticks = 0
				case <-time.After(30 * time.Millisecond):
					ticks++
					expect("a missed beat", ticks < 8, "true")
				}
			}
		})
		s.Allow(spec.Pause, 0, 3)
	}), checker.WellBehaved, "has a goroutine stall in program_test.TestDeepGoroutineStalls")
}

func TestDeepKillLeavesTheFileOfAUnixSocket(t *testing.T) {
	breaks(t, model(func(s *spec.System) {
		program.Node(s, "a", func(p *program.Process) { must(net.Listen("unix", p.Dir()+"/admin.sock")) })
		program.Allow(s, program.Kill, 1)
	}), checker.WellBehaved, "address already in use")
}

type raise struct{ to int }

// An update that is sent only once can be lost. A later one hides that, so the last must be the one that is lost.
func TestDeepLostUpdateIsNotHiddenByLaterCalls(t *testing.T) {
	breaks(t, model(func(s *spec.System) {
		ids := program.Nodes(s, "n", 2, func(p *program.Process) {
			var mu sync.Mutex
			highest := 0
			learn := func(value int) {
				mu.Lock()
				defer mu.Unlock()
				highest = max(highest, value)
				p.Emit(spec.Holds{Value: highest})
			}
			learn(0)
			conn := must(net.ListenPacket("udp", ":53"))
			go func() {
				for buffer := make([]byte, 16); ; {
					n, _, err := conn.ReadFrom(buffer)
					check(err)
					learn(must(strconv.Atoi(string(buffer[:n]))))
				}
			}()
			peer := must(net.Dial("udp", fmt.Sprintf("n%d:53", 1-p.Self())))
			for call := range p.Calls() {
				learn(call.(raise).to)
				fmt.Fprint(peer, call.(raise).to)
			}
		})
		s.Replicas(ids, func(fresh int) []spec.Event { return []spec.Event{raise{fresh}} })
		s.Allow(spec.Drop, 0, 2)
	}), "convergence", "loses a packet")
}

func TestDeepEachFaultStrikesDatagrams(t *testing.T) {
	for _, kind := range []spec.Kind{spec.Drop, spec.Duplicate, spec.LinkFail, spec.Disconnect, spec.Move} {
		t.Run(kind.String(), func(t *testing.T) {
			// A sender that moves is heard again only if it moves back.
			if n := count(breaks(t, datagrams(slowly, allow(kind)), "in-order"), kind); n != 1 && (n != 2 || kind != spec.Move) {
				t.Errorf("the trace has %d faults", n)
			}
		})
	}
}

//go:build linux

package program_test

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

func TestDefectsAreNamed(t *testing.T) {
	for name, test := range map[string]struct {
		main  func(*program.Process)
		words []string
	}{
		"panic": {func(*program.Process) {
			log.Print("last words")
			go func() { panic("oops") }()
		}, []string{"a panics: oops", "last words", "defects_test.go"}},
		"fatal error": {func(*program.Process) { new(sync.Mutex).Unlock() }, []string{"fatal error: sync: unlock of unlocked mutex"}},
		"exit":        {func(*program.Process) { os.Exit(0) }, []string{"a calls os.Exit(0)", "defects_test.go"}},
		"log.Fatal":   {func(*program.Process) { log.Fatal("no config") }, []string{"os.Exit(1)", "no config"}},
		"real sleep":  {func(*program.Process) { _ = syscall.Nanosleep(&syscall.Timespec{Sec: 100}, nil) }, []string{"real blocking call, nanosleep"}},
		"process":     {func(*program.Process) { _ = exec.Command("/bin/true").Run() }, []string{"starts a real process, /bin/true"}},
		"real file":   {func(*program.Process) { _ = os.WriteFile("stray", nil, 0o600) }, []string{"changes a real file", "program/stray"}},
		"signal":      {func(*program.Process) { _ = syscall.Kill(os.Getpid(), syscall.SIGTERM) }, []string{"ends itself with a signal"}},
		"registry": {func(*program.Process) {
			flag.Int("port", 0, "")
			flag.Int("port", 0, "")
		}, []string{"flag redefined", "Nodes share package-level variables"}},
		"channels": {func(*program.Process) {
			ping, pong := make(chan int), make(chan int)
			go func() { pong <- <-ping }()
			<-pong
		}, []string{"deadlock: all goroutines of a are asleep", "chan receive"}},
	} {
		t.Run(name, func(t *testing.T) { breaksAtOnce(t, alone(test.main), test.words...) })
	}
}

func TestDeadlockOfSomeGoroutinesIsFound(t *testing.T) {
	breaks(t, alone(func(*program.Process) {
		var first, second sync.Mutex
		lockBoth := func(outer, inner *sync.Mutex) {
			outer.Lock()
			defer outer.Unlock()
			inner.Lock()
			defer inner.Unlock()
		}
		go lockBoth(&first, &second)
		go lockBoth(&second, &first)
		for range time.Tick(time.Second) { // so the node is never wholly asleep
			continue
		}
	}), checker.WellBehaved, "deadlock: a waits for a mutex")
}

var shared sync.Mutex

func TestMutexOfCrashedNodeIsNoDeadlock(t *testing.T) {
	trace := breaks(t, model(func(s *spec.System) {
		program.Node(s, "a", func(*program.Process) {
			shared.Lock()
			defer shared.Unlock()
			time.Sleep(10 * time.Second)
		})
		s.Allow(spec.NodeFail, 0, 1)
	}), checker.WellBehaved, "that a still held when it crashed")
	if crashes := count(trace, spec.NodeFail); crashes != 1 {
		t.Errorf("the trace has %d crashes", crashes)
	}
}

func TestStallShowsWhereGoroutinesWait(t *testing.T) {
	breaks(t, model(func(s *spec.System) {
		program.Node(s, "server", func(*program.Process) {
			serveLines(func(string) string { select {} })
		})
		s.Register([]spec.ID{program.Node(s, "client", func(p *program.Process) {
			for range p.Calls() {
				for _, err := ask("?"); err != nil; _, err = ask("?") {
					continue
				}
			}
		})})
		program.Patience(s, 5*time.Second)
	}), "progress", "client does not answer its client, after", "client: read in program_test.ask", "server: accept in program_test.serveLines")
}

func TestServiceThatOnlyRefusesMakesNoProgress(t *testing.T) {
	breaks(t, model(func(s *spec.System) {
		s.Register(program.Nodes(s, "n", 2, func(p *program.Process) {
			for range p.Calls() {
				p.Emit(spec.Refused{})
			}
		}))
	}), "progress", "every call is refused")
}

func TestBusyWaitForTimerEnds(t *testing.T) {
	passes(t, finishes(func(*program.Process) {
		var ready atomic.Bool
		time.AfterFunc(20*time.Millisecond, func() { ready.Store(true) })
		for !ready.Load() {
			continue
		}
	}), 2)
}

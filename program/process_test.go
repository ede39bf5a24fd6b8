//go:build linux

package program_test

import (
	"context"
	"expvar"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/rpc"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// A Namer is a service of package rpc.
type Namer string

func (n Namer) Name(_ int, name *string) error {
	*name = string(n)
	return nil
}

// Each node here does what the main function of a command would, and does it again after a crash.
//
//nolint:usetesting // the nodes change their own environment and folder, and not the test's
func TestEachProcessHasItsOwnDefaults(t *testing.T) {
	passes(t, model(func(s *spec.System) {
		program.Nodes(s, "n", 2, func(p *program.Process) {
			expect("a variable at the start", os.Getenv("WHO") == "", "true")
			check(os.Setenv("WHO", p.Name()))
			check(os.Chdir(p.Dir()))
			var logged strings.Builder
			slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)).With("node", p.Name()))
			expvar.NewString("who").Set(p.Name())
			http.HandleFunc("/who", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, p.Name()) })
			check(rpc.Register(Namer(p.Name())))
			rpc.HandleHTTP()
			go func() { check(http.ListenAndServe(":80", nil)) }()
			time.Sleep(time.Second)

			get := func(path string) string {
				return string(must(io.ReadAll(must(http.Get("http://localhost" + path)).Body)))
			}
			expect("a route", get("/who"), p.Name())
			expect("a route of init", get("/debug/vars"), `"who": "`+p.Name())
			var name string
			check(must(rpc.DialHTTP("tcp", "localhost:80")).Call("Namer.Name", 0, &name))
			expect("a service", name, p.Name())
			expect("a variable", os.Getenv("WHO"), p.Name())
			check(os.WriteFile("relative", []byte(must(os.Getwd())), 0o600))
			expect("the working folder", string(must(os.ReadFile(p.Dir()+"/relative"))), p.Dir())
			log.Print("hello")
			expect("the logger", logged.String(), "msg=hello node="+p.Name())
		})
		s.Allow(spec.NodeFail, 0, 2)
	}), 6)
}

func TestNodeMayUseRealFilesThatItDoesNotChange(t *testing.T) {
	scratch := t.TempDir()
	passes(t, finishes(func(*program.Process) {
		must(os.ReadFile("process_test.go"))
		check(os.MkdirAll("testdata", 0o700))
		check(os.RemoveAll("missing"))
		check(os.WriteFile(os.DevNull, nil, 0))
		check(os.WriteFile(scratch+"/file", nil, 0o600))
	}), 1)
}

func TestSetUpMayRunCommands(t *testing.T) {
	output := must(exec.Command("head", "-c", "300000", "/dev/zero").Output()) // more than a pipe holds
	passes(t, finishes(func(*program.Process) { expect("the output", len(output), "300000") }), 1)
}

func TestWaitingOnPurposeIsNoDeadlock(t *testing.T) {
	passes(t, model(func(s *spec.System) {
		program.Node(s, "signals", func(*program.Process) {
			signals := make(chan os.Signal, 1)
			signal.Notify(signals, syscall.SIGHUP)
			check(must(os.FindProcess(os.Getpid())).Signal(syscall.SIGHUP))
			expect("its own signal", <-signals, "hangup")
			<-signals
		})
		program.Node(s, "workers", func(p *program.Process) {
			var workers sync.WaitGroup
			workers.Go(func() { <-p.Calls() })
			workers.Wait()
		})
	}), 1)
}

// farewell is what a node emits if it has had the time to leave in good order.
type farewell struct{}

// orderly is the monitor that a node says farewell before it is gone.
type orderly struct{ said bool }

func (m *orderly) Observe(o spec.Observation) error {
	if o.Event == (spec.Crashed{}) && !m.said {
		return fmt.Errorf("%v is gone without a word", o.Node)
	}
	m.said = o.Event == farewell{}
	return nil
}

// leaving has a node that takes some time to say farewell after SIGTERM, and then ends in the given way.
func leaving(takes time.Duration, end func()) spec.Model {
	return model(func(s *spec.System) {
		id := program.Node(s, "a", func(p *program.Process) {
			expect("a restart", p.Restarted(), "false")
			ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
			defer stop()
			if takes == 0 {
				stop()
				select {}
			}
			for ctx.Err() == nil { // most faults wait for an operation
				must(os.Stat(p.Dir()))
				time.Sleep(100 * time.Millisecond)
			}
			time.Sleep(takes)
			p.Emit(farewell{})
			end()
		})
		s.Allow(spec.NodeLeave, 0, 1)
		s.Monitor("orderly", func() spec.Monitor { return &orderly{} })
		s.Sometimes("it is gone", func(state spec.State) bool { return !state.Node(id).Up() })
	})
}

func TestNodeLeavesOnSIGTERM(t *testing.T) {
	t.Run("returns", func(t *testing.T) { passes(t, leaving(20*time.Second, func() {}), 6) })
	t.Run("exits", func(t *testing.T) { passes(t, leaving(time.Second, func() { log.Fatal("closed") }), 6) })
	t.Run("does not catch it", func(t *testing.T) {
		breaks(t, leaving(0, nil), "orderly", "is told to leave", "does not catch the signal")
	})
	t.Run("too slow", func(t *testing.T) { breaks(t, leaving(time.Minute, nil), "orderly", "has not ended after 30s") })
}

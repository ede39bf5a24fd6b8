//go:build linux

package program_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// This register keeps its value in a file, and never syncs it.
func ExampleNode() {
	register := spec.Model{Name: "register", Build: func(s *spec.System) {
		id := program.Node(s, "db", func(p *program.Process) {
			path := p.Dir() + "/value"
			for call := range p.Calls() {
				if write, ok := call.(spec.Write); ok {
					_ = os.WriteFile(path, []byte(strconv.Itoa(write.Value)), 0o600)
					p.Emit(spec.Reply{})
					continue
				}
				text, _ := os.ReadFile(path)
				value, _ := strconv.Atoi(string(text))
				p.Emit(spec.Reply{Value: value})
			}
		})
		s.Register([]spec.ID{id})
		s.Allow(spec.NodeFail, 0, 1)
	}}
	result, err := fuzz.Run(context.Background(), register, fuzz.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Finding("linearizable").Verdict)
	// Output: violated
}

type goodbye struct{}

// This node shuts down in good order when it is told to leave.
func Example_leaving() {
	orderly := spec.Model{Name: "orderly", Build: func(s *spec.System) {
		program.Node(s, "db", func(p *program.Process) {
			ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
			defer stop()
			<-ctx.Done()
			p.Emit(goodbye{})
		})
		s.Allow(spec.NodeLeave, 0, 1)
		s.SometimesAtNode("it says goodbye", func(node spec.Local) bool {
			_, said := program.Last[goodbye](node)
			return said
		})
	}}
	result, err := fuzz.Run(context.Background(), orderly, fuzz.Options{Runs: 30})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	// Output: passed
}

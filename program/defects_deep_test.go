//go:build linux && deep

package program_test

import (
	"log"
	"net"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/program"
)

func recurse(n int) int { return recurse(n+1) + n } //nolint:staticcheck // on purpose

// These take seconds of real time to show.
func TestDeepDefectsAreNamed(t *testing.T) {
	for word, main := range map[string]func(*program.Process){
		"spins: it has computed": func(*program.Process) {
			for n := 1; n != 0; n |= 1 {
				continue
			}
		},
		"spins: it runs on and on": func(*program.Process) {
			for never := new(atomic.Bool); !never.Load(); {
				continue
			}
		},
		"the story leaves out": func(*program.Process) {
			ln := must(net.Listen("tcp", ":80"))
			check(ln.Close())
			for {
				log.Print(ln.Accept())
			}
		},
		"real blocking call": func(*program.Process) {
			var pipe [2]int
			check(syscall.Pipe(pipe[:]))
			must(syscall.Read(pipe[0], make([]byte, 1)))
		},
		"stack overflow": func(*program.Process) { expect("the depth", recurse(0), "") },
	} {
		t.Run(word, func(t *testing.T) { breaks(t, alone(main), checker.WellBehaved, word, "defects_deep_test.go") })
	}
}

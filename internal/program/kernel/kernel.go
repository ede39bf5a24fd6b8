//go:build linux && (amd64 || arm64)

package kernel

import (
	"math/rand/v2"
	"net/netip"
	"os"
	"time"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

// An Observer hears what hosts do, and injects the faults that strike at one operation.
type Observer interface {
	// Did adds to the story. The host is the subject of the text.
	Did(h *Host, text string)
	// Logged is given each line of standard output and standard error.
	Logged(h *Host, line string)
	// Received is given all data that reaches a host.
	Received(h *Host, data []byte)
	// Acts comes before each operation with an effect outside the process. It may wait, even for ever.
	Acts(h *Host)
	// Suffers reports whether a mishap strikes the operation in hand.
	Suffers(h *Host, m Mishap) bool
	// Exits ends the host's process or the run, and does not return.
	Exits(h *Host, code int)
	// Misbehaves ends the run. The calling goroutine is the subject of the text.
	Misbehaves(text string)
}

// A Mishap is a fault that strikes one operation.
type Mishap int

// The mishaps.
const (
	Loss Mishap = iota
	Repeat
	WriteError
	SyncError
)

// A Kernel is all the hosts of one run.
type Kernel struct {
	Agenda
	observer    Observer
	network     Network
	seed        uint64
	hosts       []*Host
	addresses   map[netip.Addr]*Host // nil for one that was held and is free
	processes   map[int]*process
	descriptors map[int]*descriptor
	nextFD      int
	// scratch is the real folder for temporary files, which is removed after the run.
	scratch string
}

// A Network says how messages travel when nothing is wrong.
type Network struct {
	MinDelay, MaxDelay time.Duration
	// Ordered keeps datagrams from overtaking each other.
	Ordered bool
}

// Install makes a kernel, and sends it all system calls from now on. Until
// [Kernel.Begin] there is one host, which only has a loopback interface. It
// serves the goroutines that belong to no node.
func Install() *Kernel {
	k := newKernel()
	seeded.Runtime.Intercept(k.syscall)
	return k
}

func newKernel() *Kernel {
	k := &Kernel{observer: unobserved{}, addresses: map[netip.Addr]*Host{}, descriptors: map[int]*descriptor{}, nextFD: firstFD, scratch: os.TempDir()}
	outside := k.newHost("localhost", -1)
	outside.process = &process{host: outside}
	k.processes = map[int]*process{0: outside.process}
	return k
}

// Begin starts the run.
func (k *Kernel) Begin(seed uint64, network Network, observer Observer) {
	k.seed = seed
	k.network = network
	k.observer = observer
}

// Stream returns a source of chance that depends only on the seed and the
// names. A change to one part of a run then leaves the draws of the others alone.
func (k *Kernel) Stream(names ...string) *rand.Rand {
	var sum uint64
	for _, name := range names {
		for _, c := range []byte(name + "/") {
			sum = sum*1099511628211 + uint64(c)
		}
	}
	return rand.New(rand.NewPCG(k.seed, sum))
}

// HostOf returns the host on which a process runs or ran.
func (k *Kernel) HostOf(process int) *Host { return k.processes[process].host }

type unobserved struct{}

func (unobserved) Did(*Host, string)          {}
func (unobserved) Logged(*Host, string)       {}
func (unobserved) Received(*Host, []byte)     {}
func (unobserved) Acts(*Host)                 {}
func (unobserved) Suffers(*Host, Mishap) bool { return false }
func (unobserved) Exits(*Host, int)           {}
func (unobserved) Misbehaves(string)          {}

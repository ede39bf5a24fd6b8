// Package seeded gives access to the runtime that package overlay makes. In it
// one goroutine runs at a time, time is virtual, and a seed makes every choice.
package seeded

import (
	"runtime"
	"unsafe"
)

// SeedVariable names the environment variable from which the runtime takes its first seed, in decimal.
const SeedVariable = "ROAMCHECK_SEED"

// Runtime is nil on a stock Go.
var Runtime = find()

func find() Controls {
	frames, ok := any((*runtime.Frames)(nil)).(interface{ Seeded() any })
	if !ok {
		return nil
	}
	return frames.Seeded().(Controls)
}

// Controls steer the seeded runtime. Times are nanoseconds since 1970.
//
// A process is one life of a node, and a goroutine belongs to the process of the
// one that started it. Process 0 holds those that belong to no node.
//
// Code is quiet if it is roamcheck's own. It has no scheduling points, its system
// calls are real, and it draws from no process's random streams. Hooks run quietly.
type Controls interface {
	// Intercept offers each system call to a hook. An argument that points into
	// the caller's stack, which may move, is given as a pointer too.
	Intercept(func(trap uintptr, args [6]uintptr, stack [6]unsafe.Pointer) (result, errno uintptr, handled bool))
	// Direct starts a run at the next whole second, and makes the caller quiet for
	// good. A timer may fire late by the slack. The hook is called before each
	// operation on a channel, lock, atomic, context or timer outside the standard library, with
	// a hash of its place in the source. It is called with 0 after each
	// [Overtime] operations during which time stood still.
	Direct(seed uint64, slack int64, onPoint func(site uint32))
	// Idle lets the others run. It returns once the given time has come, at a
	// moment when each of them waits or has only just been woken.
	Idle(until int64)
	// WakeBy brings forward the time at which Idle returns.
	WakeBy(t int64)
	Now() int64
	// HasTimers reports whether any timer may still fire.
	HasTimers() bool
	// Switches counts how often the turn has passed, and Ticks counts the program's operations.
	Switches() uint64
	Ticks() uint64

	Quietly(func())
	// Outside starts a goroutine that runs on real time, beside the one that holds the turn.
	Outside(func())
	// Yield lets any ready goroutine run, the caller included.
	Yield()
	// Process, Locks and Draw give the caller's process, the number of mutexes
	// that it holds, and a number from the stream that schedules its process.
	Process() int
	Locks() int
	Draw() uint64
	// HoldsStaticLock reports whether the caller holds a mutex that is a package-level variable.
	HoldsStaticLock() bool
	// InMapRange reports whether the caller has begun a range over a map in a file of tests, and has not come to its end.
	InMapRange() bool

	NewProcess(node int, seed uint64) int
	// Join moves a quiet goroutine into a process, where it is no longer quiet.
	Join(process int)
	// SetClock sets how far ahead a process's wall clock is, and by what part its clocks run fast.
	SetClock(process int, offset int64, drift float64)
	Pause(process int)
	Resume(process int)
	// Kill stops a process's goroutines for good. No deferred call runs.
	Kill(process int)
	// Goroutines visits all but the caller. If one waits for a mutex, that is the last of its locks.
	Goroutines(visit func(process int, serial uint64, state string, since int64, locks, stack []uintptr))

	// SaveCounters has the counters of coverage written to a descriptor when the process exits, panics or has a fatal error.
	SaveCounters(fd int)
	// LoadCounters replaces them with some that were saved.
	LoadCounters([]byte)
}

// Overtime is a number of operations; see [Controls].
const Overtime = 10_000

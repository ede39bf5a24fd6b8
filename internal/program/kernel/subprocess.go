//go:build linux && (amd64 || arm64)

package kernel

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The code that comes before a run, such as TestMain, may start real processes. A
// goroutine that waited for one in Linux would keep the turn from those that
// drain its pipes. So both kinds of goroutine poll instead.

// awaitSubprocess returns once a call of waitid need not wait.
func (c *call) awaitSubprocess() {
	for {
		if running, _ := subprocessState(c.int32(0), c.int32(1)); !running {
			return
		}
		pauseForSubprocess()
	}
}

func hasSubprocess() bool {
	_, exists := subprocessState(unix.P_ALL, 0)
	return exists
}

func subprocessState(kind, id int) (running, exists bool) {
	var info unix.Siginfo
	exists = unix.Waitid(kind, id, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == nil
	return exists && info.Signo == 0, exists
}

// pauseForSubprocess lets little virtual time pass, so that the run starts in the same second however long the wait was.
func pauseForSubprocess() {
	_ = syscall.Nanosleep(&syscall.Timespec{Nsec: int64(time.Millisecond)}, nil) // an interruption does no harm
	time.Sleep(10 * time.Microsecond)
}

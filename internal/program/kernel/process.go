//go:build linux && (amd64 || arm64)

package kernel

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// firstPID is the ID that the seeded standard library gives to process 0.
const firstPID = 5_000_000

// A process is one life of a host.
type process struct {
	id            int
	host          *Host
	workingFolder *inode // nil while it is the real one
	line          []byte // the start of a line of output
	signals
}

// onProcess handles the calls by which any process learns of itself and its machine.
func (c *call) onProcess() (int, syscall.Errno) {
	switch c.trap {
	case unix.SYS_GETPID:
		return firstPID + c.id, 0
	case unix.SYS_UNAME:
		name := pointer[syscall.Utsname](c, 0)
		_ = syscall.Uname(name) // it fails only on a bad address
		clear(name.Nodename[:])
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&name.Nodename)), len(name.Nodename)-1), c.host.Name)
	case unix.SYS_CLOCK_GETTIME:
		*pointer[syscall.Timespec](c, 1) = syscall.NsecToTimespec(readClock(c.int32(0)))
	case unix.SYS_GETRUSAGE:
		*pointer[syscall.Rusage](c, 1) = syscall.Rusage{}
	case unix.SYS_SYSINFO:
		const memory = 16 << 30
		*pointer[syscall.Sysinfo_t](c, 0) = syscall.Sysinfo_t{Totalram: memory, Freeram: memory / 2, Unit: 1}
	case unix.SYS_GETRANDOM:
		return fillRandomly(c.bytes(0)), 0
	case unix.SYS_PIDFD_OPEN:
		return 0, syscall.ENOSYS // package os then uses the IDs of processes
	case sysSignals:
		c.request(c.int(1), *pointer[chan<- os.Signal](c, 0), signalSet(c.args[2]))
	default:
		return 0, pass
	}
	return 0, 0
}

// booted is the zero of monotonic clocks.
var booted = time.Now()

func readClock(clock int) (nanoseconds int64) {
	if clock == unix.CLOCK_REALTIME || clock == unix.CLOCK_REALTIME_COARSE {
		return time.Now().UnixNano()
	}
	return int64(time.Since(booted))
}

// fillRandomly follows the seed, as all of math/rand does.
func fillRandomly(buffer []byte) int {
	for i := range buffer {
		buffer[i] = byte(rand.Uint64())
	}
	return len(buffer)
}

// blocking names the calls that wait for real time or for the world outside.
var blocking = map[uintptr]string{
	unix.SYS_NANOSLEEP: "nanosleep", unix.SYS_CLOCK_NANOSLEEP: "clock_nanosleep", unix.SYS_PSELECT6: "select",
	unix.SYS_PPOLL: "poll", unix.SYS_EPOLL_PWAIT: "epoll_wait",
}

// networkTools are programs that libraries run to learn about the network. They would describe the real one.
var networkTools = []string{"ip", "route", "ifconfig", "netstat"}

// confine handles the calls by which a node would reach beyond the simulation.
func (c *call) confine() (int, syscall.Errno) {
	observer := c.kernel.observer
	switch c.trap {
	case unix.SYS_WRITE:
		if fd := c.int32(0); fd == syscall.Stdout || fd == syscall.Stderr {
			c.log(c.bytes(1))
			return c.int(2), 0
		}
	case sysExit, unix.SYS_EXIT_GROUP:
		observer.Exits(c.host, c.int32(0))
	case unix.SYS_KILL:
		return 0, c.kill(c.int32(0), syscall.Signal(c.int32(1)))
	case unix.SYS_EXECVE:
		if slices.Contains(networkTools, path.Base(c.string(0))) {
			return 0, syscall.ENOENT
		}
		observer.Misbehaves("starts a real process, " + c.string(0))
	}
	if name := blocking[c.trap]; name != "" {
		observer.Misbehaves("makes a real blocking call, " + name)
	}
	return c.onRealFile()
}

// kill knows only the caller's process, which is alone on its host.
func (c *call) kill(pid int, signal syscall.Signal) syscall.Errno {
	if pid != firstPID+c.id {
		return syscall.ESRCH
	}
	if signal != 0 && !c.deliver(signal) {
		c.kernel.observer.Misbehaves("ends itself with a signal (" + signal.String() + ")")
	}
	return 0
}

func (p *process) log(data []byte) {
	for {
		line, rest, whole := bytes.Cut(data, []byte("\n"))
		p.line = append(p.line, line...)
		if !whole {
			return
		}
		p.flush()
		data = rest
	}
}

func (p *process) flush() {
	if line := string(p.line); line != "" {
		p.line = p.line[:0]
		p.host.kernel.observer.Logged(p.host, line)
	}
}

// FlushLog hands on a last line of output that has no end.
func (h *Host) FlushLog() {
	if h.process != nil {
		h.process.flush()
	}
}

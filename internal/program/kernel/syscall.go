//go:build linux && (amd64 || arm64)

package kernel

import (
	"syscall"
	"unsafe"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

// The seeded standard library makes these calls, which Linux does not have.
const (
	sysPollOpen = 1<<20 + iota
	sysPollReset
	sysPollWait
	sysPollDeadline
	sysPollUnblock
	sysLookupHost
	sysLookupAddr
	sysOwnAddrs
	sysExit
	sysSignals
)

// pass is the error number by which a handler leaves a call to Linux.
const pass = ^syscall.Errno(0)

// A call is a system call in progress. It lives on the caller's stack, and
// nothing that it points to may be kept.
type call struct {
	*process
	kernel *Kernel
	trap   uintptr
	args   [6]uintptr
	stack  [6]unsafe.Pointer
}

func (c *call) int(i int) int { return int(c.args[i]) }

// int32 reads an argument whose upper half may hold anything.
func (c *call) int32(i int) int { return int(int32(c.args[i])) }

func pointer[T any](c *call, i int) *T {
	if c.stack[i] != nil {
		return (*T)(c.stack[i])
	}
	return *(**T)(unsafe.Pointer(&c.args[i]))
}

// bytes reads a pointer that is followed by a length.
func (c *call) bytes(i int) []byte {
	if c.int(i+1) == 0 {
		return nil
	}
	return unsafe.Slice(pointer[byte](c, i), c.int(i+1))
}

func (c *call) string(i int) string {
	start := pointer[byte](c, i)
	length := 0
	for start != nil && *(*byte)(unsafe.Add(unsafe.Pointer(start), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(start, length))
}

// gather joins the buffers of a vector.
func gather(vector *syscall.Iovec, count int) (data []byte) {
	for _, v := range unsafe.Slice(vector, count) {
		data = append(data, unsafe.Slice(v.Base, v.Len)...)
	}
	return data
}

// scatter fills the buffers of a vector in turn.
func scatter(vector *syscall.Iovec, count int, data []byte) {
	for _, v := range unsafe.Slice(vector, count) {
		data = data[copy(unsafe.Slice(v.Base, v.Len), data):]
	}
}

func (k *Kernel) syscall(trap uintptr, args [6]uintptr, stack [6]unsafe.Pointer) (result, errno uintptr, handled bool) {
	c := call{process: k.processes[seeded.Runtime.Process()], kernel: k, trap: trap, args: args, stack: stack}
	n, err := c.dispatch()
	if err != 0 {
		n = -1
	}
	return uintptr(n), uintptr(err), err != pass
}

// dispatch offers the call to each part of the kernel in turn.
func (c *call) dispatch() (int, syscall.Errno) {
	if n, err := c.onDescriptor(); err != pass {
		return n, err
	}
	if n, err := c.onPath(); err != pass {
		return n, err
	}
	if n, err := c.onMemory(); err != pass {
		return n, err
	}
	if n, err := c.onNetwork(); err != pass {
		return n, err
	}
	if n, err := c.onProcess(); err != pass {
		return n, err
	}
	if c.host.Node >= 0 {
		return c.confine()
	}
	if c.trap == syscall.SYS_WAITID {
		c.awaitSubprocess()
	}
	return 0, pass
}

func (c *call) onNetwork() (int, syscall.Errno) {
	answer := func(text string) (int, syscall.Errno) { return copy(c.bytes(2), text), 0 }
	switch c.trap {
	case syscall.SYS_SOCKET:
		s, err := c.newSocket()
		if err != 0 {
			return 0, err
		}
		return c.hold(s), 0
	case syscall.SYS_SOCKETPAIR:
		return 0, c.socketPair()
	case sysPollOpen:
		return c.pollPipe()
	case sysLookupHost:
		return answer(c.kernel.resolve(string(c.bytes(0)), byte(c.int(4))))
	case sysLookupAddr:
		return answer(c.kernel.nameOf(string(c.bytes(0))))
	case sysOwnAddrs:
		return answer(c.host.prefixes())
	}
	return 0, pass
}

// errnoOf returns the number in an error of package syscall.
func errnoOf(err error) syscall.Errno {
	errno, _ := err.(syscall.Errno) //nolint:errorlint // package syscall wraps nothing
	return errno
}

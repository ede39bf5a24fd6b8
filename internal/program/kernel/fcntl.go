//go:build linux && (amd64 || arm64)

package kernel

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// control handles fcntl on a file.
func (c *call) control(f *openFile) (int, syscall.Errno) {
	const (
		settable = syscall.O_APPEND | syscall.O_NONBLOCK | syscall.O_DIRECT | syscall.O_NOATIME
		kept     = settable | syscall.O_ACCMODE | syscall.O_SYNC
	)
	switch c.int32(1) {
	case unix.F_DUPFD, unix.F_DUPFD_CLOEXEC:
		return c.duplicate(f)
	case unix.F_GETFL:
		return f.flags & kept, 0
	case unix.F_SETFL:
		f.flags = f.flags&^settable | c.int32(2)&settable
		return 0, 0
	case unix.F_SETLK, unix.F_SETLKW:
		c.host.Disk.recordLocked = true
		return 0, lock(c.int32(1) == unix.F_SETLKW, func() error { return unix.FcntlFlock(c.args[0], unix.F_SETLK, pointer[unix.Flock_t](c, 2)) })
	case unix.F_OFD_SETLKW:
		return 0, lock(true, func() error { return unix.FcntlFlock(c.args[0], unix.F_OFD_SETLK, pointer[unix.Flock_t](c, 2)) })
	}
	return 0, pass
}

// duplicate has Linux make a call that returns another descriptor of the file.
func (c *call) duplicate(f *openFile) (int, syscall.Errno) {
	fd, _, err := syscall.Syscall(c.trap, c.args[0], c.args[1], c.args[2])
	if err == 0 {
		c.kernel.descriptors[int(fd)] = &descriptor{owner: c.process, file: f}
	}
	return int(fd), err
}

// lock tries to take a lock, and may wait for it in virtual time.
func lock(wait bool, try func() error) syscall.Errno {
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
		if err := errnoOf(try()); err != syscall.EWOULDBLOCK || !wait {
			return err
		}
		time.Sleep(pause)
	}
}

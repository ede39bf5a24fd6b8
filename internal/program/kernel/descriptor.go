//go:build linux && (amd64 || arm64)

package kernel

import (
	"maps"
	"slices"
	"syscall"
)

// firstFD is above any real descriptor. Sockets are numbered from it.
const firstFD = 1 << 30

// A descriptor is something that a process has open. If it is none of the three kinds here, it is a real pipe.
type descriptor struct {
	owner  *process
	socket *socket
	file   *openFile
	random bool // it is a device such as /dev/urandom
	poller
}

func (d *descriptor) isPipe() bool { return d.socket == nil && d.file == nil && !d.random }

func (k *Kernel) add(d *descriptor) int {
	k.nextFD++
	k.descriptors[k.nextFD] = d
	return k.nextFD
}

func (k *Kernel) close(fd int) {
	switch d := k.descriptors[fd]; {
	case d.socket != nil:
		d.socket.release(&d.poller)
	case d.isPipe():
		k.wakePipes()
	}
	delete(k.descriptors, fd)
	if fd < firstFD {
		_ = syscall.Close(fd) // it is in memory, so nothing can fail
	}
}

// onDescriptor handles the calls whose first argument is one of the kernel's descriptors.
func (c *call) onDescriptor() (int, syscall.Errno) {
	if c.args[0]>>32 != 0 {
		return 0, pass
	}
	k, fd := c.kernel, c.int(0)
	d := k.descriptors[fd]
	switch {
	case d == nil:
		return 0, pass
	case c.trap == syscall.SYS_CLOSE:
		k.close(fd)
		return 0, 0
	case d.file != nil:
		return c.onFile(d.file)
	case d.random && c.trap == syscall.SYS_READ:
		return fillRandomly(c.bytes(1)), 0
	case d.isPipe() && c.trap == sysPollWait && len(k.hosts) == 0 && hasSubprocess():
		pauseForSubprocess()
		return d.check(c.directionOf(&d.poller)), 0
	case c.trap >= sysPollOpen && c.trap <= sysPollUnblock:
		return c.onPoller(&d.poller), 0
	case d.socket != nil:
		return c.onSocket(d)
	}
	if c.trap == syscall.SYS_READ || c.trap == syscall.SYS_WRITE {
		k.wakePipes(d)
	}
	return 0, pass
}

// pollPipe takes over the polling of a real pipe, since Linux would wake its readers at no fixed moment.
func (c *call) pollPipe() (int, syscall.Errno) {
	var status syscall.Stat_t
	if syscall.Fstat(c.int(0), &status) != nil || status.Mode&syscall.S_IFMT != syscall.S_IFIFO {
		return 0, syscall.EPERM
	}
	c.kernel.descriptors[c.int(0)] = &descriptor{owner: c.process}
	return 0, 0
}

// wakePipes has all who wait for a pipe try again, but for those at the given ends.
func (k *Kernel) wakePipes(except ...*descriptor) {
	for _, fd := range slices.Sorted(maps.Keys(k.descriptors)) {
		if d := k.descriptors[fd]; d.isPipe() && !slices.Contains(except, d) {
			d.wake()
		}
	}
}

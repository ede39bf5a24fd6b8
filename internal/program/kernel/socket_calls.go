//go:build linux && (amd64 || arm64)

package kernel

import (
	"net/netip"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// newSocket makes a socket from the first three arguments.
func (c *call) newSocket() (*socket, syscall.Errno) {
	family, kind, protocol := c.int32(0), c.int32(1)&^(unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC), c.int32(2)
	switch {
	case family != unix.AF_INET && family != unix.AF_INET6 && family != unix.AF_UNIX:
		return nil, syscall.EAFNOSUPPORT
	case kind != unix.SOCK_STREAM && kind != unix.SOCK_DGRAM,
		protocol != 0 && protocol != unix.IPPROTO_TCP && protocol != unix.IPPROTO_UDP:
		return nil, syscall.EPROTONOSUPPORT
	}
	s := c.host.newSocket(family, kind == unix.SOCK_STREAM)
	s.nonblocking = c.int32(1)&unix.SOCK_NONBLOCK != 0
	return s, 0
}

// hold gives the caller a new descriptor of a socket.
func (c *call) hold(s *socket) (fd int) {
	d := &descriptor{owner: c.process, socket: s}
	s.pollers = append(s.pollers, &d.poller)
	return c.kernel.add(d)
}

// onSocket handles the calls on a socket. If the socket is blocking, they wait in virtual time.
func (c *call) onSocket(d *descriptor) (int, syscall.Errno) {
	s, awaited := d.socket, &d.read
	if slices.Contains(sendingCalls, c.trap) {
		c.kernel.observer.Acts(s.host)
		awaited = &d.write
	}
	for {
		n, err := c.trySocket(s)
		if s.nonblocking || err != syscall.EAGAIN && err != syscall.EINPROGRESS || c.mustNotWait() || d.wait(awaited) != pollReady {
			return n, err
		}
		if err == syscall.EINPROGRESS {
			return 0, s.takeError()
		}
	}
}

var sendingCalls = []uintptr{unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_SENDTO, unix.SYS_SENDMSG, unix.SYS_SENDMMSG, unix.SYS_CONNECT}

func (c *call) mustNotWait() bool {
	switch c.trap {
	case unix.SYS_RECVMSG, unix.SYS_SENDMSG:
		return c.int32(2)&unix.MSG_DONTWAIT != 0
	case unix.SYS_RECVFROM, unix.SYS_SENDTO, unix.SYS_RECVMMSG, unix.SYS_SENDMMSG:
		return c.int32(3)&unix.MSG_DONTWAIT != 0
	}
	return false
}

// trySocket makes a call on a socket, and never waits.
func (c *call) trySocket(s *socket) (int, syscall.Errno) {
	switch c.trap {
	case unix.SYS_READ:
		n, _, err := s.receive(c.bytes(1), 0)
		return min(n, c.int(2)), err
	case unix.SYS_RECVFROM:
		n, from, err := s.receive(c.bytes(1), c.int32(3))
		if err == 0 {
			c.putAddress(4, s.sockaddr(from))
		}
		return min(n, c.int(2)), err
	case unix.SYS_RECVMSG:
		return s.receiveMessage(pointer[syscall.Msghdr](c, 1), c.int32(2))
	case unix.SYS_RECVMMSG:
		return c.eachMessage(func(m *syscall.Msghdr) (int, syscall.Errno) { return s.receiveMessage(m, c.int32(3)) })
	case unix.SYS_WRITE:
		return s.send(c.bytes(1), s.remote)
	case unix.SYS_WRITEV:
		return s.send(gather(pointer[syscall.Iovec](c, 1), c.int(2)), s.remote)
	case unix.SYS_SENDTO:
		return c.sendTo(s, c.bytes(1), c.address(4))
	case unix.SYS_SENDMSG:
		return c.sendMessage(s, pointer[syscall.Msghdr](c, 1))
	case unix.SYS_SENDMMSG:
		return c.eachMessage(func(m *syscall.Msghdr) (int, syscall.Errno) { return c.sendMessage(s, m) })
	case unix.SYS_BIND:
		if s.unix {
			return 0, c.bindUnix(s, c.address(1).unixName())
		}
		return 0, s.bind(c.address(1).endpoint())
	case unix.SYS_CONNECT:
		to, err := c.destination(s, c.address(1))
		if err != 0 {
			return 0, err
		}
		return 0, s.connect(to)
	case unix.SYS_LISTEN:
		return 0, s.listen()
	case unix.SYS_ACCEPT4:
		return c.accept(s)
	case unix.SYS_SHUTDOWN:
		return 0, s.shutdown(c.int32(1))
	case unix.SYS_GETSOCKNAME:
		c.putAddress(1, s.sockaddr(s.local))
	case unix.SYS_GETPEERNAME:
		if !s.remote.IsValid() || s.streams && !s.stream.open() {
			return 0, syscall.ENOTCONN
		}
		c.putAddress(1, s.sockaddr(s.remote))
	case unix.SYS_SETSOCKOPT:
		return 0, s.setOption(option{c.int32(1), c.int32(2)}, c.bytes(3))
	case unix.SYS_GETSOCKOPT:
		return 0, s.getOption(option{c.int32(1), c.int32(2)}, unsafe.Slice(pointer[byte](c, 3), *pointer[uint32](c, 4)))
	case unix.SYS_DUP:
		return c.hold(s), 0
	case unix.SYS_FCNTL:
		return c.controlSocket(s)
	case unix.SYS_FSTAT:
		*pointer[syscall.Stat_t](c, 1) = syscall.Stat_t{Mode: unix.S_IFSOCK | 0o777}
	default: // package net falls back on plain reads and writes when sendfile or splice is refused so
		return 0, syscall.EINVAL
	}
	return 0, 0
}

// address reads a pointer to an address that is followed by its length.
func (c *call) address(i int) sockaddr { return sockaddrAt(pointer[byte](c, i), c.int32(i+1)) }

// putAddress writes to a pointer that is followed by a pointer to a length.
func (c *call) putAddress(i int, a sockaddr) { a.put(pointer[byte](c, i), pointer[uint32](c, i+1)) }

// destination returns the endpoint that an address leads to, or the socket's peer if there is no address.
func (c *call) destination(s *socket, a sockaddr) (netip.AddrPort, syscall.Errno) {
	switch {
	case len(a) == 0:
		return s.remote, 0
	case s.unix:
		return c.findUnix(s, a.unixName())
	case !a.endpoint().IsValid():
		return netip.AddrPort{}, syscall.EAFNOSUPPORT
	}
	return a.endpoint(), 0
}

func (c *call) sendTo(s *socket, data []byte, a sockaddr) (int, syscall.Errno) {
	to, err := c.destination(s, a)
	if err != 0 {
		return 0, err
	}
	return s.send(data, to)
}

func (c *call) sendMessage(s *socket, m *syscall.Msghdr) (int, syscall.Errno) {
	if s.unix && m.Controllen > 0 { // descriptors and credentials cannot be passed
		return 0, syscall.EOPNOTSUPP
	}
	return c.sendTo(s, gather(m.Iov, int(m.Iovlen)), sockaddrAt(m.Name, int(m.Namelen)))
}

func (s *socket) receiveMessage(m *syscall.Msghdr, flags int) (int, syscall.Errno) {
	buffer := gather(m.Iov, int(m.Iovlen)) // only its size matters
	n, from, err := s.receive(buffer, flags)
	if err != 0 {
		return 0, err
	}
	s.sockaddr(from).put(m.Name, &m.Namelen)
	m.Controllen = 0
	m.Flags = 0
	if n > len(buffer) {
		m.Flags = unix.MSG_TRUNC
		n = len(buffer)
	}
	scatter(m.Iov, int(m.Iovlen), buffer[:n])
	return n, 0
}

// eachMessage goes through the messages of sendmmsg or recvmmsg, and returns how many were handled.
func (c *call) eachMessage(handle func(*syscall.Msghdr) (int, syscall.Errno)) (int, syscall.Errno) {
	type message struct {
		header syscall.Msghdr
		length uint32
	}
	messages := unsafe.Slice(pointer[message](c, 1), c.int32(2))
	for i := range messages {
		n, err := handle(&messages[i].header)
		switch {
		case err != 0 && i == 0:
			return 0, err
		case err != 0:
			return i, 0
		}
		messages[i].length = uint32(n)
	}
	return len(messages), 0
}

func (c *call) accept(listener *socket) (int, syscall.Errno) {
	switch {
	case !listener.listening:
		return 0, syscall.EINVAL
	case len(listener.backlog) == 0:
		return 0, syscall.EAGAIN
	}
	s := listener.backlog[0]
	listener.backlog = slices.Delete(listener.backlog, 0, 1)
	s.nonblocking = c.int32(3)&unix.SOCK_NONBLOCK != 0
	c.putAddress(1, s.sockaddr(s.remote))
	return c.hold(s), 0
}

// controlSocket is fcntl.
func (c *call) controlSocket(s *socket) (int, syscall.Errno) {
	switch c.int32(1) {
	case unix.F_DUPFD, unix.F_DUPFD_CLOEXEC:
		return c.hold(s), 0
	case unix.F_GETFL:
		if s.nonblocking {
			return unix.O_RDWR | unix.O_NONBLOCK, 0
		}
		return unix.O_RDWR, 0
	case unix.F_SETFL:
		s.nonblocking = c.int32(2)&unix.O_NONBLOCK != 0
	}
	return 0, 0
}

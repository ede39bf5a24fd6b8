//go:build linux && (amd64 || arm64)

package kernel

import (
	"net/netip"
	"slices"
	"strconv"
	"syscall"
)

// A socket is for streams or datagrams, over IPv4, IPv6 or Unix.
//
// A Unix socket works like one on the loopback interface, with ports of its
// own that programs never see. Its name only leads to its port.
type socket struct {
	host *Host
	protocol
	family  int
	local   netip.AddrPort // its port is 0 until it is bound
	remote  netip.AddrPort // invalid unless it is connected
	file    *inode         // the one that names a Unix socket, if any
	options map[option]int32
	err     syscall.Errno // reported once, by the next call

	// pollers has one for each descriptor of the socket.
	pollers     []*poller
	nonblocking bool

	listening bool
	backlog   []*socket
	stream    *stream

	datagrams []datagram
	queued    int // bytes
}

// A protocol has ports of its own.
type protocol struct{ streams, unix bool }

func (h *Host) newSocket(family int, streams bool) *socket {
	s := &socket{host: h, protocol: protocol{streams, family == syscall.AF_UNIX}, family: family, options: map[option]int32{}}
	s.local = netip.AddrPortFrom(netip.IPv4Unspecified(), 0)
	if family == syscall.AF_INET6 {
		s.local = netip.AddrPortFrom(netip.IPv6Unspecified(), 0)
	}
	return s
}

func (s *socket) wakeReaders() {
	for _, p := range s.pollers {
		p.read.wake()
	}
}

func (s *socket) wakeWriters() {
	for _, p := range s.pollers {
		p.write.wake()
	}
}

func (s *socket) wake() {
	s.wakeReaders()
	s.wakeWriters()
}

func (s *socket) takeError() syscall.Errno {
	err := s.err
	s.err = 0
	return err
}

// sockaddr encodes an endpoint as the socket's user sees it. It returns nil if the endpoint is invalid.
func (s *socket) sockaddr(endpoint netip.AddrPort) sockaddr {
	switch {
	case !endpoint.IsValid():
		return nil
	case s.unix:
		return unixSockaddr(s.host.unixNames[endpoint.Port()])
	}
	return ipSockaddr(s.family, endpoint)
}

// describe names an endpoint of the socket for the story.
func (s *socket) describe(endpoint netip.AddrPort) string {
	switch {
	case s.unix:
		return s.host.describeUnix(endpoint.Port())
	case endpoint.Addr().IsUnspecified():
		return "port " + strconv.Itoa(int(endpoint.Port()))
	}
	return s.host.kernel.describe(endpoint)
}

// The range of the ports that Linux picks.
const firstFreePort, freePorts = 32768, 28232

func (s *socket) bind(address netip.AddrPort) syscall.Errno {
	h, ip := s.host, address.Addr()
	switch {
	case s.local.Port() != 0 || !address.IsValid():
		return syscall.EINVAL
	case !ip.IsUnspecified() && !h.owns(ip) && (s.streams || !isGroup(ip)):
		return syscall.EADDRNOTAVAIL
	case address.Port() != 0 && s.clashes(address):
		return syscall.EADDRINUSE
	}
	for tries := 0; address.Port() == 0; tries++ {
		if tries == freePorts {
			return syscall.EADDRINUSE
		}
		h.lastPort = (h.lastPort + 1) % freePorts
		if free := netip.AddrPortFrom(ip, firstFreePort+h.lastPort); !s.clashes(free) {
			address = free
		}
	}
	s.local = address
	h.bound = append(h.bound, s)
	if s.unix {
		delete(h.unixNames, address.Port())
	}
	return 0
}

// bindAnywhere gives the socket a port, unless it has one.
func (s *socket) bindAnywhere() syscall.Errno {
	if s.local.Port() != 0 {
		return 0
	}
	return s.bind(s.local)
}

func (s *socket) clashes(address netip.AddrPort) bool {
	return slices.ContainsFunc(s.host.bound, func(other *socket) bool {
		if other.protocol != s.protocol || other.local.Port() != address.Port() {
			return false
		}
		both := func(o option) bool { return s.options[o] != 0 && other.options[o] != 0 }
		overlaps := other.covers(other.local.Addr(), address.Addr()) || s.covers(address.Addr(), other.local.Addr())
		return overlaps && !both(reusePort) && (other.listening || !both(reuseAddr))
	})
}

// covers reports whether the socket, if it is bound to one address, gets what is sent to another.
func (s *socket) covers(bound, to netip.Addr) bool {
	if !bound.IsUnspecified() {
		return bound == to
	}
	return bound.Is4() == to.Is4() || bound.Is6() && s.options[onlyIPv6] == 0
}

// accepts reports whether the socket is bound to where a packet is going.
func (s *socket) accepts(p protocol, to netip.AddrPort) bool {
	return s.protocol == p && s.local.Port() == to.Port() && s.covers(s.local.Addr(), to.Addr())
}

// prepare checks that the socket can send to an address. It returns the true addresses of both ends.
func (s *socket) prepare(to netip.AddrPort) (local, remote netip.AddrPort, err syscall.Errno) {
	if to.Addr().IsUnspecified() {
		to = netip.AddrPortFrom(loopbackLike(to.Addr()), to.Port())
	}
	if !s.host.routes(to.Addr()) {
		return local, to, syscall.ENETUNREACH
	}
	from := s.local.Addr()
	if isGroup(from) || from.IsUnspecified() && s.covers(from, to.Addr()) {
		from = s.host.source(to.Addr())
	}
	if from.Is4() != to.Addr().Is4() {
		return local, to, syscall.ENETUNREACH
	}
	err = s.bindAnywhere()
	return netip.AddrPortFrom(from, s.local.Port()), to, err
}

func (s *socket) connect(to netip.AddrPort) syscall.Errno {
	if s.stream != nil {
		return syscall.EISCONN
	}
	local, remote, err := s.prepare(to)
	if err != 0 {
		return err
	}
	s.local = local
	s.remote = remote
	if !s.streams {
		return 0
	}
	s.dial()
	if s.unix {
		return s.takeError()
	}
	return syscall.EINPROGRESS
}

func (s *socket) send(data []byte, to netip.AddrPort) (int, syscall.Errno) {
	switch {
	case !s.streams:
		return len(data), s.sendDatagram(data, to)
	case s.stream == nil, s.unix && (s.stream.peer.closed || s.stream.peer.readShut):
		return 0, syscall.EPIPE
	case s.err != 0:
		return 0, s.takeError()
	}
	return s.stream.write(data)
}

// receive returns the whole length of a datagram, even if it did not fit.
func (s *socket) receive(buffer []byte, flags int) (n int, from netip.AddrPort, err syscall.Errno) {
	peek := flags&syscall.MSG_PEEK != 0
	switch {
	case !s.streams:
		return s.receiveDatagram(buffer, peek)
	case s.stream == nil:
		return 0, from, syscall.ENOTCONN
	}
	n, err = s.stream.read(buffer, peek)
	return n, from, err
}

// release takes a descriptor from the socket, and closes it if that was the last.
func (s *socket) release(p *poller) {
	s.pollers = slices.DeleteFunc(s.pollers, func(other *poller) bool { return other == p })
	if len(s.pollers) > 0 {
		return
	}
	s.host.bound = slices.DeleteFunc(s.host.bound, func(other *socket) bool { return other == s })
	for _, waiting := range s.backlog {
		waiting.stream.close(true)
	}
	if s.stream != nil {
		s.stream.close(s.options[abortive] != 0 && !s.unix)
	}
}

//go:build linux && (amd64 || arm64)

package kernel

import (
	"bytes"
	"net/netip"
	"slices"
	"syscall"
	"time"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

const (
	maxDatagram = 65507
	// bufferSize is the most that a socket holds, of datagrams or of a stream.
	bufferSize = 4 << 20
)

type datagram struct {
	from netip.AddrPort
	data []byte
}

func (s *socket) sendDatagram(data []byte, to netip.AddrPort) syscall.Errno {
	switch {
	case len(data) > maxDatagram:
		return syscall.EMSGSIZE
	case !to.IsValid() && s.unix:
		return syscall.ENOTCONN
	case !to.IsValid():
		return syscall.EDESTADDRREQ
	case s.err != 0:
		return s.takeError()
	}
	from, to, err := s.prepare(to)
	if err != 0 {
		return err
	}
	d := datagram{from, bytes.Clone(data)}
	if !isGroup(to.Addr()) {
		s.transmit(d, to.Addr(), to)
		if s.unix && s.err != 0 { // it learns at once that its peer is gone, and forgets the peer
			s.remote = netip.AddrPort{}
			return s.takeError()
		}
		return 0
	}
	for _, h := range s.host.kernel.hosts {
		s.transmit(d, h.address, to)
	}
	return 0
}

// transmit sends a datagram to the host that will be at an address when it arrives.
func (s *socket) transmit(d datagram, address netip.Addr, to netip.AddrPort) {
	h, k := s.host, s.host.kernel
	arrive := func() {
		peer := h.reach(d.from.Addr(), address)
		if peer != nil && !peer.deliver(d, s.protocol, to) && s.remote == to {
			s.err = syscall.ECONNREFUSED
			s.wake()
		}
	}
	switch {
	case h.owns(address):
		arrive()
	case k.observer.Suffers(h, Loss):
	case k.observer.Suffers(h, Repeat):
		k.After(h.datagramDelay(address), arrive)
		k.After(h.datagramDelay(address)<<h.linkFor(address).rng.IntN(8), arrive)
	default:
		k.After(h.datagramDelay(address), arrive)
	}
}

func (h *Host) datagramDelay(to netip.Addr) time.Duration {
	delay := h.delay(to)
	if !h.kernel.network.Ordered {
		return delay
	}
	link, now := h.linkFor(to), seeded.Runtime.Now()
	link.lastArrival = max(link.lastArrival, now+int64(delay))
	return time.Duration(link.lastArrival - now)
}

// deliver reports whether any socket is bound to where a datagram is going.
func (h *Host) deliver(d datagram, p protocol, to netip.AddrPort) (bound bool) {
	for _, s := range h.bound {
		if !s.accepts(p, to) || s.remote.IsValid() && s.remote != d.from {
			continue
		}
		if s.queued+len(d.data) <= bufferSize {
			h.kernel.observer.Received(h, d.data)
			s.datagrams = append(s.datagrams, d)
			s.queued += len(d.data)
			s.wakeReaders()
		}
		if !isGroup(to.Addr()) {
			return true
		}
	}
	return isGroup(to.Addr())
}

func (s *socket) receiveDatagram(buffer []byte, peek bool) (n int, from netip.AddrPort, err syscall.Errno) {
	switch {
	case s.err != 0:
		return 0, from, s.takeError()
	case len(s.datagrams) == 0:
		return 0, from, syscall.EAGAIN
	}
	d := s.datagrams[0]
	copy(buffer, d.data)
	if !peek {
		s.datagrams = slices.Delete(s.datagrams, 0, 1)
		s.queued -= len(d.data)
	}
	return len(d.data), d.from, 0
}

//go:build linux && (amd64 || arm64)

package kernel

import (
	"maps"
	"slices"
	"syscall"
	"time"
)

// Linux sends a SYN again after 1, 2, 4 seconds and so on, and gives up after the seventh.
const firstSynTimeout, lastSynTimeout = time.Second, 64 * time.Second

func (s *socket) listen() syscall.Errno {
	if !s.streams {
		return syscall.EOPNOTSUPP
	}
	if err := s.bindAnywhere(); err != 0 {
		return err
	}
	s.listening = true
	s.host.kernel.observer.Did(s.host, "listens on "+s.describe(s.local))
	return 0
}

func (s *socket) newStream() *stream {
	s.stream = &stream{socket: s}
	s.host.streams = append(s.host.streams, s.stream)
	return s.stream
}

// join connects two ends. The one that has dialled is established once it hears of that.
func join(dialled, answered *stream) {
	dialled.peer = answered
	answered.peer = dialled
	answered.established = true
}

func (s *socket) dial() { s.newStream().sendSyn(firstSynTimeout) }

// sendSyn makes one attempt at a handshake. It needs both directions of the link.
func (s *stream) sendSyn(timeout time.Duration) {
	h, k := s.host, s.host.kernel
	h.send(s.remote.Addr(), func() {
		if s.ended {
			return
		}
		if peer := s.roundTrip(); peer != nil {
			s.answer(peer)
		} else if timeout < lastSynTimeout {
			k.After(timeout, func() { s.sendSyn(2 * timeout) })
		} else {
			k.After(timeout, func() { s.fail(syscall.ETIMEDOUT) })
		}
	})
}

// roundTrip returns the host at the remote address, if packets now pass both ways.
func (s *stream) roundTrip() *Host {
	peer := s.host.reach(s.local.Addr(), s.remote.Addr())
	if peer == nil || peer.reach(s.remote.Addr(), s.local.Addr()) != s.host {
		return nil
	}
	return peer
}

// answer is what a host does with a SYN.
func (s *stream) answer(peer *Host) {
	i := slices.IndexFunc(peer.bound, func(l *socket) bool { return l.listening && l.accepts(s.protocol, s.remote) })
	if i < 0 {
		peer.send(s.local.Addr(), func() { s.fail(syscall.ECONNREFUSED) })
		return
	}
	listener := peer.bound[i]
	far := peer.newSocket(listener.family, true)
	far.options = maps.Clone(listener.options)
	far.local = s.remote
	far.remote = s.local
	join(s, far.newStream())
	listener.backlog = append(listener.backlog, far)
	listener.wakeReaders()
	s.tell("connects to", "")
	s.peer.queue(segment{kind: synAck})
}

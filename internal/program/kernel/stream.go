//go:build linux && (amd64 || arm64)

package kernel

import (
	"bytes"
	"slices"
	"syscall"
	"time"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

// These follow Linux, but for the longest timeout, which is two minutes there.
const (
	segmentSize  = 1448
	firstTimeout = 200 * time.Millisecond
	lastTimeout  = 6400 * time.Millisecond
	giveUpAfter  = 15 * time.Minute
)

// A stream is one end of a connection.
type stream struct {
	*socket
	peer *stream // nil until the handshake has reached it

	established bool
	closed      bool // its socket is
	ended       bool // it was reset, or is lost: it takes no more segments
	readShut    bool
	writeShut   bool
	finished    bool // the peer has sent all that it will
	suspected   bool // the peer may be gone without a word
	inbox       bytes.Buffer

	outbox  []segment
	unsent  int           // bytes in the outbox
	sending bool          // the agenda has an entry for the head of the outbox
	waited  time.Duration // how long that has failed to get through
}

type segment struct {
	kind    segmentKind
	data    []byte
	arrival int64
}

type segmentKind int

const (
	payload segmentKind = iota
	synAck
	fin
	rst
)

func (s *stream) open() bool { return s.established && !s.ended && (!s.finished || !s.writeShut) }

// tell adds to the story a sentence about the other end.
func (s *stream) tell(before, after string) {
	s.host.kernel.observer.Did(s.host, before+" "+s.describe(s.remote)+after)
}

func (s *stream) read(buffer []byte, peek bool) (int, syscall.Errno) {
	switch {
	case s.inbox.Len() > 0:
		n := copy(buffer, s.inbox.Bytes())
		if !peek {
			s.inbox.Next(n)
			s.peer.wakeWriters()
		}
		return n, 0
	case s.finished:
		return 0, 0
	case s.ended || s.readShut:
		return 0, s.takeError()
	}
	return 0, syscall.EAGAIN
}

func (s *stream) write(data []byte) (int, syscall.Errno) {
	if s.ended || s.writeShut {
		return 0, syscall.EPIPE
	}
	if !s.established {
		return 0, syscall.EAGAIN
	}
	room := bufferSize - s.unsent - s.peer.inbox.Len()
	if room <= 0 {
		return 0, syscall.EAGAIN
	}
	taken := bytes.Clone(data[:min(room, len(data))])
	for rest := taken; len(rest) > 0 && !s.ended; {
		// A reader may get a long write in parts, cut at the edge of a segment.
		size := len(rest)
		if size > segmentSize {
			size = min(size, segmentSize*(1+s.host.linkFor(s.remote.Addr()).rng.IntN(size/segmentSize+1)))
		}
		s.queue(segment{data: rest[:size]})
		rest = rest[size:]
	}
	return len(taken), 0
}

func (s *socket) shutdown(how int) syscall.Errno {
	if s.stream == nil || !s.stream.open() && !s.unix {
		return syscall.ENOTCONN
	}
	if how != syscall.SHUT_WR {
		s.stream.readShut = true
	}
	if how != syscall.SHUT_RD {
		s.stream.shutWrite()
	}
	s.wake()
	return 0
}

func (s *stream) shutWrite() {
	if !s.writeShut {
		s.writeShut = true
		s.queue(segment{kind: fin})
	}
}

func (s *stream) close(abortive bool) {
	s.closed = true
	switch {
	case s.ended:
	case s.peer == nil:
		s.end()
	case abortive || s.inbox.Len() > 0:
		s.abort()
	default:
		s.tell("closes its connection with", "")
		s.shutWrite()
		s.retire()
	}
}

// retire forgets a connection that both sides have closed.
func (s *stream) retire() {
	if s.closed && s.finished {
		s.end()
	}
}

func (s *stream) end() {
	s.ended = true
	s.host.streams = slices.DeleteFunc(s.host.streams, func(other *stream) bool { return other == s })
}

// abort ends the connection here, and tells the peer.
func (s *stream) abort() {
	if !s.ended {
		s.end()
		s.queue(segment{kind: rst})
	}
}

// vanish ends the connection here, and tells nobody. What is in flight may still arrive.
func (s *stream) vanish() {
	s.ended = true
	s.waited = giveUpAfter
	s.peer.suspect()
}

func (s *stream) reset() {
	if s.finished {
		s.fail(syscall.EPIPE)
	} else {
		s.fail(syscall.ECONNRESET)
	}
}

func (s *stream) fail(err syscall.Errno) {
	if s.ended {
		return
	}
	s.end()
	s.outbox = nil
	if !s.closed {
		s.tell("has no connection with", ": "+err.Error())
		s.err = err
		s.wake()
	}
}

func (s *stream) queue(next segment) {
	h, to := s.host, s.remote.Addr()
	if h.owns(to) && s.peer.host == h {
		s.peer.take(next)
		return
	}
	delay := h.delay(to)
	if next.kind == payload && h.kernel.observer.Suffers(h, Loss) {
		delay += firstTimeout
	}
	next.arrival = seeded.Runtime.Now() + int64(delay)
	s.outbox = append(s.outbox, next)
	s.unsent += len(next.data)
	if !s.sending {
		s.sending = true
		h.kernel.After(delay, s.pump)
	}
}

// pump hands over, in order, the segments whose time has come.
func (s *stream) pump() {
	k := s.host.kernel
	for len(s.outbox) > 0 {
		head := s.outbox[0]
		if left := head.arrival - seeded.Runtime.Now(); left > 0 {
			k.After(time.Duration(left), s.pump)
			return
		}
		switch at := s.host.reach(s.local.Addr(), s.remote.Addr()); {
		case at == s.peer.host:
			s.outbox = s.outbox[1:]
			s.unsent -= len(head.data)
			s.peer.take(head)
		case at != nil: // another host has taken the address
			s.outbox = nil
			s.reset()
		case s.waited >= giveUpAfter:
			s.outbox = nil
			s.fail(syscall.ETIMEDOUT)
		default:
			timeout := min(s.waited+firstTimeout, lastTimeout)
			s.waited += timeout
			k.After(timeout, s.pump)
			return
		}
		if !s.ended {
			s.waited = 0
		}
	}
	s.sending = false
}

// take is what happens when a segment arrives.
func (s *stream) take(next segment) {
	switch {
	case next.kind == rst && !s.established:
		s.fail(syscall.ECONNREFUSED)
	case next.kind == rst:
		s.reset()
	case s.ended && next.kind == fin:
	case s.ended:
		s.waited = 0
		s.queue(segment{kind: rst})
	case next.kind == synAck:
		s.established = true
		s.wakeWriters()
	case next.kind == fin:
		s.finished = true
		s.wakeReaders()
		s.retire()
	case s.closed || s.readShut && s.writeShut:
		s.err = syscall.ECONNRESET
		s.abort()
	default:
		s.host.kernel.observer.Received(s.host, next.data)
		s.inbox.Write(next.data)
		s.wakeReaders()
	}
}

//go:build linux && (amd64 || arm64)

package kernel

import (
	"syscall"
	"time"
)

// suspect notes that the peer may be gone, and starts keep-alive probes if the
// socket has asked for them. Elsewhere they would change nothing, and are not simulated.
func (s *stream) suspect() {
	if s == nil {
		return
	}
	s.suspected = true
	k := s.host.kernel
	k.After(0, func() { // by then the program has set all the options
		switch probes := s.option(keepCount); {
		case !s.established: // it would send its SYN again
			k.After(firstSynTimeout, func() { s.probe(probes) })
		case s.option(keepAlive) != 0:
			k.After(s.seconds(keepIdle), func() { s.probe(probes) })
		}
	})
}

func (s *stream) probe(left int32) {
	switch at := s.roundTrip(); {
	case s.ended || s.peer == nil || at == s.peer.host && !s.peer.ended:
	case at != nil:
		s.reset()
	case left == 0:
		s.fail(syscall.ETIMEDOUT)
	default:
		s.host.kernel.After(s.seconds(keepInterval), func() { s.probe(left - 1) })
	}
}

func (s *socket) seconds(o option) time.Duration { return time.Duration(s.option(o)) * time.Second }

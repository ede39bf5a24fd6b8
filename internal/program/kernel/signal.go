//go:build linux && (amd64 || arm64)

package kernel

import (
	"os"
	"slices"
	"syscall"
)

// A signalSet has bit n-1 for signal n.
type signalSet uint64

func (s signalSet) has(signal syscall.Signal) bool { return s>>(uint(signal)-1)&1 != 0 }

// signals is what a process has asked of package os/signal.
type signals struct {
	subscriptions []subscription
	ignored       signalSet
}

type subscription struct {
	channel chan<- os.Signal
	set     signalSet
}

// request carries out a call of package os/signal, which is named by its first letter.
func (s *signals) request(letter int, channel chan<- os.Signal, set signalSet) {
	for i := range s.subscriptions {
		// A channel that subscribes again is added anew, for the signals that it then names.
		if channel == nil || s.subscriptions[i].channel == channel {
			s.subscriptions[i].set &^= set
		}
	}
	s.subscriptions = slices.DeleteFunc(s.subscriptions, func(sub subscription) bool { return sub.set == 0 })
	switch letter {
	case 'n':
		s.subscriptions = append(s.subscriptions, subscription{channel, set})
		s.ignored &^= set
	case 'i':
		s.ignored |= set
	case 'r':
		s.ignored &^= set
	}
}

// fatalSignals end a Go program that neither catches nor ignores them.
var fatalSignals = []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGTERM}

// deliver reports whether the process survives the signal.
func (s *signals) deliver(signal syscall.Signal) (survives bool) {
	if signal == syscall.SIGKILL {
		return false
	}
	survives = s.ignored.has(signal) || !slices.Contains(fatalSignals, signal)
	for _, sub := range s.subscriptions {
		if !sub.set.has(signal) {
			continue
		}
		survives = true
		select {
		case sub.channel <- signal:
		default:
		}
	}
	return survives
}

// Terminate sends SIGTERM to the host's process, and reports whether that catches or ignores it.
// If it does not, the caller must end it.
func (h *Host) Terminate() (survives bool) { return h.process.deliver(syscall.SIGTERM) }

// AwaitsSignals reports whether the host's process has called signal.Notify.
func (h *Host) AwaitsSignals() bool { return len(h.process.subscriptions) > 0 }

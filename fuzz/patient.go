package fuzz

import (
	"time"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// patiently returns what shrink makes of a failure. Shrinking tries runs and
// sizes that no campaign did, where a handler may never return; the result is then
// the shortest failure so far.
func (s *shrinker) patiently(shrink func(specimen) specimen, found specimen) specimen {
	done := make(chan specimen, 1)
	go func() { done <- shrink(found) }()
	ticker := time.NewTicker(automata.TickTime)
	defer ticker.Stop()
	// A memo has a watchdog of its own.
	for last, idle := int64(0), 0; idle < automata.Patience || s.memo != nil; idle++ {
		select {
		case shrunk := <-done:
			return shrunk
		case <-ticker.C:
		}
		beats := s.beats.Load()
		if r := s.running.Load(); r != nil {
			beats += r.beats.Load()
		}
		if beats != last {
			last, idle = beats, 0
		}
	}
	if best := s.shortest.Load(); best != nil {
		return *best
	}
	return found
}

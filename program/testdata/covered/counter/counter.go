// Package counter is code whose coverage is measured. Each function is reached in another way.
package counter

import (
	"sync"
	"sync/atomic"
)

// Race lets the schedule decide what it returns.
func Race() int32 {
	var last atomic.Int32
	var all sync.WaitGroup
	for i := range int32(8) {
		all.Go(func() { last.Store(last.Load()*3 + i) })
	}
	all.Wait()
	return last.Load()
}

// Hang is cut off by a crash or by the end of the run.
func Hang() { select {} }

// Panic ends the process.
func Panic() { panic("on purpose") }

// Fatal does so with no chance to recover.
func Fatal() { new(sync.Mutex).Unlock() }

// Unused is never called.
func Unused() int { return 1 }

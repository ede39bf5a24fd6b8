package checker

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"
)

// parallel calls f for every job below n. Each worker starts on a stretch of its
// own, since neighbouring jobs use the same memory, and then helps the others.
func parallel(n, workers int, f func(worker, job int)) {
	workers = max(workers, 1)
	stretches := make([]struct {
		taken atomic.Int64
		_     cpu.CacheLinePad
	}, workers)
	work := func(worker int) {
		for i := range workers {
			owner := (worker + i) % workers
			next := func() int { return owner*n/workers + int(stretches[owner].taken.Add(1)-1) }
			for job := next(); job < (owner+1)*n/workers; job = next() {
				f(worker, job)
			}
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
}

package syscall

import "sync"

// A SeededLocal gives each process of a node its own copy of a package-level variable.
type SeededLocal[T any] struct{ copies sync.Map }

// Get returns the caller's copy, which fill makes from the shared variable on first use.
// Outside the nodes it returns the shared variable itself.
func (l *SeededLocal[T]) Get(shared *T, fill func(own *T)) *T {
	process := SeededProcess()
	if process == 0 {
		return shared
	}
	own, found := l.copies.Load(process)
	if !found {
		fresh := new(T)
		fill(fresh)
		own, _ = l.copies.LoadOrStore(process, fresh)
	}
	return own.(*T)
}

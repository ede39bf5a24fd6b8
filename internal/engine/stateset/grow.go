package stateset

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/roamcheck/roamcheck/internal/engine/parallel"
)

// Bytes returns the memory that the set uses on the Go heap, and outside it. Only the
// second must be added to what the runtime reports. It may run while workers insert.
func (s *Set) Bytes() (onHeap, offHeap int64) {
	keysOn, keysOff := s.keys.split(s.Bound() * s.Words)
	slotsOn, slotsOff := s.slots.split(len(s.slots.data))
	return keysOn + slotsOn, keysOff + slotsOff
}

// Grow makes room for more states, or for larger numbers: those below the counts. States
// keep their numbers. The set may use the given bytes in all, of which the caller needs
// perState for each state. Grow returns false, and changes nothing, if that is too little.
func (s *Set) Grow(counts []int, bytes int64, perState int) bool {
	layout := s.Layout
	capacity := int(s.capacity)
	used := s.Bound()
	fits := layout.holds(counts)
	if !fits {
		layout = newLayout(counts)
	}
	if used > capacity/4*3 {
		capacity *= 2
		if capacity < 1<<21 { // a small set costs more to rebuild than to keep
			capacity *= 2
		}
	}
	copies := !fits || s.keys.mapped == nil
	if copies && int64(used)*8*int64(s.Words+layout.Words) > bytes { // the old and new keys both exist for a moment
		return false
	}
	affordable := bytes * 7 / int64(7*(8*layout.Words+perState)+4*slotsPerSeven)
	capacity = int(min(int64(capacity), affordable, maxCapacity)) / PageSize * PageSize
	if capacity < used || fits && capacity < used+max(PageSize, used/16) {
		return false
	}
	s.rebuild(capacity, layout)
	return true
}

// rebuild moves the states to a new capacity and layout.
func (s *Set) rebuild(capacity int, layout Layout) {
	pages := s.Pages()
	repacks := !slices.Equal(s.Fields, layout.Fields)
	if repacks || s.slots.mapped == nil {
		s.slots.free() // first, so that it never exists beside a copy
	}
	s.capacity = uint32(capacity)
	if repacks {
		s.repack(layout, pages)
	} else {
		s.keys.resize(capacity * layout.Words)
	}
	s.emptySlots(capacity*slotsPerSeven/7 + usualRun + 1)
	s.numberMask = 1<<bits.Len(uint(capacity)) - 1
	s.each(len(pages), func(page int) { s.index(pages[page]) })
	for _, c := range s.cursors {
		c.recent = recent{} // it may hold keys that did not fit, or keys in the old layout
	}
}

// emptySlots gives the hash table a new size, and no entries. It keeps the
// memory that is mapped already, since to clear a page costs far less than to fault one in.
func (s *Set) emptySlots(n int) {
	used := len(s.slots.mapped) / hugePage
	s.slots.resize(n)
	if s.slots.mapped == nil {
		clear(s.slots.data)
	}
	s.each(len(s.slots.mapped)/hugePage, func(page int) {
		if page < used {
			clear(s.slots.mapped[page*hugePage:][:hugePage])
		} else {
			s.slots.mapped[page*hugePage] = 0 // so that one worker takes each page fault
		}
	})
}

func (s *Set) each(n int, f func(job int)) {
	parallel.For(n, min(n/2, len(s.cursors)), func(_, job int) { f(job) })
}

func (s *Set) repack(layout Layout, pages []Span) {
	oldKeys, oldLayout := s.keys, s.Layout
	defer oldKeys.free()
	s.Layout = layout
	s.keys = allocate[uint64](int(s.capacity) * layout.Words)
	s.each(len(pages), func(page int) {
		for state := pages[page].Lo; state < pages[page].Hi; state++ {
			key := s.Key(state)
			oldKey := oldKeys.data[int(state)*oldLayout.Words:]
			for i, f := range layout.Fields {
				f.Flip(key, oldLayout.Fields[i].Get(oldKey))
			}
		}
	})
}

// index enters a page in the hash table. Its keys are distinct from all others, so none is compared.
func (s *Set) index(page Span) {
	var buffer [PageSize]probe
	probes := buffer[:page.Len()]
	s.aim(probes, s.keys.data[int(page.Lo)*s.Words:])
	slots := s.slots.data
	for n, p := range probes {
		entry := p.tag | (page.Lo + uint32(n) + 1)
		for i := int(p.slot); ; i++ {
			if i == len(slots) {
				i = 0
			}
			entered := atomic.LoadUint32(&slots[i]) == 0 && atomic.CompareAndSwapUint32(&slots[i], 0, entry)
			if entered {
				break
			}
		}
	}
}

package canon

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// A Snapshot is a value in compact form, which never changes. It is mostly the
// value's encoding, and a [Decoder] makes any number of private values from it.
type Snapshot struct {
	data    string // the key, what lies in spare capacity, and the list of capacities
	keyEnd  int32
	listing int32 // where the list of capacities starts
	rest    *rest // nil if the bytes say all
}

// rest is what the bytes of a snapshot do not say.
type rest struct {
	pins []pin
	// object, if it is not nil, is a private copy of a value that is too irregular to decode.
	object any
	shared Shared
}

// A pin is a stretch of the bytes that a decoder skips, since it stands for shared
// memory or for a value that is copied by assignment.
type pin struct {
	from, to int32
	regions  int32       // how many regions are numbered at its end
	value    sliceHeader // the reference, or in its first word what the plan's method keep returned
}

// Key returns the encoding of the value.
func (s Snapshot) Key() string { return s.data[:s.keyEnd] }

// Spare returns what [Encoder.Spare] did for the value.
func (s Snapshot) Spare() string { return s.data[s.keyEnd:] }

// spareForm describes the spare capacity of the last value encoded.
type spareForm struct {
	done    bool
	bytes   []byte // the encoder's Bytes, and all that follows them in a snapshot
	list    []byte // for each slice with spare capacity, its region's number and a spareEntry
	listing int
}

// A spareEntry is twice the spare capacity of a slice, plus one if anything lies in it.
type spareEntry uint64

func (s spareEntry) capacity() int { return int(s / 2) }
func (s spareEntry) dirty() bool   { return s%2 == 1 }

// Spare encodes the spare capacity of the slices that the last value owns, and what lies
// in it. The result is empty if they have none, and is valid until the next Encode.
// Call it after SharedWith and Copyable, and before the value changes.
func (e *Encoder) Spare(shared Shared) string {
	if !e.spare.done {
		e.spare = spareForm{done: true, bytes: e.Bytes, list: e.spare.list[:0], listing: len(e.Bytes)}
		e.pins.reset(shared)
		if slices.ContainsFunc(e.regions.list, region.hasSpare) {
			e.encodeSpare()
		}
	}
	return view(e.spare.bytes[len(e.Bytes):])
}

// encodeSpare goes on with the encoding past the end of Bytes. What it meets there is not
// among the findings, since most programs never look at it.
func (e *Encoder) encodeSpare() {
	keyEnd := len(e.Bytes)
	findings := e.Findings
	regions := len(e.regions.list)
	e.findPins()
	for i := 0; i < len(e.regions.list); i++ {
		r := e.regions.list[i]
		if !r.hasSpare() || e.pins.pinned[i] {
			continue
		}
		entry := spareEntry(2 * r.spare())
		if r.dirty() {
			entry++
			e.elements(r.plan.elem, r.plan.elem.index(r.start, r.length), r.spare())
			e.findPins()
		}
		e.spare.list = binary.AppendUvarint(e.spare.list, uint64(i))
		e.spare.list = binary.AppendUvarint(e.spare.list, uint64(entry))
	}
	if len(e.regions.list) > regions || len(e.methods) > 0 {
		e.finish()
	}
	e.spare.listing = len(e.Bytes)
	e.Bytes = append(e.Bytes, e.spare.list...)
	e.spare.bytes = e.Bytes
	e.Bytes = e.Bytes[:keyEnd]
	e.Findings = findings
}

// Snapshot returns the last value encoded, which must not have changed since. The values
// that are made from it refer to the memory in shared, as copies do. It is not for trees.
func (e *Encoder) Snapshot(shared Shared) Snapshot {
	e.Spare(shared)
	s := Snapshot{data: string(e.spare.bytes), keyEnd: int32(len(e.Bytes)), listing: int32(e.spare.listing)}
	if !e.irregular {
		e.findPins()
		s.rest = e.pins.intern()
		return s
	}
	if e.copier == nil {
		e.copier = &Copier{Schema: e.Schema}
	}
	shared = slices.Concat(shared, e.Constants)
	s.rest = &rest{object: e.copier.Copy(e.root, shared), shared: shared}
	return s
}

// A pinTable holds the pins of the last value encoded.
type pinTable struct {
	shared  sharedSet
	list    []pin
	pinned  []bool // by region
	scanned int    // how many marks have been looked at
	recent  [64]*rest
}

func (t *pinTable) reset(shared Shared) {
	t.shared = newSharedSet(shared)
	t.list = t.list[:0]
	t.pinned = t.pinned[:0]
	t.scanned = 0
}

// findPins looks at the marks that have been made since it was last called.
func (e *Encoder) findPins() {
	t := &e.pins
	for t.scanned < len(e.marks) {
		m := &e.marks[t.scanned]
		value := sliceHeader{data: m.value}
		if m.region != noRegion {
			r := e.regions.list[m.region]
			if int(m.region) == len(t.pinned) {
				t.pinned = append(t.pinned, t.shared.has(r.start) || slices.Contains(e.Constants, r.start))
			}
			if !t.pinned[m.region] {
				t.scanned++
				continue
			}
			value = sliceHeader{r.start, r.length, r.length + r.spare()}
		}
		t.list = append(t.list, pin{m.from, m.to, m.regions, value})
		for len(t.pinned) < int(m.regions) {
			t.pinned = append(t.pinned, true)
		}
		t.scanned = int(m.next)
	}
}

// intern returns the pins as the rest of a snapshot. The states of one node often have the same.
func (t *pinTable) intern() *rest {
	if len(t.list) == 0 {
		return nil
	}
	var hash uintptr
	for _, p := range t.list {
		hash = 31*hash + uintptr(p.value.data) + uintptr(p.from)
	}
	recent := &t.recent[mix(hash)%uint(len(t.recent))]
	if *recent == nil || !slices.Equal((*recent).pins, t.list) {
		*recent = &rest{pins: slices.Clone(t.list)}
	}
	return *recent
}

// keep returns a word from which restore can make the value at addr again.
func (p *plan) keep(addr unsafe.Pointer) unsafe.Pointer {
	switch {
	case p.direct:
		return pointerAt(addr)
	case isZero(addr, p.size):
		return nil
	}
	return p.clone(addr)
}

// restore sets the zero value at addr to what keep was given.
func (p *plan) restore(addr, kept unsafe.Pointer) {
	if p.direct {
		*(*unsafe.Pointer)(addr) = kept
	} else if kept != nil {
		p.assign(addr, kept)
	}
}

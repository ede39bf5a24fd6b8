package runtime

import (
	"internal/abi"
	"unsafe"
)

// seededStreams are a process's sources of chance. They are kept apart because
// the number of draws from runtime depends on how the code was compiled.
type seededStreams struct{ order, selects, user, runtime uint64 }

func (s *seededStreams) reseed(seed uint64) {
	*s = seededStreams{seededNext(&seed), seededNext(&seed), seededNext(&seed), seededNext(&seed)}
}

// seededMix is the finalizer of SplitMix64.
//
//go:nosplit
func seededMix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

//go:nosplit
func seededNext(stream *uint64) uint64 {
	*stream += 0x9e3779b97f4a7c15
	return seededMix(*stream)
}

//go:nosplit
func seededStreamsOf(gp *g) *seededStreams {
	if gp.seeded.quiet || gp != seeded.turn.ptr() {
		return &seeded.quiet
	}
	return &seededProcesses[gp.seeded.process].seededStreams
}

// seededRand is behind math/rand, crypto/rand, hash/maphash and the names of temporary files.
//
//go:linkname seededRand
func seededRand() uint64 {
	gp := getg()
	x := seededNext(&seededStreamsOf(gp).user)
	if x%64 == 0 { // a draw is far cheaper than other operations
		seededTick(gp)
	}
	return x
}

func seededSelect(n uint32) uint32 {
	return uint32(seededNext(&seededStreamsOf(getg()).selects) % uint64(n))
}

// seededRange picks where a range over a map starts. It advances no stream, so
// a cache that the standard library fills on first use leaves no lasting mark.
//
//go:linkname seededRange internal/runtime/maps.seededRange
func seededRange() uint64 {
	gp := getg()
	gp.seeded.ranges++
	return seededMix(seededStreamsOf(gp).order + uint64(gp.seeded.ranges))
}

// seededHash hashes a key as typehash does, but with a serial number in the place of each address.
//
//go:linkname seededHash internal/runtime/maps.seededHash
func seededHash(t *_type, p unsafe.Pointer, h uintptr) uintptr {
	if !t.Pointers() || t.Equal == nil {
		return typehash(t, p, h)
	}
	switch t.Kind() {
	case abi.Pointer, abi.UnsafePointer, abi.Chan:
		return uintptr(seededMix(uint64(h) + seededIdentity(*(*unsafe.Pointer)(p))))
	case abi.Interface:
		value := (*eface)(p)
		dynamic := value._type
		if dynamic != nil && len((*interfacetype)(unsafe.Pointer(t)).Methods) > 0 {
			dynamic = (*iface)(p).tab.Type
		}
		switch {
		case dynamic == nil || dynamic.Equal == nil:
			return typehash(t, p, h)
		case dynamic.IsDirectIface():
			return seededHash(dynamic, unsafe.Pointer(&value.data), h)
		}
		return seededHash(dynamic, value.data, h)
	case abi.Array:
		array := (*arraytype)(unsafe.Pointer(t))
		for i := range array.Len {
			h = seededHash(array.Elem, add(p, i*array.Elem.Size_), h)
		}
		return h
	case abi.Struct:
		for _, f := range (*structtype)(unsafe.Pointer(t)).Fields {
			if !f.Name.IsBlank() {
				h = seededHash(f.Typ, add(p, f.Offset), h)
			}
		}
		return h
	}
	return typehash(t, p, h)
}

type seededName struct {
	address uintptr
	number  uint64
}

// seededNames numbers addresses in the order in which they were first hashed.
var seededNames struct {
	table        []seededName
	used         int
	heap, static uint64
	// kept stops the collector from freeing an object, whose address could then be used again.
	kept []unsafe.Pointer
}

func seededKeep(p unsafe.Pointer) { seededNames.kept = append(seededNames.kept, p) }

func seededSlot(table []seededName, address uintptr) *seededName {
	for i := seededMix(uint64(address)); ; i++ {
		if slot := &table[i&uint64(len(table)-1)]; slot.address == address || slot.address == 0 {
			return slot
		}
	}
}

// seededIdentity returns the number that stands for an address.
//
//go:linkname seededIdentity
func seededIdentity(p unsafe.Pointer) uint64 {
	names, stack := &seededNames, getg().stack
	if p == nil || stack.lo <= uintptr(p) && uintptr(p) < stack.hi {
		return 0 // a key in a map never points into a stack
	}
	if 2*names.used >= len(names.table) {
		larger := make([]seededName, max(1024, 4*len(names.table)))
		for _, name := range names.table {
			if name.address != 0 {
				*seededSlot(larger, name.address) = name
			}
		}
		names.table = larger
	}
	slot := seededSlot(names.table, uintptr(p))
	if slot.address != 0 {
		return slot.number
	}
	names.used++
	if spanOfHeap(uintptr(p)) == nil {
		names.static--
		*slot = seededName{uintptr(p), names.static}
	} else {
		names.heap++
		*slot = seededName{uintptr(p), names.heap}
		seededKeep(p)
	}
	return slot.number
}

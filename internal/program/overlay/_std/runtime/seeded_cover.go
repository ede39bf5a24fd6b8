package runtime

import "unsafe"

// seededCountersFile is the descriptor to which the counters of coverage are saved as the process ends, or 0.
var seededCountersFile int

func (seededControl) SaveCounters(fd int) { seededCountersFile = fd }

func (seededControl) LoadCounters(data []byte) { copy(seededCounters(), data) }

func seededCounters() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(firstmoduledata.covctrs)), firstmoduledata.ecovctrs-firstmoduledata.covctrs)
}

// seededSaveCounters allocates nothing, so it works after a fatal error too.
func seededSaveCounters() {
	if fd, counters := seededCountersFile, seededCounters(); fd != 0 && len(counters) > 0 {
		seededCountersFile = 0
		write1(uintptr(fd), unsafe.Pointer(&counters[0]), int32(len(counters)))
	}
}

// seededCount does the work of an atomic operation on a counter of coverage, and
// reports false for any other address. Such an operation must neither be a
// scheduling point nor order two goroutines for the race detector.
//
//go:linkname seededCount
func seededCount(addr *uint32, value uint32, add bool) bool {
	if at := uintptr(unsafe.Pointer(addr)); at < firstmoduledata.covctrs || at >= firstmoduledata.ecovctrs {
		return false
	}
	if add {
		value += *addr
	}
	*addr = value
	return true
}

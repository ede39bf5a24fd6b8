package runtime

import (
	"internal/abi"
	"internal/stringslite"
	"unsafe"
)

// seededOvertime is the number of operations, with no jump in time, after which onPoint gets site 0.
const seededOvertime = 10_000

// seededQuietly runs roamcheck's own code. To the race detector all such code
// is one goroutine, so it neither races with itself nor orders the program's goroutines.
func seededQuietly(f func()) {
	gp := getg()
	wasQuiet, raceCtx := gp.seeded.quiet, gp.racectx
	defer func() {
		gp.seeded.quiet = wasQuiet
		gp.racectx = raceCtx
	}()
	gp.seeded.quiet = true
	if seeded.raceCtx != 0 {
		gp.racectx = seeded.raceCtx
	}
	f()
}

// seededTick counts an operation, and reports whether the program made it.
func seededTick(gp *g) bool {
	if !seededActive(gp) || gp.seeded.quiet {
		return false
	}
	seeded.ticks++
	if seeded.ticks-seeded.jumpedAt >= seededOvertime && seeded.onPoint != nil {
		seeded.jumpedAt = seeded.ticks
		seededQuietly(func() { seeded.onPoint(0) })
	}
	return true
}

// seededPoint comes before each operation on a channel, lock or atomic. Those
// that the standard library makes are no scheduling points: how many there
// are depends on what its caches hold.
//
//go:linkname seededPoint
func seededPoint(pc uintptr) {
	gp := getg()
	if !seededTick(gp) || seeded.onPoint == nil {
		return
	}
	cached := &seededSites[pc%uintptr(len(seededSites))]
	if cached.pc != pc {
		cached.site = seededSite(pc)
		cached.pc = pc
	}
	if site := cached.site; site != 0 {
		gp.seeded.ranges = 0
		seededQuietly(func() { seeded.onPoint(site) })
	}
}

var seededSites [8191]struct {
	pc   uintptr
	site uint32
}

// seededSite hashes the base name of a call's file, and its line within the
// function, which few edits change. It is 0 in the standard library.
func seededSite(pc uintptr) uint32 {
	own := abi.FuncPCABIInternal(seededSite)
	ownFile, _ := funcline(findfunc(own), own)
	file, line := funcline1(findfunc(pc), pc-1, false)
	if stringslite.HasPrefix(file, stringslite.TrimSuffix(ownFile, "runtime/seeded_hooks.go")) {
		return 0
	}
	inlined, frame := newInlineUnwinder(findfunc(pc), pc-1)
	h := uint64(line - inlined.srcFunc(frame).startLine)
	for i := len(file) - 1; i >= 0 && file[i] != '/'; i-- {
		h = seededMix(h + uint64(file[i]))
	}
	return uint32(h) | 1
}

// seededRanges counts the ranges over maps that a test has begun before the run, and has not finished.
func seededRanges(pc uintptr, change int32) {
	if seeded.onPoint != nil {
		return
	}
	if file, _ := funcline1(findfunc(pc), pc-1, false); stringslite.HasSuffix(file, "_test.go") {
		getg().seeded.inRanges += change
	}
}

//go:linkname seededLock
func seededLock(mutex unsafe.Pointer) {
	if s := &getg().seeded; int(s.locks) < len(s.held) {
		s.held[s.locks] = uintptr(mutex)
		s.locks++
	}
}

//go:linkname seededUnlock
func seededUnlock(mutex unsafe.Pointer) {
	s := &getg().seeded
	for i := int(s.locks) - 1; i >= 0; i-- {
		if s.held[i] == uintptr(mutex) {
			s.locks--
			s.held[i] = s.held[s.locks]
			return
		}
	}
}

// seededSyscall offers a system call to the simulated kernel. An argument may
// point into the stack, which can move meanwhile. So such arguments are held
// as pointers before the first call that could move it, and are written back.
//
//go:linkname seededSyscall
//go:nosplit
func seededSyscall(trap uintptr, args *[6]uintptr) (result, errno uintptr, handled bool) {
	gp := getg()
	if !seededActive(gp) || gp.seeded.quiet || seeded.onSyscall == nil {
		return 0, 0, false
	}
	var stack [6]unsafe.Pointer
	for i := range args {
		if gp.stack.lo <= args[i] && args[i] < gp.stack.hi {
			stack[i] = unsafe.Pointer(args[i])
		}
	}
	result, errno, handled = seededOfferSyscall(trap, args, &stack)
	for i := range args {
		if stack[i] != nil {
			args[i] = uintptr(stack[i])
		}
	}
	return result, errno, handled
}

//go:noinline
func seededOfferSyscall(trap uintptr, args *[6]uintptr, stack *[6]unsafe.Pointer) (result, errno uintptr, handled bool) {
	seededTick(getg())
	seededQuietly(func() {
		hidden := (*[6]unsafe.Pointer)(noescape(unsafe.Pointer(stack)))
		result, errno, handled = seeded.onSyscall(trap, *args, *hidden)
	})
	return result, errno, handled
}

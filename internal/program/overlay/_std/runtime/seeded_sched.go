package runtime

// This file and its neighbours are added to Go's runtime by roamcheck.
//
// The whole process lives in one synctest bubble, which supplies the virtual
// timers. Of the goroutines in it, only the one that holds the turn is ever on
// Go's run queue. So when the garbage collector or the preemption timer
// interrupts it, Go can only hand the processor back to the same goroutine.
// The process has one P, so nothing here needs a lock.

import (
	"internal/runtime/maps"
	"unsafe"
)

// seededEpoch is 2030-01-01 UTC. Most certificates that are kept as test data are valid then.
const seededEpoch = 1893456000 * 1e9

var seeded struct {
	bubble *synctestBubble
	turn   guintptr
	serial uint64 // numbers goroutines and timers
	slack  int64  // how late a timer may fire

	// The director is the goroutine that waits in Idle, if one does.
	director guintptr
	alarm    int64

	switches uint64
	ticks    uint64 // operations so far
	jumpedAt uint64 // ticks when time last jumped, or was last charged for
	ready    int    // the length of seededReady
	count    int32  // the highest index of seededProcesses in use

	quiet     seededStreams
	raceCtx   uintptr
	onPoint   func(site uint32)
	onSyscall func(trap uintptr, args [6]uintptr, stack [6]unsafe.Pointer) (result, errno uintptr, handled bool)
}

// seededG is what each goroutine carries.
type seededG struct {
	process  int32
	quiet    bool // it runs roamcheck's code, which is never interrupted
	locks    uint8
	ranges   uint32 // over maps, since its last scheduling point
	inRanges int32  // over maps, in a test's own file
	serial   uint64
	parkedAt int64
	held     [8]uintptr // its mutexes; the last may be one that it still waits for
}

const (
	seededRunning = iota
	seededPaused
	seededDead
)

// A seededProcess is one life of a node. Process 0 holds all that belongs to no node.
type seededProcess struct {
	node    int32
	state   int32
	offset  int64   // of its wall clock
	drift   float64 // of the rate of both its clocks
	waiting gQueue  // the goroutines that became ready during a pause
	seededStreams
}

var seededProcesses [1 << 16]seededProcess

// seededReady is a heap of the goroutines that wait for the turn. Each draws a
// rank when it becomes ready, and the lowest rank runs next.
var seededReady [1 << 22]struct {
	rank uint64
	gp   guintptr
}

// seededStart puts the main goroutine in the bubble, before any package but the runtime is initialized.
func seededStart() {
	var seed uint64
	for _, c := range []byte(gogetenv("ROAMCHECK_SEED")) {
		seed = seed*10 + uint64(c-'0')
	}
	maps.SeededHash = uintptr(seededMix(seed))
	seededProcesses[0].node = -1
	seededProcesses[0].reseed(seed)
	gp := getg()
	seeded.bubble = &synctestBubble{id: 1, running: 1, now: seededEpoch}
	gp.bubble = seeded.bubble
	seeded.turn.set(gp)
}

// seededActive reports whether gp holds the turn and is not busy with the runtime's own work.
//
//go:nosplit
func seededActive(gp *g) bool {
	return gp == seeded.turn.ptr() && gp.bubble != nil && gp.m.locks == 0 && gp.syscallsp == 0
}

func seededAdopt(child, parent *g) {
	if parent.bubble != nil {
		seeded.serial++
		child.seeded = seededG{process: parent.seeded.process, quiet: parent.seeded.quiet, serial: seeded.serial}
	}
}

// seededHolds takes a goroutine that has become ready, unless Go is to run it.
func seededHolds(gp *g) bool {
	if gp.bubble == nil || gp == seeded.turn.ptr() {
		return false
	}
	rank := seededNext(&seededProcesses[gp.seeded.process].order)
	i := seeded.ready
	seeded.ready++
	for ; i > 0 && seededReady[(i-1)/2].rank > rank; i = (i - 1) / 2 {
		seededReady[i] = seededReady[(i-1)/2]
	}
	seededReady[i].rank = rank
	seededReady[i].gp.set(gp)
	return true
}

func seededPop() *g {
	first := seededReady[0].gp.ptr()
	seeded.ready--
	last, i := seededReady[seeded.ready], 0
	for child := 1; child < seeded.ready; child = 2*i + 1 {
		if child+1 < seeded.ready && seededReady[child+1].rank < seededReady[child].rank {
			child++
		}
		if last.rank <= seededReady[child].rank {
			break
		}
		seededReady[i] = seededReady[child]
		i = child
	}
	seededReady[i] = last
	return first
}

// seededParked gives up the turn if the program made gp wait. A wait for the garbage collector keeps it.
func seededParked(gp *g) {
	if gp != seeded.turn.ptr() || gp.bubble == nil {
		return
	}
	switch gp.waitreason {
	case waitReasonChanReceive, waitReasonChanSend, waitReasonSelect,
		waitReasonSyncMutexLock, waitReasonSyncRWMutexLock, waitReasonSyncRWMutexRLock, waitReasonSyncWaitGroupWait:
	default:
		if !gp.waitreason.isIdleInSynctest() {
			return
		}
	}
	gp.seeded.parkedAt = seeded.bubble.now
	seededRelease(gp)
}

// seededUnpin frees the thread of a goroutine that ends while it is locked to one.
// Go would end that thread too, before the turn had been passed on.
func seededUnpin(gp *g) {
	if mp := gp.lockedm.ptr(); mp != nil && gp.bubble != nil {
		mp.lockedExt = 0
		mp.lockedg = 0
		gp.lockedm = 0
	}
}

// seededRelease passes on the turn, if gp holds it. Time moves only here, when no goroutine is ready.
func seededRelease(gp *g) {
	if gp != seeded.turn.ptr() {
		return
	}
	seeded.turn = 0
	seeded.switches++
	for seeded.turn == 0 {
		if seeded.ready > 0 {
			seededOffer(seededPop())
			continue
		}
		director := seeded.director.ptr()
		if director == nil || seeded.alarm > seeded.bubble.now {
			seededJump()
		}
		if director != nil && seeded.alarm <= seeded.bubble.now {
			seeded.director = 0
			seeded.turn.set(director)
			ready(director, 0, true)
		}
	}
}

func seededOffer(gp *g) {
	switch p := &seededProcesses[gp.seeded.process]; p.state {
	case seededRunning:
		seeded.turn.set(gp)
		runqput(getg().m.p.ptr(), gp, true)
	case seededPaused:
		p.waiting.pushBack(gp)
	}
}

// seededJump moves to the next timer or alarm, and a little past it, so that close events fall together.
func seededJump() {
	b := seeded.bubble
	next := b.timers.wakeTime()
	if seeded.director != 0 && (next == 0 || seeded.alarm < next) {
		next = seeded.alarm
	}
	if next == 0 || next > maxWhen/2 {
		fatal("all goroutines are asleep - deadlock!")
	}
	if next > b.now {
		b.now = next + int64(seededMix(uint64(next))%uint64(seeded.slack+1))
		seeded.jumpedAt = seeded.ticks
	}
	b.timers.check(b.now, b)
}

// seededYield lets the ranks decide anew who runs. It reports whether the caller is in the bubble.
func seededYield() bool {
	if !seededActive(getg()) {
		return false
	}
	if seeded.ready > 0 {
		mcall(seededYieldOnSystemStack)
	}
	return true
}

func seededYieldOnSystemStack(gp *g) {
	casgstatus(gp, _Grunning, _Grunnable)
	dropg()
	seeded.turn = 0
	seededHolds(gp)
	seeded.turn.set(gp)
	seededRelease(gp)
	schedule()
}

// seededLeave takes the caller out of the bubble, with the turn, until it calls seededReturn with the result.
func seededLeave() *synctestBubble {
	gp := getg()
	bubble := gp.bubble
	gp.bubble = nil
	return bubble
}

func seededReturn(bubble *synctestBubble) { getg().bubble = bubble }

//go:linkname seededOwnProcess
func seededOwnProcess() int { return int(getg().seeded.process) }

func seededIsDead(process int32) bool { return seededProcesses[process].state == seededDead }

// The goroutines of a dead process must not swallow a value or a wake-up that is meant for the living.

func (q *waitq) dequeue() *sudog {
	for {
		if s := q.dequeueAny(); s == nil || s.g.bubble == nil || !seededIsDead(s.g.seeded.process) {
			return s
		}
	}
}

func (root *semaRoot) dequeue(addr *uint32) (found *sudog, now, tailtime int64) {
	for {
		found, now, tailtime = root.dequeueAny(addr)
		if found == nil || found.g.bubble == nil || !seededIsDead(found.g.seeded.process) {
			return found, now, tailtime
		}
		root.nwait.Add(-1)
	}
}

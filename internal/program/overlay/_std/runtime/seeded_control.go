package runtime

import "unsafe"

// Seeded returns the controls. It is a method so that code which must also
// build on a stock Go can look for it. Roamcheck's package seeded documents them.
func (*Frames) Seeded() any { return seededControl{} }

type seededControl struct{}

func (seededControl) Intercept(f func(uintptr, [6]uintptr, [6]unsafe.Pointer) (uintptr, uintptr, bool)) {
	seeded.onSyscall = f
}

func (seededControl) Direct(seed uint64, slack int64, onPoint func(uint32)) {
	gp := getg()
	gp.seeded.quiet = true
	seeded.raceCtx = gp.racectx
	seeded.slack = slack
	seeded.onPoint = onPoint
	seeded.jumpedAt = seeded.ticks
	seeded.bubble.now += 1e9 - seeded.bubble.now%1e9
	seededProcesses[0].reseed(seed)
	seeded.quiet.reseed(^seed)
	seededNames.heap = 1 << 40
	seededNames.static = 1 << 50
}

func (seededControl) Idle(until int64) {
	seeded.alarm = until
	seeded.director.set(getg())
	gopark(nil, nil, waitReasonSleep, traceBlockSleep, 1)
}

func (seededControl) WakeBy(t int64)   { seeded.alarm = min(seeded.alarm, t) }
func (seededControl) Now() int64       { return seeded.bubble.now }
func (seededControl) HasTimers() bool  { return seeded.bubble.timers.wakeTime() != 0 }
func (seededControl) Switches() uint64 { return seeded.switches }
func (seededControl) Ticks() uint64    { return seeded.ticks }
func (seededControl) Quietly(f func()) { seededQuietly(f) }
func (seededControl) Yield()           { seededYield() }
func (seededControl) Process() int     { return seededOwnProcess() }
func (seededControl) Locks() int       { return int(getg().seeded.locks) }

func (seededControl) InMapRange() bool { return getg().seeded.inRanges > 0 }

func (seededControl) HoldsStaticLock() bool {
	s := &getg().seeded
	for _, mutex := range s.held[:s.locks] {
		if firstmoduledata.noptrdata <= mutex && mutex < firstmoduledata.end {
			return true
		}
	}
	return false
}

func (seededControl) Draw() uint64 {
	return seededNext(&seededProcesses[getg().seeded.process].order)
}

func (seededControl) NewProcess(node int, seed uint64) int {
	seeded.count++
	p := &seededProcesses[seeded.count]
	p.node = int32(node)
	p.reseed(seed)
	return int(seeded.count)
}

func (seededControl) Join(process int) {
	s := &getg().seeded
	s.process = int32(process)
	s.quiet = false
}

func (seededControl) SetClock(process int, offset int64, drift float64) {
	seededProcesses[process].offset = offset
	seededProcesses[process].drift = drift
}

func (seededControl) Pause(process int) { seededProcesses[process].state = seededPaused }

func (seededControl) Resume(process int) {
	p := &seededProcesses[process]
	p.state = seededRunning
	for !p.waiting.empty() {
		seededHolds(p.waiting.pop())
	}
}

func (seededControl) Kill(process int) {
	seededProcesses[process].state = seededDead
	if raceenabled {
		// All that the process did comes before its restart.
		for _, gp := range allGsSnapshot() {
			if gp.bubble != nil && int(gp.seeded.process) == process {
				racereleasemergeg(gp, seededRaceAddress(gp))
			}
		}
		raceacquire(unsafe.Pointer(&seededProcesses[process]))
	}
}

func seededRaceAddress(gp *g) unsafe.Pointer {
	return unsafe.Pointer(&seededProcesses[gp.seeded.process])
}

func (seededControl) Outside(f func()) {
	defer seededReturn(seededLeave())
	go f()
}

func (seededControl) Goroutines(visit func(process int, serial uint64, state string, since int64, locks, stack []uintptr)) {
	for _, gp := range allGsSnapshot() {
		if gp.bubble == nil || gp == getg() {
			continue
		}
		stack := make([]uintptr, 64)
		systemstack(func() { stack = stack[:gcallers(gp, 0, stack)] })
		s, state := &gp.seeded, gp.waitreason.String()
		switch status := readgstatus(gp) &^ _Gscan; {
		case status == _Gsyscall:
			state = "system call"
		case gp == seeded.turn.ptr():
			state = "running"
		case status == _Grunnable:
			state = "ready"
		}
		visit(int(s.process), s.serial, state, s.parkedAt, s.held[:s.locks], stack)
	}
}

package overlay

const (
	proc  = "runtime/proc.go"
	point = "seededPoint(sys.GetCallerPC())"
	sys   = `"internal/runtime/sys"`
)

// scheduling lets one goroutine run at a time.
var scheduling = []edit{
	after("runtime/runtime2.go", `\tbubble +\*synctestBubble`, "seeded seededG"),
	replace(proc, `(?m)^\t(main_init_done|mainInitDoneChan) = make`, "seededStart(); ${0}"),
	enter(proc, "runqput", "if seededHolds(gp) { return }"),
	replace(proc, `(?s)(\nfunc park_m\(.*?\n\t)(schedule\(\))`, "${1}seededParked(gp); ${2}"),
	enter(proc, "goexit0", "seededUnpin(gp)"),
	after(proc, `(?s)\nfunc goexit0\(.*?gdestroy\(gp\)`, "seededRelease(gp)"),
	after(proc, `newg\.bubble = callergp\.bubble`, "seededAdopt(newg, callergp)"),
	replace(proc, `racereleasemergeg\(gp, gp\.bubble\.raceaddr\(\)\)`, "racereleasemergeg(gp, seededRaceAddress(gp))"),
	enter(proc, "Gosched", "seededTick(getg()); if seededYield() { return }"),
	after("runtime/coro.go", `setGNoWB\(&mp\.curg, gnext\)`, "if bubble != nil { seeded.turn.set(gnext) }"),
	replace("runtime/chan.go", `\*waitq\) dequeue\(`, "*waitq) dequeueAny("),
	replace("runtime/sema.go", `\*semaRoot\) dequeue\(`, "*semaRoot) dequeueAny("),
	replace("runtime/sema.go", `(func poll_runtime_Semacquire\(.*\n.*)waitReasonSemacquire`, "${1}waitReasonSyncCondWait"),
	skip("runtime/synctest.go", `\(bubble \*synctestBubble\) changegstatus`, ""),
	skip("runtime/synctest.go", "synctest_isInBubble", "false"),
	replace("runtime/traceback.go", `", synctest bubble ", bubble\.id`, `", node ", seededProcesses[gp.seeded.process].node`),
	skip("runtime/debug.go", "(GOMAXPROCS|NumCPU)", "4"),
	skip("runtime/debug.go", "SetDefaultGOMAXPROCS", ""),
	// A run is short, and would spend much of its time on the page faults of a new heap.
	after("runtime/mem_linux.go", `(?s)\nfunc sysMapOS\(.*?setVMAName\(p, n, vmaName\)`, "madvise(v, n, _MADV_HUGEPAGE)"),
}

// methodPoints puts a scheduling point before each exported method in the files where each is one operation.
func methodPoints() (edits []edit) {
	const exportedMethod = `\(\w+ \*[A-Z][^)]*\) [A-Z]\w*`
	for _, file := range []string{
		"sync/map.go", "sync/cond.go", "sync/waitgroup.go", "sync/atomic/type.go", "sync/atomic/value.go", "sync/once.go", "time/sleep.go",
	} {
		edits = append(edits, imports(file, sys), enter(file, exportedMethod, point))
	}
	return edits
}

// points marks the operations before which another goroutine may run.
var points = []edit{
	enter("runtime/chan.go", "(chansend1|chanrecv1|chanrecv2|selectnbsend|selectnbrecv|closechan)", point),
	enter("runtime/select.go", "selectgo", point),
	after(proc, `(?s)\nfunc newproc\(.*?\n\t\}\)`, "seededPoint(pc)"),

	imports("sync/mutex.go", `(`+sys+`; "unsafe")`),
	enter("sync/mutex.go", `\(m \*Mutex\) Lock`, point+"; seededLock(unsafe.Pointer(m))"),
	enter("sync/mutex.go", `\(m \*Mutex\) TryLock`, point),
	replace("sync/mutex.go", `return m\.mu\.TryLock\(\)`, "if !m.mu.TryLock() { return false }; seededLock(unsafe.Pointer(m)); return true"),
	enter("sync/mutex.go", `\(m \*Mutex\) Unlock`, "seededUnlock(unsafe.Pointer(m))"),
	imports("sync/rwmutex.go", sys),
	enter("sync/rwmutex.go", `\(rw \*RWMutex\) RLock`, "seededLock(unsafe.Pointer(rw))"),
	enter("sync/rwmutex.go", `\(rw \*RWMutex\) RUnlock`, "seededUnlock(unsafe.Pointer(rw))"),
	enter("sync/rwmutex.go", `\(\w+ \*(RWMutex|rlocker)\) (Try)?R?Lock`, point),
	imports("context/context.go", sys),
	enter("context/context.go", `\(c \*cancelCtx\) Err`, point),
	replace("context/context.go", `return c, func\(.*?\{`, "${0} "+point+";"),

	// The compiler turns a call of atomic.AddInt64 and its like into one
	// instruction. Outside the standard library the build forbids that, so this
	// function needs a body, and each atomic one gets a wrapper.
	replace("crypto/internal/constanttime/constant_time.go", `panic\("unreachable; must be intrinsicified"\)`, "if b { return 1 }; return 0"),
}

// wrapAtomics renames each function of sync/atomic, and puts one with a scheduling point in its place.
func wrapAtomics(arch string) (edits []edit) {
	for _, file := range []string{"sync/atomic/doc.go", "sync/atomic/doc_64.go"} {
		wrap := func(operation, arguments, verb string) edit {
			return replace(file, `(?m)^func (`+operation+`(?:Int|Uint|Pointer)\w*)(\(.*)$`,
				"func raw${1}${2}; func ${1}${2} { "+point+"; "+verb+" raw${1}("+arguments+") }")
		}
		edits = append(edits, imports(file, sys),
			wrap("Load", "addr", "return"), wrap("Store", "addr, val", ""), wrap("Swap", "addr, new", "return"),
			wrap("CompareAndSwap", "addr, old, new", "return"), wrap("Add", "addr, delta", "return"), wrap("(?:And|Or)", "addr, mask", "return"))
	}
	for _, file := range []string{"sync/atomic/asm.s", "runtime/atomic_pointer.go", "runtime/race.go", "runtime/race_" + arch + ".s"} {
		edits = append(edits, replace(file, `( sync/atomic\.|sync∕atomic·|TEXT ·)([A-Z])`, "${1}raw${2}"))
	}
	return append(edits, replace("sync/atomic/doc.go", `//go:linknamestd `, "${0}raw").in("go1.27"))
}

// coverage lets a run save its counters, and keeps them from changing its schedule. It comes after wrapAtomics.
var coverage = []edit{
	enter("runtime/runtime.go", "syscall_Exit", "seededSaveCounters()"),
	enter("runtime/panic.go", "startpanic_m", "seededSaveCounters()"),
	replace("sync/atomic/doc.go", `; func AddUint32\(.*?\{`, "${0} if seededCount(addr, delta, true) { return };"),
	replace("sync/atomic/doc.go", `; func StoreUint32\(.*?\{`, "${0} if seededCount(addr, val, false) { return };"),
	skip("internal/coverage/cfile/hooks.go", "InitHook", ""),
	// In every mode, this now writes what a test does as it ends.
	enter("internal/coverage/cfile/apis.go", "WriteCountersDir", "if _, err := prepareForMetaEmit(); err != nil { return err }; "+
		`if true { return ProcessCoverTestDir(dir, dir+"/profile", cmode.String(), "", io.Discard, nil) }`),
}

package overlay

// An edit changes every match of a pattern in one file of the standard library.
// No edit adds a line, so that stack traces keep Go's own line numbers.
type edit struct {
	file, pattern, replacement string
	// only names the one release of Go that needs the edit, if not all do.
	only string
}

func replace(file, pattern, replacement string) edit {
	return edit{file: file, pattern: pattern, replacement: replacement}
}

func after(file, pattern, code string) edit { return replace(file, pattern, "${0}; "+code) }

// enter puts code at the start of the functions whose receiver and name match.
func enter(file, function, code string) edit {
	return replace(file, `(?m)^func `+function+`(\[.*?\])?\(.*?\{`, "${0} "+code+";")
}

// skip makes functions return at once, with the given results.
func skip(file, function, results string) edit {
	return enter(file, function, "if true { return "+results+" }")
}

// instead makes functions that have no results run other code.
func instead(file, function, code string) edit {
	return enter(file, function, "if true { "+code+"; return }")
}

func imports(file, declaration string) edit {
	return after(file, `(?m)^package \w+`, "import "+declaration)
}

func (e edit) in(release string) edit {
	e.only = release
	return e
}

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

const exportedMethod = `\(\w+ \*[A-Z][^)]*\) [A-Z]\w*`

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
	imports("sync/map.go", sys),
	enter("sync/map.go", exportedMethod, point),
	imports("sync/cond.go", sys),
	enter("sync/cond.go", exportedMethod, point),
	imports("sync/waitgroup.go", sys),
	enter("sync/waitgroup.go", exportedMethod, point),
	imports("sync/atomic/type.go", sys),
	enter("sync/atomic/type.go", exportedMethod, point),
	imports("sync/atomic/value.go", sys),
	enter("sync/atomic/value.go", exportedMethod, point),
	imports("sync/once.go", sys),
	enter("sync/once.go", exportedMethod, point),
	imports("context/context.go", sys),
	enter("context/context.go", `\(c \*cancelCtx\) Err`, point),
	replace("context/context.go", `return c, func\(.*?\{`, "${0} "+point+";"),
	imports("time/sleep.go", sys),
	enter("time/sleep.go", exportedMethod, point),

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

// clocks gives each process virtual clocks of its own.
var clocks = []edit{
	enter("runtime/time.go", "time_runtimeNow", "if getg().bubble != nil { return seededNow() }"),
	enter("runtime/time.go", "time_runtimeNano", "if getg().bubble != nil { return seededNano() }"),
	enter("runtime/time.go", "timeSleep", "seededTick(getg()); ns = seededSpan(ns)"),
	enter("runtime/time.go", "(newTimer|resetTimer)", "when, period = seededWhen(when), seededSpan(period)"),
	after("runtime/time.go", `(?m)^\trand +uint32`, "process int32"),
	enter("runtime/time.go", `\(t \*timer\) modify`, "t.process = getg().seeded.process"),
	after("runtime/time.go", `gp\.bubble = bubble`, "gp.seeded.process = t.process"),
	replace("runtime/time.go", `if t\.period > 0 \{`, "if t.period > 0 && !seededIsDead(t.process) {"),
	replace("runtime/time.go", `t\.rand = cheaprand\(\)`, "t.rand = seededTimerRank()"),
	replace("runtime/time.go", `if gp\.preemptStop \{`, "if gp.preemptStop && gp.bubble == nil {"),
	enter("runtime/sema.go", "internal_sync_nanotime", "if getg().bubble != nil { return seeded.bubble.now }"),
}

// chance makes every random choice follow the seed.
var chance = []edit{
	replace("runtime/rand.go", `globalRand\.state\.Init\(\*seed\)`, "globalRand.state.Init([32]byte{1})"),
	enter("runtime/rand.go", "rand", "if gp := getg(); seededActive(gp) { return seededNext(&seededStreamsOf(gp).runtime) }"),
	replace("runtime/select.go", `cheaprandn\(`, "seededSelect("),
	replace("math/rand/rand.go", `runtime_rand runtime\.rand`, "runtime_rand runtime.seededRand"),
	replace("math/rand/v2/rand.go", `runtime_rand runtime\.rand`, "runtime_rand runtime.seededRand"),
	replace("os/tempfile.go", `runtime_rand runtime\.rand`, "runtime_rand runtime.seededRand"),
	replace("hash/maphash/maphash_runtime.go", `runtime_rand runtime\.rand`, "runtime_rand runtime.seededRand").in("go1.26"),
	replace("hash/maphash/maphash.go", `runtime_rand runtime\.rand`, "runtime_rand runtime.seededRand").in("go1.27"),
	imports("crypto/internal/sysrand/rand.go", `seeded "math/rand/v2"`),
	enter("crypto/internal/sysrand/rand.go", "Read", "for i := range b { b[i] = byte(seeded.Uint64()) }; if true { return }"),
}

// mapOrder makes the order of a map depend on the seed, and on no address.
func mapOrder() []edit {
	const folder = "internal/runtime/maps/"
	edits := []edit{
		replace("runtime/map.go", `(?s)(\nfunc mapIterStart\(.*?it\.Next\(\))`, "${1}; if it.Key() != nil { seededRanges(sys.GetCallerPC(), 1) }"),
		replace("runtime/map.go", `(?s)(\nfunc mapIterNext\(.*?it\.Next\(\))`, "${1}; if it.Key() == nil { seededRanges(sys.GetCallerPC(), -1) }"),
		replace(folder+"table.go", `Offset = rand\(\)`, "Offset = seededRange()"),
		replace(folder+"runtime_fast64.go", `hash = memHash64\w+\(.*`, "hash = hashOfWord(typ, key)").in("go1.27"),
		replace(folder+"runtime_fast64.go", `typ\.Hasher\((.*), m\.seed\)`, "HashOf(typ, ${1}, SeededHash)").in("go1.26"),
		replace(folder+"runtime_fast32.go", `, m\.seed\b`, ", SeededHash"),
		replace(folder+"runtime_faststr.go", `, m\.seed\b`, ", SeededHash"),
		imports("internal/sync/hashtriemap.go", `"internal/runtime/maps"`),
		replace("internal/sync/hashtriemap.go", `= mapType\.Hasher`, "= func(key unsafe.Pointer, _ uintptr) uintptr { return maps.HashOf(mapType, key, maps.SeededHash) }"),
	}
	for _, file := range []string{"map.go", "table.go", "runtime.go"} {
		edits = append(edits, replace(folder+file, `typ\.Hasher\((.*), m\.seed\)`, "HashOf(typ, ${1}, SeededHash)"))
	}
	for release, file := range map[string]string{"go1.26": "hash/maphash/maphash_runtime.go", "go1.27": "hash/maphash/maphash.go"} {
		edits = append(edits, imports(file, `seeded "internal/runtime/maps"`).in(release),
			replace(file, `return uint64\(hasher\(`, "return uint64(seeded.HashOf((*abi.MapType)(unsafe.Pointer(mTyp)), ").in(release))
	}
	return edits
}

// collector keeps a program from seeing when garbage is collected, and where objects lie.
var collector = []edit{
	enter("runtime/mgc.go", "GC", "defer seededReturn(seededLeave())"),
	skip("runtime/mfinal.go", "SetFinalizer", ""),
	skip("runtime/mcleanup.go", "AddCleanup", "Cleanup{}"),
	enter("runtime/mheap.go", "internal_weak_runtime_registerWeakPointer", "seededKeep(p)"),
	skip("sync/pool.go", "poolCleanup", ""),
	// Programs log addresses, and make names of them.
	replace("fmt/print.go", `uintptr\(value\.UnsafePointer\(\)\)`, "uintptr(seededIdentity(value.UnsafePointer()))"),
}

// kernel sends system calls to the simulated kernel. Package net runs unchanged
// on top of it, but for names and interfaces.
var kernel = []edit{
	skip("syscall/syscall_linux.go", "Syscall", "Syscall6(trap, a1, a2, a3, 0, 0, 0)"),
	// Linux on amd64 leaves the third argument as the second result, and some libraries check that.
	enter("syscall/syscall_linux.go", "(Raw)?Syscall6", "args := [6]uintptr{a1, a2, a3, a4, a5, a6}; "+
		"if r, err, handled := seededCall(trap, &args); handled { return r, a3, err }; "+
		"a1, a2, a3, a4, a5, a6 = args[0], args[1], args[2], args[3], args[4], args[5]"),
	enter("syscall/exec_unix.go", "forkExec", "if name, err := BytePtrFromString(argv0); err == nil { "+
		"args := [6]uintptr{uintptr(unsafe.Pointer(name))}; _, errno, handled := seededCall(SYS_EXECVE, &args); runtime.KeepAlive(name); "+
		"if handled { return 0, errno } }"),
	enter("internal/syscall/unix/fcntl_unix.go", "Fcntl", "if r, _, err := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), uintptr(cmd), uintptr(arg)); "+
		"err == 0 { return int(r), nil } else if true { return -1, err }"),
	enter("os/proc.go", "Exit", "syscall.RawSyscall(syscall.SeededExit, uintptr(code), 0, 0)"),
	replace("internal/poll/fd_poll_runtime.go", `(?m)^(\t.*)runtime_poll(Open|Close|Unblock|Reset|Wait|SetDeadline)\(`, "${1}seeded${2}("),

	instead("os/signal/signal.go", "Notify", "seededRequest('n', c, sig)"),
	instead("os/signal/signal.go", "Stop", "seededRequest('s', c, nil)"),
	instead("os/signal/signal.go", "Ignore", "seededRequest('i', nil, sig)"),
	instead("os/signal/signal.go", "Reset", "seededRequest('r', nil, sig)"),

	// A probe would use up ports of whichever node came to it first.
	instead("net/ipsock_posix.go", `\(p \*ipStackCapabilities\) probe`, "p.ipv4Enabled = true; p.ipv6Enabled = true; p.ipv4MappedIPv6Enabled = true"),
	replace("net/lookup.go", `(?m)^\ttrace, _ := ctx\.Value\(nettrace\.TraceKey`, "if true { return seededLookupIP(network, host) }; ${0}"),
	replace("net/lookup.go", `r\.lookupHost\(ctx, host\)`, `seededLookupHost("ip", host)`),
	replace("net/lookup.go", `r\.lookupAddr\(ctx, addr\)`, "seededLookupAddr(addr)"),
	replace("net/lookup.go", `r\.lookupCNAME\(ctx, host\)`, "seededLookupCNAME(host)"),
	// gRPC asks for TXT records before it connects, and would wait for a name server that is not there.
	skip("net/dnsclient_unix.go", `\(r \*Resolver\) tryOneName`, `dnsmessage.Parser{}, "", newDNSError(errNoSuchHost, name, "")`),
	skip("net/interface_linux.go", "interfaceTable", "seededInterfaces(ifindex)"),
	skip("net/interface_linux.go", "interfaceAddrTable", "seededInterfaceAddrs(ifi)"),
	skip("net/interface_linux.go", "interfaceMulticastAddrTable", "nil, nil"),
}

// ownState gives each process its own copy of those variables of the standard
// library that a program takes for its own, and that would make nodes clash.
func ownState(arch string) []edit {
	const env = "syscall/env_unix.go"
	calls := "syscall/zsyscall_linux_" + arch + ".go"
	return []edit{
		skip(calls, "Getpid", "SeededFirstPID + SeededProcess()"),
		skip(calls, "Getppid", "1"),
		enter(env, "Getenv", "if own, changed := seededEnv(); changed { return seededFind(own, key) }"),
		enter(env, "Environ", "if own, changed := seededEnv(); changed { return append([]string{}, own...) }"),
		replace(env, `(?s)(\nfunc Setenv\(.*?)(envLock\.Lock)`, `${1}if seededSetEnv(append(seededEnvWithout(key), key+"="+value)) { return nil }; ${2}`),
		enter(env, "Unsetenv", "if seededSetEnv(seededEnvWithout(key)) { return nil }"),
		enter(env, "Clearenv", "if seededSetEnv(nil) { return }"),
		enter("net/http/roundtrip.go", `\(t \*Transport\) RoundTrip`, "t = t.ofProcess()"),
		enter("net/http/transport.go", `\(t \*Transport\) CloseIdleConnections`, "t = t.ofProcess()"),
		enter("net/http/server.go", `\(mux \*ServeMux\) (findHandler|registerErr)`, "mux = mux.ofProcess()"),
		replace("net/rpc/server.go", `server\.serviceMap\.`, "server.services()."),
		replace("net/rpc/debug.go", `server\.serviceMap\.`, "server.services()."),
		replace("log/log.go", `(return |\t|if )std\b`, "${1}seededStd()"),
		replace("log/slog/logger.go", `\bdefaultLogger\.`, "seededDefault()."),
		replace("expvar/expvar.go", `\bvars\.`, "seededVars()."),
	}
}

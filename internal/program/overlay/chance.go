package overlay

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
	// Go starts the timers of a select in the order of their channels' addresses, and that order decides ties between timers.
	replace("runtime/select.go", `\tblockTimerChan\(c\)`, ""),
	after("runtime/select.go", `nextp = &gp\.waiting`, "for _, i := range pollorder { if c := scases[i].c; c.timer != nil { blockTimerChan(c) } }"),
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

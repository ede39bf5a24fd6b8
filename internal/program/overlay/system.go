package overlay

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

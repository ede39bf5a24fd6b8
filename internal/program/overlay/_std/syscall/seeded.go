package syscall

import _ "unsafe" // for go:linkname

// These calls exist only in roamcheck's simulated kernel, which numbers them alike.
const (
	SeededPollOpen = 1<<20 + iota
	SeededPollReset
	SeededPollWait
	SeededPollDeadline
	SeededPollUnblock
	SeededLookupHost
	SeededLookupAddr
	SeededOwnAddrs
	SeededExit
	SeededSignals
)

// SeededFirstPID is the ID of process 0. It is above any that Linux gives out.
const SeededFirstPID = 5_000_000

// SeededProcess returns the number of the caller's process, which is 0 outside the nodes.
func SeededProcess() int { return seededOwnProcess() }

//go:linkname seededOwnProcess runtime.seededOwnProcess
func seededOwnProcess() int

//go:linkname seededSyscall runtime.seededSyscall
//go:noescape
func seededSyscall(trap uintptr, args *[6]uintptr) (result, errno uintptr, handled bool)

// seededCall keeps the calls that the real kernel must never see from it, even before the simulated one is set up.
//
//go:nosplit
//go:norace
func seededCall(trap uintptr, args *[6]uintptr) (result uintptr, err Errno, handled bool) {
	result, errno, handled := seededSyscall(trap, args)
	if !handled && (trap == SYS_SOCKET || trap >= SeededPollOpen) {
		return ^uintptr(0), ENOSYS, true
	}
	return result, Errno(errno), handled
}

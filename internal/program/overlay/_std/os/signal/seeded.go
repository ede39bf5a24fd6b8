package signal

import (
	"os"
	"syscall"
	"unsafe"
)

// seededRequest hands a call of this package, named by its first letter, to the
// simulated kernel. It gives the signals as a set, in which bit n-1 is signal n.
func seededRequest(letter uintptr, c chan<- os.Signal, signals []os.Signal) {
	var set uintptr
	if len(signals) == 0 {
		set = ^set
	}
	for _, sig := range signals {
		if n := signum(sig); n > 0 {
			set |= 1 << (n - 1)
		}
	}
	syscall.RawSyscall6(syscall.SeededSignals, uintptr(unsafe.Pointer(&c)), letter, set, 0, 0, 0)
}

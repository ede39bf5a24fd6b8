//go:build linux

package kernel

import "golang.org/x/sys/unix"

const (
	sysFstatat = unix.SYS_FSTATAT
	sysDup2    = ^uintptr(0) // there is no such call
)

// modernize has nothing to do: this processor never had the older calls.
func (*call) modernize() {}

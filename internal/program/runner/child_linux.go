package runner

import (
	"os/exec"
	"syscall"
)

// dieWithParent also gives the child a process group of its own, so that Ctrl-C reaches only the parent, which then ends it.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

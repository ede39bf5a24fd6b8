//go:build linux

package kernel

import "golang.org/x/sys/unix"

const (
	sysFstatat = unix.SYS_NEWFSTATAT
	sysDup2    = unix.SYS_DUP2
)

// older maps the calls that only this processor has to those that replaced them. Code translated from C makes them.
var older = map[uintptr]uintptr{
	unix.SYS_OPEN: unix.SYS_OPENAT, unix.SYS_STAT: sysFstatat, unix.SYS_LSTAT: sysFstatat, unix.SYS_ACCESS: unix.SYS_FACCESSAT,
	unix.SYS_MKDIR: unix.SYS_MKDIRAT, unix.SYS_UNLINK: unix.SYS_UNLINKAT, unix.SYS_RMDIR: unix.SYS_UNLINKAT,
	unix.SYS_RENAME: unix.SYS_RENAMEAT, unix.SYS_READLINK: unix.SYS_READLINKAT, unix.SYS_CHMOD: unix.SYS_FCHMODAT,
	unix.SYS_LINK: unix.SYS_LINKAT, unix.SYS_SYMLINK: unix.SYS_SYMLINKAT, unix.SYS_CHOWN: unix.SYS_FCHOWNAT, unix.SYS_LCHOWN: unix.SYS_FCHOWNAT,
}

func (c *call) modernize() {
	switch c.trap {
	case unix.SYS_POLL:
		c.trap = unix.SYS_PPOLL
	case unix.SYS_SELECT:
		c.trap = unix.SYS_PSELECT6
	case unix.SYS_EPOLL_WAIT:
		c.trap = unix.SYS_EPOLL_PWAIT
	}
	newer, replaced := older[c.trap]
	if !replaced {
		return
	}
	if c.trap == unix.SYS_SYMLINK { // its first argument is only text
		c.atWorkingFolder(1)
	} else {
		c.atWorkingFolder(0)
	}
	switch c.trap {
	case unix.SYS_STAT:
		c.args[3] = 0
	case unix.SYS_LSTAT:
		c.args[3] = unix.AT_SYMLINK_NOFOLLOW
	case unix.SYS_UNLINK:
		c.args[2] = 0
	case unix.SYS_RMDIR:
		c.args[2] = unix.AT_REMOVEDIR
	case unix.SYS_CHOWN:
		c.args[4] = 0
	case unix.SYS_LCHOWN:
		c.args[4] = unix.AT_SYMLINK_NOFOLLOW
	case unix.SYS_RENAME, unix.SYS_LINK:
		c.atWorkingFolder(2)
	}
	c.trap = newer
}

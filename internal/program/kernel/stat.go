//go:build linux && (amd64 || arm64)

package kernel

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func (n *inode) chmod(mode int) { n.mode = n.mode&syscall.S_IFMT | uint32(mode)&0o7777 }

func (n *inode) touch(times *[2]syscall.Timespec) {
	switch {
	case times == nil || times[1].Nsec == unix.UTIME_NOW:
		n.modified = time.Now()
	case times[1].Nsec != unix.UTIME_OMIT:
		n.modified = time.Unix(times[1].Unix())
	}
}

// stat gives nothing that depends on the real machine, but for the owner. Each process sees
// a device of its own, since libraries keep tables by device and inode in variables that all nodes share.
func (c *call) stat(n *inode, s *syscall.Stat_t) {
	at := syscall.NsecToTimespec(n.modified.UnixNano())
	*s = syscall.Stat_t{
		Dev: uint64(c.id) + 1, Ino: n.number, Mode: n.mode, Uid: uint32(syscall.Getuid()), Gid: uint32(syscall.Getgid()),
		Size: n.size(), Blksize: pageSize, Atim: at, Mtim: at, Ctim: at,
	}
	s.Blocks = (s.Size + sectorSize - 1) / sectorSize
	for range n.links { // the field's type depends on the processor
		s.Nlink++
	}
}

func (c *call) statx(n *inode, x *unix.Statx_t) {
	var s syscall.Stat_t
	c.stat(n, &s)
	at := unix.StatxTimestamp{Sec: s.Mtim.Sec, Nsec: uint32(s.Mtim.Nsec)}
	*x = unix.Statx_t{
		Mask: unix.STATX_BASIC_STATS, Dev_major: unix.Major(s.Dev), Dev_minor: unix.Minor(s.Dev), Ino: s.Ino, Mode: uint16(s.Mode), Nlink: uint32(n.links),
		Uid: s.Uid, Gid: s.Gid, Size: uint64(s.Size), Blocks: uint64(s.Blocks), Blksize: pageSize, Atime: at, Mtime: at, Ctime: at,
	}
}

func (d *Disk) stat(s *syscall.Statfs_t) {
	const pages = 64 << 30 / pageSize
	*s = syscall.Statfs_t{Type: unix.EXT4_SUPER_MAGIC, Bsize: pageSize, Frsize: pageSize, Blocks: pages, Files: pages, Ffree: pages, Namelen: syscall.NAME_MAX}
	if d.Full == 0 {
		s.Bfree = pages
		s.Bavail = pages
	}
}

//go:build linux && (amd64 || arm64)

package kernel

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const umask = 0o022

// onPath handles the calls that name a path on the host's disk.
func (c *call) onPath() (int, syscall.Errno) {
	c.modernize()
	switch c.trap {
	case unix.SYS_OPENAT:
		return c.open()
	case sysFstatat:
		return c.onInode(c.int32(3)&unix.AT_SYMLINK_NOFOLLOW == 0, func(n *inode) { c.stat(n, pointer[syscall.Stat_t](c, 2)) })
	case unix.SYS_STATX:
		return c.onInode(c.int32(2)&unix.AT_SYMLINK_NOFOLLOW == 0, func(n *inode) { c.statx(n, pointer[unix.Statx_t](c, 4)) })
	case unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2:
		return c.onInode(true, func(*inode) {})
	case unix.SYS_FCHOWNAT:
		return c.onInode(c.int32(4)&unix.AT_SYMLINK_NOFOLLOW == 0, func(*inode) {})
	case unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2:
		return c.onInode(true, func(n *inode) { n.chmod(c.int(2)) })
	case unix.SYS_UTIMENSAT:
		return c.onInode(c.int32(3)&unix.AT_SYMLINK_NOFOLLOW == 0, func(n *inode) { n.touch(pointer[[2]syscall.Timespec](c, 2)) })
	case unix.SYS_READLINKAT:
		return c.readLink()
	case unix.SYS_MKDIRAT:
		return 0, c.create(0, c.host.Disk.newInode, syscall.S_IFDIR|uint32(c.int(2))&0o7777&^umask)
	case unix.SYS_SYMLINKAT:
		return 0, c.create(1, func(mode uint32) *inode {
			n := c.host.Disk.newInode(mode)
			n.target = c.string(0)
			return n
		}, syscall.S_IFLNK|0o777)
	case unix.SYS_LINKAT:
		return 0, c.link()
	case unix.SYS_UNLINKAT:
		return 0, c.remove()
	case unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2:
		return 0, c.rename()
	case unix.SYS_TRUNCATE, unix.SYS_STATFS, unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_SETXATTR, unix.SYS_LSETXATTR,
		unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR:
		return 0, c.onAbsolutePath()
	case unix.SYS_OPENAT2, unix.SYS_COPY_FILE_RANGE, unix.SYS_SENDFILE:
		return 0, syscall.ENOSYS // they would bypass the disk, and callers are prepared for a Linux without them
	case unix.SYS_SPLICE:
		return 0, syscall.EINVAL
	case unix.SYS_SYNC:
		c.host.Disk.syncAll()
		return 0, 0
	}
	return c.onWorkingFolder()
}

// name resolves a folder's descriptor and the path that follows it.
func (c *call) name(i int, follow bool) (name, syscall.Errno) {
	from, text, onDisk := c.locate(c.int32(i), c.string(i+1))
	if !onDisk {
		return name{}, pass
	}
	c.acts()
	return c.host.Disk.resolve(from, text, follow, 0)
}

// existing resolves the first two arguments, which must name something.
func (c *call) existing(follow bool) (name, *inode, syscall.Errno) {
	at, err := c.name(0, follow)
	if err != 0 {
		return at, nil, err
	}
	if at.lookUp() == nil {
		return at, nil, syscall.ENOENT
	}
	return at, at.lookUp(), 0
}

func (c *call) onInode(follow bool, do func(*inode)) (int, syscall.Errno) {
	_, n, err := c.existing(follow)
	if err == 0 {
		do(n)
	}
	return 0, err
}

// atWorkingFolder puts the descriptor of the working folder before an argument.
func (c *call) atWorkingFolder(i int) {
	workingFolder := unix.AT_FDCWD
	copy(c.args[i+1:], c.args[i:])
	copy(c.stack[i+1:], c.stack[i:])
	c.args[i] = uintptr(workingFolder)
	c.stack[i] = nil
}

func (c *call) onAbsolutePath() syscall.Errno {
	c.atWorkingFolder(0)
	_, n, err := c.existing(true)
	switch {
	case err != 0:
		return err
	case c.trap == unix.SYS_STATFS:
		c.host.Disk.stat(pointer[syscall.Statfs_t](c, 2))
		return 0
	case c.trap != unix.SYS_TRUNCATE: // a disk has no extended attributes
		return syscall.EOPNOTSUPP
	case n.is(syscall.S_IFDIR):
		return syscall.EISDIR
	}
	return c.host.Disk.truncate(n, int64(c.int(2)))
}

func (c *call) readLink() (int, syscall.Errno) {
	_, n, err := c.existing(false)
	if err != 0 {
		return 0, err
	}
	if !n.is(syscall.S_IFLNK) {
		return 0, syscall.EINVAL
	}
	return copy(c.bytes(2), n.target), 0
}

func (c *call) create(i int, inodeOf func(mode uint32) *inode, mode uint32) syscall.Errno {
	at, err := c.name(i, false)
	if err != 0 {
		return err
	}
	return c.host.Disk.create(at, inodeOf(mode))
}

func (d *Disk) create(at name, n *inode) syscall.Errno {
	switch {
	case at.lookUp() != nil:
		return syscall.EEXIST
	case at.folder.removed():
		return syscall.ENOENT
	case d.Full > 0:
		return syscall.ENOSPC
	}
	if n.links == 0 {
		d.reclaim()
		d.files = append(d.files, n)
	}
	d.relink("the creation of "+at.String(), link{at, n})
	return 0
}

func (c *call) link() syscall.Errno {
	_, n, err := c.existing(false)
	if err != 0 {
		return err
	}
	to, err := c.name(2, false)
	switch {
	case err == pass:
		return syscall.EXDEV
	case err != 0:
		return err
	case to.lookUp() == nil && n.is(syscall.S_IFDIR):
		return syscall.EPERM
	}
	return c.host.Disk.create(to, n)
}

func (c *call) remove() syscall.Errno {
	at, _, err := c.existing(false)
	if err != 0 {
		return err
	}
	if err := at.replaceable(c.int32(2)&unix.AT_REMOVEDIR != 0); err != 0 {
		return err
	}
	c.host.Disk.relink("the removal of "+at.String(), link{at, nil})
	return 0
}

// replaceable checks that a name in use can give way, to a folder or else to a file.
func (n name) replaceable(byFolder bool) syscall.Errno {
	switch old := n.lookUp(); {
	case old.is(syscall.S_IFDIR) && !byFolder:
		return syscall.EISDIR
	case !old.is(syscall.S_IFDIR) && byFolder:
		return syscall.ENOTDIR
	case len(old.entries) > 0:
		return syscall.ENOTEMPTY
	case n.inode() == nil:
		return syscall.EINVAL
	}
	return 0
}

func (c *call) rename() syscall.Errno {
	from, fromErr := c.name(0, false)
	to, toErr := c.name(2, false)
	switch {
	case (fromErr == pass) != (toErr == pass):
		return syscall.EXDEV
	case fromErr != 0:
		return fromErr
	case toErr != 0:
		return toErr
	}
	n, old, flags := from.inode(), to.lookUp(), 0
	if c.trap == unix.SYS_RENAMEAT2 {
		flags = c.int32(4)
	}
	switch {
	case n == nil, to.folder.removed(), flags == unix.RENAME_EXCHANGE && to.inode() == nil:
		return syscall.ENOENT
	case flags == unix.RENAME_NOREPLACE && old != nil:
		return syscall.EEXIST
	case flags > unix.RENAME_EXCHANGE, n.holds(to.folder), flags == unix.RENAME_EXCHANGE && old.holds(from.folder):
		return syscall.EINVAL
	case n == old:
		return 0
	case flags == unix.RENAME_EXCHANGE:
		c.host.Disk.relink("the exchange of "+from.String()+" and "+to.String(), link{from, old}, link{to, n})
		return 0
	case old != nil && old.holds(from.folder):
		return syscall.ENOTEMPTY
	case old != nil && to.replaceable(n.is(syscall.S_IFDIR)) != 0:
		return to.replaceable(n.is(syscall.S_IFDIR))
	}
	c.host.Disk.relink("the renaming of "+from.String()+" to "+to.String(), link{from, nil}, link{to, n})
	return 0
}

// holds reports whether a folder is n or lies below it.
func (n *inode) holds(folder *inode) bool {
	for folder != n && folder.parent != folder {
		folder = folder.parent
	}
	return folder == n
}

func (n *inode) removed() bool { return n.links == 0 && n.parent != n }

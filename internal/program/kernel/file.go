//go:build linux && (amd64 || arm64)

package kernel

import (
	"encoding/binary"
	"io"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

// An openFile is a file or folder of a disk, as a process has it open.
type openFile struct {
	inode *inode
	flags int
	// unlisted holds the names that are still to be read from a folder. It is nil before the first read.
	unlisted []string
}

func (c *call) open() (int, syscall.Errno) {
	// These describe the real machine, such as its use of memory, which servers like to tell each other.
	if path := c.string(1); len(c.kernel.hosts) > 0 && (strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/sys/")) {
		return 0, syscall.ENOENT
	}
	flags, disk := c.int32(2), c.host.Disk
	exclusive := flags&syscall.O_CREAT != 0 && flags&syscall.O_EXCL != 0
	at, err := c.name(0, !exclusive && flags&syscall.O_NOFOLLOW == 0)
	if err == 0 && flags&syscall.O_CREAT != 0 && (exclusive || at.lookUp() == nil) {
		err = disk.create(at, disk.newInode(syscall.S_IFREG|uint32(c.int(3))&0o7777&^umask))
	}
	if err != 0 {
		return 0, err
	}
	n := at.lookUp()
	switch {
	case n == nil:
		return 0, syscall.ENOENT
	case flags&syscall.O_DIRECTORY != 0 && !n.is(syscall.S_IFDIR):
		return 0, syscall.ENOTDIR
	case n.is(syscall.S_IFLNK):
		return 0, syscall.ELOOP
	case n.is(syscall.S_IFDIR) && flags&(syscall.O_ACCMODE|syscall.O_CREAT|syscall.O_TRUNC) != 0:
		return 0, syscall.EISDIR
	case flags&syscall.O_TRUNC != 0:
		disk.truncate(n, 0) //nolint:errcheck // only growing can fail
	}
	// Opening the memory file anew gives an offset and locks of its own.
	fd, failure := syscall.Open("/proc/self/fd/"+strconv.Itoa(n.fd()), flags&syscall.O_ACCMODE|syscall.O_CLOEXEC, 0)
	if failure == nil {
		c.kernel.descriptors[fd] = &descriptor{owner: c.process, file: &openFile{inode: n, flags: flags}}
	}
	return fd, errnoOf(failure)
}

func (c *call) onFile(f *openFile) (int, syscall.Errno) {
	disk, n := c.host.Disk, f.inode
	switch c.trap {
	case unix.SYS_READ, unix.SYS_PREAD64:
		if n.is(syscall.S_IFDIR) {
			return 0, syscall.EISDIR
		}
	case unix.SYS_WRITE:
		return c.write(f, c.bytes(1), -1, 0)
	case unix.SYS_WRITEV:
		return c.write(f, gather(pointer[syscall.Iovec](c, 1), c.int(2)), -1, 0)
	case unix.SYS_PWRITE64:
		return c.write(f, c.bytes(1), int64(c.int(3)), 0)
	case unix.SYS_PWRITEV:
		return c.write(f, gather(pointer[syscall.Iovec](c, 1), c.int(2)), int64(c.int(3)), 0)
	case unix.SYS_PWRITEV2:
		return c.write(f, gather(pointer[syscall.Iovec](c, 1), c.int(2)), int64(c.int(3)), asOpenFlags(c.int32(5)))
	case unix.SYS_FTRUNCATE, unix.SYS_FALLOCATE:
		return 0, c.resize(f)
	case unix.SYS_FSYNC:
		return 0, disk.sync(n, fsync)
	case unix.SYS_FDATASYNC:
		return 0, disk.sync(n, fdatasync)
	case unix.SYS_SYNCFS:
		disk.syncAll()
		return 0, 0
	case unix.SYS_FSTAT:
		c.stat(n, pointer[syscall.Stat_t](c, 1))
		return 0, 0
	case unix.SYS_FSTATFS:
		disk.stat(pointer[syscall.Statfs_t](c, 1))
		return 0, 0
	case unix.SYS_FCHMOD:
		n.chmod(c.int(1))
		return 0, 0
	case unix.SYS_GETDENTS64:
		return f.list(c.bytes(1), c.kernel.seed)
	case unix.SYS_LSEEK:
		f.unlisted = nil
	case unix.SYS_FLOCK:
		return 0, lock(c.int32(1)&syscall.LOCK_NB == 0, func() error { return syscall.Flock(c.int(0), c.int32(1)|syscall.LOCK_NB) })
	case unix.SYS_DUP:
		return c.duplicate(f)
	case sysDup2, unix.SYS_DUP3:
		if c.int32(1) <= syscall.Stderr { // what a node prints stays in the story
			return c.int32(1), 0
		}
		return c.duplicate(f)
	case unix.SYS_FCNTL:
		return c.control(f)
	case sysPollOpen:
		return 0, syscall.EPERM
	}
	return 0, pass
}

// acts lets a fault strike before a call on the disk. Libraries set up and lock their files under
// a mutex that is a package-level variable, and there it does not: a crash would leave that locked for good.
func (c *call) acts() {
	if !seeded.Runtime.HoldsStaticLock() {
		c.kernel.observer.Acts(c.host)
	}
}

// file returns nil unless an argument is the descriptor of a file on a disk.
func (c *call) file(i int) *openFile {
	if d := c.kernel.descriptors[c.int32(i)]; d != nil {
		return d.file
	}
	return nil
}

// asOpenFlags translates the flags of pwritev2.
func asOpenFlags(given int) (flags int) {
	for from, to := range map[int]int{unix.RWF_APPEND: syscall.O_APPEND, unix.RWF_DSYNC: syscall.O_DSYNC, unix.RWF_SYNC: syscall.O_SYNC} {
		if given&from != 0 {
			flags |= to
		}
	}
	return flags
}

func (f *openFile) writable() bool { return f.flags&syscall.O_ACCMODE != syscall.O_RDONLY }

// write writes at an offset, or at the descriptor's own if that is negative. The flags add to the file's.
func (c *call) write(f *openFile, data []byte, offset int64, flags int) (int, syscall.Errno) {
	disk, fd := c.host.Disk, c.int(0)
	flags |= f.flags
	if !f.writable() {
		return 0, syscall.EBADF
	}
	c.acts()
	if disk.Extra > 0 {
		time.Sleep(disk.Extra)
	}
	at := offset
	switch {
	case len(data) == 0:
		return 0, 0
	case flags&syscall.O_APPEND != 0:
		at = f.inode.size()
	case offset < 0:
		at, _ = syscall.Seek(fd, 0, io.SeekCurrent) // a memory file can always seek
	}
	if err := disk.write(f.inode, data, at); err != 0 {
		return 0, err
	}
	if offset < 0 {
		_, _ = syscall.Seek(fd, at+int64(len(data)), io.SeekStart)
	}
	if flags&syscall.O_DSYNC != 0 { // O_SYNC includes it
		return len(data), disk.sync(f.inode, flush{start: at, end: at + int64(len(data)), dataOnly: flags&syscall.O_SYNC != syscall.O_SYNC})
	}
	return len(data), 0
}

func (c *call) resize(f *openFile) syscall.Errno {
	switch {
	case !f.writable() && c.trap == unix.SYS_FALLOCATE:
		return syscall.EBADF
	case !f.writable():
		return syscall.EINVAL
	}
	c.acts()
	switch mode := c.int32(1); {
	case c.trap == unix.SYS_FTRUNCATE:
		return c.host.Disk.truncate(f.inode, int64(c.int(1)))
	case mode == 0:
		return c.host.Disk.truncate(f.inode, max(f.inode.size(), int64(c.int(2)+c.int(3))))
	case mode == unix.FALLOC_FL_KEEP_SIZE:
		return 0
	}
	return syscall.EOPNOTSUPP
}

// list fills a buffer with records of the kind that getdents64 gives.
// The seed decides the order, since no file system promises one.
func (f *openFile) list(buffer []byte, seed uint64) (n int, err syscall.Errno) {
	if !f.inode.is(syscall.S_IFDIR) {
		return 0, syscall.ENOTDIR
	}
	if f.unlisted == nil {
		bases := slices.Sorted(maps.Keys(f.inode.entries))
		rand.New(rand.NewPCG(seed, f.inode.number)).Shuffle(len(bases), reflect.Swapper(bases))
		f.unlisted = append([]string{".", ".."}, bases...)
	}
	for ; len(f.unlisted) > 0; f.unlisted = f.unlisted[1:] {
		const typeAt, nameAt = 18, 19
		base := f.unlisted[0]
		entry, size := name{f.inode, base}.lookUp(), (nameAt+len(base)+8)&^7
		if n+size > len(buffer) {
			break
		}
		if entry != nil {
			record := buffer[n : n+size]
			clear(record)
			binary.NativeEndian.PutUint64(record, entry.number)
			binary.NativeEndian.PutUint16(record[16:], uint16(size))
			record[typeAt] = byte(entry.mode >> 12)
			copy(record[nameAt:], base)
			n += size
		}
	}
	return n, 0
}

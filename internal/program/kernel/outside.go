//go:build linux && (amd64 || arm64)

package kernel

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// onRealFile handles a node's calls on paths outside its disk. It may read there.
// What it wrote would outlive the run, and would change the runs that follow.
func (c *call) onRealFile() (int, syscall.Errno) {
	switch c.trap {
	case unix.SYS_OPENAT:
		if slices.Contains([]string{"/dev/urandom", "/dev/random"}, c.string(1)) {
			return c.openRandom()
		}
		if c.int32(2)&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) != unix.O_RDONLY {
			c.forbidChange(0)
		}
	case unix.SYS_MKDIRAT:
		if !c.reallyExists(0) {
			c.forbidChange(0)
		}
	case unix.SYS_UNLINKAT, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT, unix.SYS_TRUNCATE:
		if c.reallyExists(0) {
			c.forbidChange(0)
		}
	case unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2:
		c.forbidChange(0)
		c.forbidChange(2)
	case unix.SYS_LINKAT:
		c.forbidChange(2)
	case unix.SYS_SYMLINKAT:
		c.forbidChange(1)
	}
	return 0, pass
}

func (c *call) openRandom() (int, syscall.Errno) {
	fd, err := syscall.Open(c.string(1), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err == nil {
		c.kernel.descriptors[fd] = &descriptor{owner: c.process, random: true}
	}
	return fd, errnoOf(err)
}

func (c *call) reallyExists(i int) bool {
	var status unix.Stat_t
	return unix.Fstatat(c.int32(i), c.string(i+1), &status, unix.AT_SYMLINK_NOFOLLOW) == nil
}

// forbidChange ends the run, unless a folder's descriptor and the path that follows it name a device or a temporary file of the test.
func (c *call) forbidChange(i int) {
	file := c.string(i + 1)
	if !path.IsAbs(file) {
		link := "/proc/self/fd/" + strconv.Itoa(c.int32(i))
		if c.int32(i) == unix.AT_FDCWD {
			link = "/proc/self/cwd"
		}
		folder, _ := os.Readlink(link) // a bad descriptor leaves the path as it is
		file = path.Join(folder, file)
	}
	file = path.Clean(file)
	isDevice := path.Dir(file) == "/dev"
	isScratch := strings.HasPrefix(file, c.kernel.scratch+"/")
	if isScratch && c.host.Disk.MayLosePower {
		c.kernel.observer.Misbehaves("changes a file in t.TempDir(), from which no crash could take what is not synced: keep its files in p.Dir() or os.TempDir()")
	}
	if !isDevice && !isScratch {
		c.kernel.observer.Misbehaves("changes a real file, " + file + ": keep its files in p.Dir() or os.TempDir(), or start it with os.Chdir(p.Dir())")
	}
}

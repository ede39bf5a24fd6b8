//go:build linux && (amd64 || arm64)

package kernel

import (
	"net/url"
	"path"
	"syscall"

	"golang.org/x/sys/unix"
)

// locate reports whether a path leads to the host's disk, given the descriptor
// of the folder that it starts from. It returns what to resolve there, which for any
// other path is its stand-in.
func (c *call) locate(folder int, text string) (from *inode, located string, onDisk bool) {
	switch d := c.kernel.descriptors[folder]; {
	case path.IsAbs(text):
		_, onDisk = belowMount(text)
	case d != nil && d.file != nil:
		return d.file.inode, text, true
	case folder == unix.AT_FDCWD && c.workingFolder != nil:
		return c.workingFolder, text, true
	}
	if onDisk {
		return nil, text, true
	}
	at, err := c.host.Disk.resolve(nil, standIn(text), false, 0)
	return nil, standIn(text), err == 0 && at.lookUp() != nil
}

// standIn returns the file on a host's disk that stands for a Unix socket at a path outside it, such as /tmp/admin.sock.
func standIn(outside string) string {
	return TempDir + "/.socket-" + url.PathEscape(path.Clean(outside))
}

// onWorkingFolder gives each process a working folder of its own, once it has chosen one on its disk.
func (c *call) onWorkingFolder() (int, syscall.Errno) {
	switch {
	case c.trap == unix.SYS_CHDIR:
		c.atWorkingFolder(0)
		_, n, err := c.existing(true)
		if err == 0 && !n.is(syscall.S_IFDIR) {
			return 0, syscall.ENOTDIR
		}
		if err == 0 || err == pass {
			c.workingFolder = n
		}
		return 0, err
	case c.trap == unix.SYS_GETCWD && c.workingFolder != nil:
		return copy(c.bytes(0), c.workingFolder.absolute()+"\x00"), 0
	}
	return 0, pass
}

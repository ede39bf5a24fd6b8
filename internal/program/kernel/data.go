//go:build linux && (amd64 || arm64)

package kernel

import (
	"bytes"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

const (
	sectorSize  = 512
	pageSize    = 4096
	maxFileSize = 16 << 40 // as on ext4
)

// A change to a file's data can be undone, and done again in whole or in part.
// It writes data at an offset or, if there is no data, makes that offset the size.
type change struct {
	serial  int64
	at      int64 // on the kernel's clock
	offset  int64
	data    []byte
	oldSize int64
	oldData []byte // from the offset on
	// A change whose sync failed is stranded: as on Linux, no later sync covers it.
	// One that is durable is remembered only while an earlier one is not.
	stranded, durable bool
}

// must is for calls on memory files, which fail only if the real machine runs out of memory or descriptors.
func must[T any](result T, err error) T {
	if err != nil {
		panic("roamcheck: the simulated disk: " + err.Error())
	}
	return result
}

func (n *inode) fd() int {
	if n.memory == 0 {
		n.memory = must(unix.MemfdCreate("roamcheck", unix.MFD_CLOEXEC))
	}
	return n.memory
}

func (n *inode) size() int64 {
	if n.memory == 0 {
		return int64(len(n.target))
	}
	var status syscall.Stat_t
	return must(&status, syscall.Fstat(n.memory, &status)).Size
}

func (n *inode) readAt(offset, length int64) []byte {
	if length <= 0 {
		return nil
	}
	data := make([]byte, length)
	return data[:must(syscall.Pread(n.fd(), data, offset))]
}

func (n *inode) writeAt(offset int64, data []byte) {
	if len(data) > 0 {
		must(syscall.Pwrite(n.fd(), data, offset))
	}
}

func (n *inode) resize(size int64) { must(0, syscall.Ftruncate(n.fd(), size)) }

// note adds to a file's changes.
func (d *Disk) note(n *inode, c change) {
	d.serial++
	c.serial = d.serial
	c.at = seeded.Runtime.Now()
	n.changes = append(n.changes, c)
	n.changed = d.serial
	if c.data == nil || c.offset+int64(len(c.data)) > c.oldSize {
		n.resized = d.serial
	}
}

func (d *Disk) write(n *inode, data []byte, offset int64) syscall.Errno {
	size, end := n.size(), offset+int64(len(data))
	switch {
	case end < 0 || end > maxFileSize:
		return syscall.EFBIG
	case d.Full > 0 && end > size:
		return syscall.ENOSPC
	case d.host.kernel.observer.Suffers(d.host, WriteError):
		return syscall.EIO
	}
	d.notePages(n, offset, end)
	d.note(n, change{offset: offset, data: bytes.Clone(data), oldSize: size, oldData: n.readAt(offset, min(end, size)-offset)})
	n.writeAt(offset, data)
	n.comparePages(offset, end) // this write must not be taken for one through a mapping
	n.modified = time.Now()
	return 0
}

func (d *Disk) truncate(n *inode, size int64) syscall.Errno {
	switch old := n.size(); {
	case size < 0:
		return syscall.EINVAL
	case size > maxFileSize:
		return syscall.EFBIG
	case d.Full > 0 && size > old:
		return syscall.ENOSPC
	case size != old:
		d.notePages(n, size, old)
		d.note(n, change{offset: size, oldSize: old, oldData: n.readAt(size, n.dataEnd(size)-size)})
		n.resize(size)
		n.forgetPages(size)
	}
	n.modified = time.Now()
	return 0
}

// extents yields the parts of a file, from an offset on, that are not holes.
func (n *inode) extents(from int64) func(yield func(start, end int64) bool) {
	return func(yield func(start, end int64) bool) {
		for {
			start, err := syscall.Seek(n.fd(), from, unix.SEEK_DATA)
			if err != nil {
				return
			}
			from = must(syscall.Seek(n.fd(), start, unix.SEEK_HOLE))
			if !yield(start, from) {
				return
			}
		}
	}
}

func (n *inode) dataEnd(from int64) int64 {
	for _, end := range n.extents(from) {
		from = end
	}
	return from
}

//go:build linux && (amd64 || arm64)

package kernel

import (
	"bytes"
	"syscall"

	"golang.org/x/sys/unix"
)

// A mapping is a part of a file that is in a process's memory.
type mapping struct {
	inode  *inode
	offset int64
	length uintptr
}

// onMemory handles the calls on mapped files.
func (c *call) onMemory() (int, syscall.Errno) {
	disk, a := c.host.Disk, &c.args
	switch c.trap {
	case unix.SYS_MMAP:
		if f := c.file(4); f != nil {
			if c.int32(3)&syscall.MAP_SHARED != 0 && c.int32(2)&syscall.PROT_WRITE != 0 {
				f.inode.watchPages()
			}
			a[3] &^= unix.MAP_POPULATE // it is only a hint, and slow for the gigabytes that stores map
			return c.mapFile(mapping{f.inode, int64(a[5]), a[1]})
		}
	case unix.SYS_MREMAP:
		if m, mapped := disk.mappings[a[0]]; mapped {
			m.length = a[2]
			address, err := c.mapFile(m)
			if err == 0 && uintptr(address) != a[0] {
				delete(disk.mappings, a[0])
			}
			return address, err
		}
	case unix.SYS_MUNMAP:
		delete(disk.mappings, a[0])
	case unix.SYS_MSYNC:
		for address, m := range disk.mappings {
			if address <= a[0] && a[0] < address+m.length && c.int32(2)&syscall.MS_SYNC != 0 {
				start := m.offset + int64(a[0]-address)
				return 0, disk.sync(m.inode, flush{start: start, end: start + int64(a[1]), dataOnly: true})
			}
		}
	}
	return 0, pass
}

// mapFile has Linux make the call, and notes what it has mapped.
func (c *call) mapFile(m mapping) (int, syscall.Errno) {
	a := &c.args
	address, _, err := syscall.Syscall6(c.trap, a[0], a[1], a[2], a[3], a[4], a[5])
	if err == 0 {
		c.host.Disk.mappings[address] = m
	}
	return int(address), err
}

// unmapAll also lets go of the locks that the mappings kept alive.
func (d *Disk) unmapAll() {
	for start, m := range d.mappings {
		_, _, _ = syscall.Syscall(unix.SYS_MUNMAP, start, m.length, 0)
	}
	clear(d.mappings)
}

// watchPages is called before a file is mapped for writing. No call tells of
// such writes, so they are found by comparing its pages with copies.
func (n *inode) watchPages() {
	if n.pages == nil {
		n.pages = map[int64][]byte{}
		n.comparePages(0, n.size())
	}
}

// notePages adds to a file's changes those that were made to some bytes through a mapping.
func (d *Disk) notePages(n *inode, from, to int64) {
	for _, c := range n.comparePages(from, to) {
		d.note(n, c)
	}
}

// comparePages returns the changes to the pages of some bytes, and brings their copies up to date.
func (n *inode) comparePages(from, to int64) (changes []change) {
	if n.pages == nil {
		return nil
	}
	size := n.size()
	for start, end := range n.extents(from &^ (pageSize - 1)) {
		if start >= to {
			break
		}
		for offset := start &^ (pageSize - 1); offset < min(end, to); offset += pageSize {
			page := n.readAt(offset, pageSize)
			old := n.pages[offset]
			if len(old) < len(page) {
				old = append(old, make([]byte, len(page)-len(old))...)
			}
			if !bytes.Equal(old, page) {
				changes = append(changes, change{offset: offset, data: page, oldSize: size, oldData: old})
				n.pages[offset] = page
			}
		}
	}
	return changes
}

// forgetPages cuts the copies as the file was cut.
func (n *inode) forgetPages(size int64) {
	for offset, page := range n.pages {
		kept := min(max(size-offset, 0), int64(len(page)))
		n.pages[offset] = page[:kept:kept]
	}
}

//go:build linux && (amd64 || arm64)

package kernel

import (
	"slices"
	"syscall"
)

// fewestToReclaim is how many memory files a disk may have before it looks for those that it can close.
const fewestToReclaim = 64

// reclaim closes the memory files of inodes that neither a process nor a crash can bring back.
// Otherwise a store that keeps replacing its files would use up the real machine's descriptors and memory.
func (d *Disk) reclaim() {
	if len(d.files) < max(fewestToReclaim, 2*d.filesKept) {
		return
	}
	live := map[*inode]bool{nil: true}
	var mark func(*inode)
	mark = func(n *inode) {
		if live[n] {
			return
		}
		live[n] = true
		for _, entry := range n.durable {
			mark(entry)
		}
	}
	// Each present entry is either durable or among those that are not synced.
	mark(d.root)
	for _, r := range d.unsynced {
		for _, l := range r.entries {
			mark(l.folder)
			mark(l.to)
		}
	}
	for _, open := range d.host.kernel.descriptors {
		if open.file != nil {
			mark(open.file.inode)
		}
	}
	for _, m := range d.mappings {
		mark(m.inode)
	}
	d.files = slices.DeleteFunc(d.files, func(n *inode) bool {
		if !live[n] && n.memory != 0 {
			_ = syscall.Close(n.memory) // it is in memory, so nothing can fail
			n.memory = 0
		}
		return !live[n]
	})
	d.filesKept = len(d.files)
}

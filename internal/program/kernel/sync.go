//go:build linux && (amd64 || arm64)

package kernel

import (
	"cmp"
	"math"
	"slices"
	"syscall"
	"time"
)

const (
	// A sync takes up to this long on a healthy disk.
	maxSyncTime = 2 * time.Millisecond
	// commitInterval is how long ext4 by default leaves a change to a name out of its journal.
	commitInterval = 5 * time.Second
)

// A flush says what a sync asks for: the bytes from start to end, and perhaps the file's times and links too.
type flush struct {
	start, end int64
	dataOnly   bool
}

var (
	fsync     = flush{end: math.MaxInt64}
	fdatasync = flush{end: math.MaxInt64, dataOnly: true}
)

// sync takes time, so that a crash can fall inside it. It covers no change that is made meanwhile.
func (d *Disk) sync(n *inode, f flush) syscall.Errno {
	observer := d.host.kernel.observer
	observer.Acts(d.host)
	d.notePages(n, f.start, f.end)
	began, committed := d.serial, n.commitsUpTo(f, d.serial)
	time.Sleep(d.Extra + time.Duration(d.rng.Int64N(int64(maxSyncTime))))
	failed := observer.Suffers(d.host, SyncError)
	n.settle(f, began, failed)
	switch {
	case failed:
		return syscall.EIO
	case d.Journaled:
		d.commit(func(r relinking) bool { return r.serial <= committed })
	case n.is(syscall.S_IFDIR):
		d.syncFolder(n, began)
	}
	observer.Did(d.host, "syncs "+cmp.Or(n.path(), "its folder"))
	observer.Acts(d.host)
	return 0
}

// commitsUpTo returns the serial number up to which ext4 must commit its journal for a sync that begins now.
func (n *inode) commitsUpTo(f flush, now int64) int64 {
	switch {
	case n.is(syscall.S_IFDIR):
		return now
	case f.dataOnly:
		return n.resized
	}
	return max(n.resized, n.changed)
}

// settle marks the changes that a sync covers as durable or, if it has failed, as stranded.
func (n *inode) settle(f flush, upTo int64, failed bool) {
	for i := range n.changes {
		c := &n.changes[i]
		covered := c.data == nil || c.offset < f.end && f.start < c.offset+int64(len(c.data))
		if covered && c.serial <= upTo && !c.stranded && !c.durable {
			c.stranded = failed && c.data != nil
			c.durable = !c.stranded
		}
	}
	for len(n.changes) > 0 && n.changes[0].durable {
		n.changes = n.changes[1:]
	}
}

// syncFolder makes the folder's entries durable, up to a serial number. A rename is durable in
// both its folders or in neither, so it takes with it what came before it in the other one.
func (d *Disk) syncFolder(folder *inode, upTo int64) {
	folders := map[*inode]bool{folder: true}
	covered := map[int64]bool{}
	for _, r := range slices.Backward(d.unsynced) {
		if r.serial <= upTo && slices.ContainsFunc(r.entries, func(l link) bool { return folders[l.folder] }) {
			covered[r.serial] = true
			for _, l := range r.entries {
				folders[l.folder] = true
			}
		}
	}
	d.commit(func(r relinking) bool { return covered[r.serial] })
}

// commit makes some of the changes to names durable.
func (d *Disk) commit(chosen func(relinking) bool) {
	for _, r := range d.unsynced {
		if chosen(r) {
			r.persist()
		}
	}
	d.unsynced = slices.DeleteFunc(d.unsynced, chosen)
}

func always(relinking) bool { return true }

func (d *Disk) syncAll() {
	d.host.kernel.observer.Acts(d.host)
	d.root.walk(func(l link) {
		d.notePages(l.to, fsync.start, fsync.end)
		l.to.settle(fsync, d.serial, false)
	})
	d.commit(always)
	d.host.kernel.observer.Did(d.host, "syncs its whole disk")
}

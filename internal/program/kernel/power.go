//go:build linux && (amd64 || arm64)

package kernel

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

// A fate says which of a list of unsynced changes outlive a loss of power.
type fate int

const (
	loseAll fate = iota
	keepAll
	keepFirst // those before some moment
	keepSome  // each on its own
	fates
)

// losePower leaves the disk as it may be found afterwards. With a pick of 0 all that was not synced is lost.
func (d *Disk) losePower(pick uint64) {
	rng := rand.New(rand.NewPCG(pick, 0))
	total := pick == 0 || rng.IntN(5) == 0
	draw := func() fate {
		if total {
			return loseAll
		}
		return fate(rng.IntN(int(fates)))
	}
	d.recoverNames(rng, draw())
	d.root.walk(func(l link) {
		d.notePages(l.to, fsync.start, fsync.end)
		if lost := l.to.recoverData(rng, draw()); lost != "" {
			d.host.kernel.observer.Did(d.host, "loses "+lost+" of "+l.String())
		}
	})
}

// recoverNames keeps, for each name, the changes up to some moment. With a journal that is one moment for all.
func (d *Disk) recoverNames(rng *rand.Rand, f fate) {
	if d.Journaled {
		d.commit(func(r relinking) bool { return seeded.Runtime.Now()-r.at > int64(commitInterval) })
		f = min(f, keepFirst)
	}
	cut, stale := rng.IntN(len(d.unsynced)+1), map[name]bool{}
	for i, r := range d.unsynced {
		kept := f == keepAll || f == keepFirst && i < cut || f == keepSome && rng.IntN(3) > 0
		if kept && !slices.ContainsFunc(r.entries, func(l link) bool { return stale[l.name] }) {
			r.persist()
			continue
		}
		for _, l := range r.entries {
			stale[l.name] = true
		}
		d.host.kernel.observer.Did(d.host, "loses "+r.what)
	}
	d.unsynced = nil
	d.root.entries = maps.Clone(d.root.durable)
	d.root.walk(func(l link) {
		l.to.entries = maps.Clone(l.to.durable)
		l.to.links = 0
	})
	d.root.walk(link.adopt)
}

// recoverData undoes the unsynced changes, and does some of them again. It says what was lost, if anything.
//
// A disk writes a sector whole, so each sector keeps its changes up to some
// moment. Only the end of the file can fall anywhere in a write.
func (n *inode) recoverData(rng *rand.Rand, f fate) (lost string) {
	changes := n.changes
	n.changes = nil
	n.pages = nil
	for _, c := range slices.Backward(changes) {
		n.resize(c.oldSize)
		n.writeAt(c.offset, c.oldData)
	}
	r := recovery{inode: n, rng: rng, fate: f, stale: map[int64]bool{}, stopped: f == loseAll}
	cut := rng.IntN(max(len(changes), 1))
	for i, c := range changes {
		r.redo(c, f == keepFirst && i == cut)
	}
	switch {
	case r.lostBytes > 0:
		return plain.Count(r.lostBytes, "unsynced byte")
	case r.lostSize:
		return "the change to the size"
	}
	return ""
}

type recovery struct {
	*inode
	rng       *rand.Rand
	fate      fate
	stopped   bool           // all further changes are lost
	stale     map[int64]bool // sectors whose further changes are lost
	lostBytes int
	lostSize  bool
}

// redo does what survives of a change. If it is the last, only its start may.
func (r *recovery) redo(c change, last bool) {
	switch {
	case c.durable && c.data == nil:
		r.resize(c.offset)
	case c.durable:
		r.writeAt(c.offset, c.data)
	case c.data == nil:
		r.stopped = r.stopped || last || r.fate == keepSome && r.rng.IntN(3) == 0
		r.lostSize = r.lostSize || r.stopped
		if !r.stopped {
			r.resize(c.offset)
		}
	case r.stopped:
		r.lostBytes += len(c.data)
	case last:
		end := c.offset + r.rng.Int64N(int64(len(c.data)))*r.rng.Int64N(2)
		if end < c.oldSize {
			end = max(c.offset, end&^(sectorSize-1))
		}
		r.writeAt(c.offset, c.data[:end-c.offset])
		r.lostBytes += len(c.data[end-c.offset:])
		r.stopped = true
	default:
		r.redoSectors(c.offset, c.data)
	}
}

func (r *recovery) redoSectors(offset int64, data []byte) {
	for len(data) > 0 {
		sector := offset / sectorSize
		size := min(len(data), int(sectorSize-offset%sectorSize))
		if r.fate == keepSome && r.rng.IntN(4) == 0 {
			r.stale[sector] = true
		}
		if r.stale[sector] {
			r.lostBytes += size
		} else {
			r.writeAt(offset, data[:size])
		}
		offset += int64(size)
		data = data[size:]
	}
}

//go:build linux && (amd64 || arm64)

package kernel

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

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

// An outage is one loss of power.
type outage struct {
	*rand.Rand
	// total says that all is lost. Otherwise, if there is a moment, all files go back to it together.
	// That loses recent writes and damages little, so a store goes on and shows what it has forgotten.
	total  bool
	moment int64
}

// newOutage draws an outage. With a pick of 0 it is total. Disks with the same pick go back equally far.
func newOutage(pick uint64) outage {
	o := outage{Rand: rand.New(rand.NewPCG(pick, 0))}
	switch kind := o.IntN(6); {
	case pick == 0 || kind == 0:
		o.total = true
	case kind <= 2:
		const longest = 4 * time.Second
		o.moment = seeded.Runtime.Now() - o.Int64N(int64(longest)>>(3*o.IntN(3)))
	}
	return o
}

// fateOf draws the fate of some changes, which were made at the given times. For keepFirst, cut is the first that is lost.
func (o outage) fateOf(count int, timeOf func(i int) int64) (f fate, cut int) {
	switch {
	case o.total:
		return loseAll, 0
	case o.moment != 0:
		return keepFirst, sort.Search(count, func(i int) bool { return timeOf(i) > o.moment })
	}
	return fate(o.IntN(int(fates))), o.IntN(max(count, 1))
}

// losePower leaves the disk as it may be found afterwards.
func (d *Disk) losePower(pick uint64) {
	o := newOutage(pick)
	d.recoverNames(o)
	d.root.walk(func(l link) {
		d.notePages(l.to, fsync.start, fsync.end)
		if lost := l.to.recoverData(o); lost != "" {
			d.host.kernel.observer.Did(d.host, "loses "+lost+" of "+l.String())
		}
	})
}

// recoverNames keeps, for each name, the changes up to some moment. With a journal that is one moment for all.
func (d *Disk) recoverNames(o outage) {
	if d.Journaled {
		d.commit(func(r relinking) bool { return seeded.Runtime.Now()-r.at > int64(commitInterval) })
	}
	f, cut := o.fateOf(len(d.unsynced), func(i int) int64 { return d.unsynced[i].at })
	if d.Journaled && f == keepSome {
		f = keepFirst
	}
	stale := map[name]bool{}
	for i, r := range d.unsynced {
		kept := f == keepAll || f == keepFirst && i < cut || f == keepSome && o.IntN(3) > 0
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
func (n *inode) recoverData(o outage) (lost string) {
	changes := n.changes
	n.changes = nil
	n.pages = nil
	for _, c := range slices.Backward(changes) {
		n.resize(c.oldSize)
		n.writeAt(c.offset, c.oldData)
	}
	f, cut := o.fateOf(len(changes), func(i int) int64 { return changes[i].at })
	r := recovery{inode: n, rng: o.Rand, fate: f, stale: map[int64]bool{}, stopped: f == loseAll}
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

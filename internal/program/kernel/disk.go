//go:build linux && (amd64 || arm64)

package kernel

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

// Mount is where each host sees its own disk. It has two folders: the one that Dir names, and TempDir.
const (
	Mount   = "/roamcheck"
	TempDir = Mount + "/.tmp"
)

// A Disk is a file system in memory. The names are kept here. The data of each
// file is in a memory file of Linux, so reads, seeks, maps and locks are real.
type Disk struct {
	// Full counts the reasons why no file can grow.
	Full int
	// Extra adds to the time of each write and sync.
	Extra time.Duration
	// Journaled says that names become durable as on ext4, and not only as POSIX promises.
	Journaled bool
	// MayLosePower says that the model lets the host crash.
	MayLosePower bool

	host   *Host
	rng    *rand.Rand
	root   *inode
	inodes uint64
	// serial numbers the changes to names and to data.
	serial   int64
	unsynced []relinking
	mappings map[uintptr]mapping
	// files holds the inodes that may have a memory file, and filesKept counts those that the last reclaim left.
	files     []*inode
	filesKept int
	// recordLocked says that the present process has taken a record lock, and aliases counts the earlier ones that did.
	recordLocked bool
	aliases      int
}

// An inode is a file, a folder or a symbolic link.
type inode struct {
	number   uint64
	mode     uint32
	links    int
	modified time.Time
	memory   int // the descriptor of its memory file, or 0 until it is opened
	target   string

	// parent and base are the last name that it was given.
	parent  *inode
	base    string
	entries map[string]*inode
	durable map[string]*inode

	// These are the serial numbers of its last change, and of its creation or the last change to its size.
	changed, resized int64

	changes []change
	pages   map[int64][]byte // as they were last seen, if it was ever mapped for writing
}

func (n *inode) is(kind uint32) bool { return n.mode&syscall.S_IFMT == kind }

// A relinking changes some entries of folders, all or none of them.
type relinking struct {
	serial  int64
	at      int64 // on the kernel's clock
	what    string
	entries []link
}

// A link gives a name in a folder to an inode, or to none.
type link struct {
	name
	to *inode
}

type name struct {
	folder *inode
	base   string
}

func (n name) inode() *inode  { return n.folder.entries[n.base] }
func (n name) String() string { return path.Join(n.folder.path(), n.base) }

func (n *inode) absolute() string {
	if n.parent == n {
		return Mount
	}
	return n.parent.absolute() + "/" + n.base
}

// path is for the story. It starts from the host's own folder, if it lies in that.
func (n *inode) path() string {
	absolute := n.absolute()
	if absolute == Mount || strings.HasPrefix(absolute, TempDir) {
		return absolute
	}
	_, below, _ := strings.Cut(strings.TrimPrefix(absolute, Mount+"/"), "/")
	return below
}

func newDisk(h *Host) *Disk {
	d := &Disk{host: h, rng: h.kernel.Stream("disk", h.Name), mappings: map[uintptr]mapping{}}
	d.root = d.newInode(syscall.S_IFDIR | 0o755)
	d.root.parent = d.root
	for _, folder := range []string{d.Dir(), TempDir} {
		d.relink("", link{name{d.root, path.Base(folder)}, d.newInode(syscall.S_IFDIR | 0o755)})
	}
	d.commit(always)
	return d
}

// Dir is the folder for the host's own files.
//
// A record lock of fcntl does not keep out its own process, so a library that takes
// one lists the path in a package-level variable, which no crash resets. Each life after one
// that took such a lock therefore gets another path to the same folder. The old paths still work.
func (d *Disk) Dir() string {
	mount := Mount
	if d.aliases > 0 {
		mount += strconv.Itoa(d.aliases)
	}
	return mount + "/" + strings.ReplaceAll(d.host.Name, "/", "_")
}

// release undoes what a process has done to the disk, besides changing it.
func (d *Disk) release() {
	d.unmapAll()
	if d.recordLocked {
		d.aliases++
	}
	d.recordLocked = false
}

func (d *Disk) newInode(mode uint32) *inode {
	d.inodes++
	n := &inode{number: d.inodes, mode: mode, modified: time.Now()}
	if n.is(syscall.S_IFDIR) {
		n.entries = map[string]*inode{}
		n.durable = map[string]*inode{}
	}
	return n
}

func (l link) set(entries map[string]*inode) {
	if l.to == nil {
		delete(entries, l.base)
	} else {
		entries[l.base] = l.to
	}
}

func (d *Disk) relink(what string, entries ...link) {
	d.serial++
	for _, l := range entries {
		if old := l.inode(); old != nil {
			old.links--
		}
		l.set(l.folder.entries)
		l.folder.modified = time.Now()
		if l.to != nil {
			l.adopt()
			l.to.changed = d.serial
			l.to.resized = cmp.Or(l.to.resized, d.serial)
		}
	}
	d.unsynced = append(d.unsynced, relinking{d.serial, seeded.Runtime.Now(), what, entries})
}

func (l link) adopt() {
	l.to.links++
	l.to.parent = l.folder
	l.to.base = l.base
}

func (r relinking) persist() {
	for _, l := range r.entries {
		l.set(l.folder.durable)
	}
}

// walk visits everything below a folder, in the order of the names.
func (n *inode) walk(visit func(link)) {
	for _, base := range slices.Sorted(maps.Keys(n.entries)) {
		visit(link{name{n, base}, n.entries[base]})
		n.entries[base].walk(visit)
	}
}

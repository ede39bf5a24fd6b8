//go:build linux && (amd64 || arm64)

package kernel

import (
	"strings"
	"syscall"
)

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// resolve finds the folder that holds the last name of a path. The names "." and ".." are kept as they are.
func (d *Disk) resolve(from *inode, text string, follow bool, links int) (name, syscall.Errno) {
	if strings.HasPrefix(text, "/") {
		rest, mounted := belowMount(text)
		if !mounted {
			return name{}, syscall.ENOENT
		}
		from = d.root
		text = rest
	}
	bases := strings.FieldsFunc(text, func(r rune) bool { return r == '/' })
	at := name{from, "."}
	for i, base := range bases {
		folder := at.lookUp()
		switch {
		case folder == nil:
			return at, syscall.ENOENT
		case !folder.is(syscall.S_IFDIR):
			return at, syscall.ENOTDIR
		case len(base) > syscall.NAME_MAX:
			return at, syscall.ENAMETOOLONG
		}
		at = name{folder, base}
		found := at.lookUp()
		if found == nil || !found.is(syscall.S_IFLNK) || !follow && i == len(bases)-1 {
			continue
		}
		if links == maxLinks {
			return at, syscall.ELOOP
		}
		var err syscall.Errno
		at, err = d.resolve(folder, found.target, true, links+1)
		if err != 0 {
			return at, err
		}
	}
	if found := at.lookUp(); found != nil && !found.is(syscall.S_IFDIR) && strings.HasSuffix(text, "/") {
		return at, syscall.ENOTDIR
	}
	return at, 0
}

// belowMount takes Mount off the start of a path, with the number that [Disk.Dir] may have added.
func belowMount(text string) (rest string, mounted bool) {
	rest, mounted = strings.CutPrefix(text, Mount)
	rest = strings.TrimLeft(rest, "0123456789")
	return rest, mounted && (rest == "" || rest[0] == '/')
}

func (n name) lookUp() *inode {
	switch n.base {
	case ".":
		return n.folder
	case "..":
		return n.folder.parent
	}
	return n.inode()
}

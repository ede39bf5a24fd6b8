package program

import (
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec"
)

// A FileSystem says when the creation, renaming or removal of a file is safe from a loss of power.
// In each of them, a file's data is safe only once that file is synced.
type FileSystem string

// The file systems that [Disks] takes.
const (
	// POSIX is the default: a name is safe only once its own folder is synced.
	POSIX FileSystem = "posix"
	// Ext4 is that file system of Linux with its default options. Names become safe in order: when
	// any folder is synced, when a file that has changed since is synced, and after five seconds.
	Ext4 FileSystem = "ext4"
)

// Disks sets the file system of every node's disk.
func Disks(s *spec.System, fs FileSystem) {
	s.Require(fs == POSIX || fs == Ext4, "program.Disks takes %q or %q, and got %q", POSIX, Ext4, fs)
	programs, sys := programsOf(s), semantics.Unseal(s)
	s.Require(!programs.Journaled, "program.Disks has already chosen %s", Ext4)
	if fs == Ext4 {
		programs.Journaled = true
		sys.Assumptions = append(sys.Assumptions, "disks have ext4, whose journal keeps more names than POSIX promises")
	}
}

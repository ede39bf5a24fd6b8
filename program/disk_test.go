//go:build linux

package program_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

func syncPath(path string) {
	f := must(os.Open(path))
	defer f.Close()
	check(f.Sync())
}

// The old and the new content of a file are each of two sectors.
var oldText, newText = bytes.Repeat([]byte("o"), 1024), bytes.Repeat([]byte("n"), 1024)

func contentOf(path string) string {
	switch text, err := os.ReadFile(path); {
	case err != nil:
		return "missing"
	case bytes.Equal(text, oldText):
		return "old"
	case bytes.Equal(text, newText):
		return "new"
	case len(text) == 0:
		return "empty"
	}
	return "torn"
}

// A way replaces the content of the file at a path, and calls sync where it should sync the file.
type way func(path string, sync func(path string))

var ways = map[string]way{
	"overwrite": func(path string, sync func(string)) {
		must(must(os.OpenFile(path, os.O_WRONLY, 0)).Write(newText))
		sync(path)
	},
	"mmap": func(path string, sync func(string)) {
		f := must(os.OpenFile(path, os.O_RDWR, 0))
		copy(must(unix.Mmap(int(f.Fd()), 0, len(newText), unix.PROT_WRITE, unix.MAP_SHARED)), newText)
		sync(path)
	},
	"truncate": func(path string, sync func(string)) {
		check(os.WriteFile(path, newText, 0o600))
		sync(path)
	},
	"recreate": func(path string, sync func(string)) {
		check(os.Remove(path))
		check(os.WriteFile(path, newText, 0o600))
		sync(path)
	},
	"rename": func(path string, sync func(string)) {
		check(os.WriteFile(path+".new", newText, 0o600))
		sync(path + ".new")
		check(os.Rename(path+".new", path))
	},
}

// outcomes gives what a crash can leave after each way has returned: with no
// sync, with that of the file, with that of the folder, and with both.
var outcomes = map[string][4]string{
	"overwrite": {"new old torn", "new", "new old torn", "new"},
	"mmap":      {"new old torn", "new", "new old torn", "new"},
	"truncate":  {"empty new old torn", "new", "empty new old torn", "new"},
	"recreate":  {"empty missing new old torn", "missing new old", "empty new torn", "new"},
	"rename":    {"empty new old torn", "new old", "empty new torn", "new"},
}

// The one difference on ext4 is that a new file's sync makes its name durable.
func outcomeOn(fs program.FileSystem, way string, syncs int) string {
	if fs == program.Ext4 && way == "recreate" && syncs == 1 {
		return "new"
	}
	return outcomes[way][syncs]
}

// An experiment is some work in a folder of its own, and a look at what a crash has left of it.
type experiment struct {
	name string
	// prepare is followed by a sync of the whole disk.
	prepare, work func(folder string)
	look          func(folder string) string
	// want lists all that it can find.
	want []string
}

type found map[string]string

// afterCrashes checks that each experiment has each outcome that it wants, and no other.
// Each life of the node reports what the last one left, and does the work of all in order.
func afterCrashes(t *testing.T, fs program.FileSystem, runs int, experiments ...experiment) {
	t.Helper()
	m := model(func(s *spec.System) {
		var worked bool
		id := program.Node(s, "a", func(p *program.Process) {
			left := found{}
			for _, e := range experiments {
				left[e.name] = e.look(p.Dir() + "/" + e.name)
			}
			if worked {
				p.Emit(left)
			}
			worked = false
			for _, e := range experiments {
				check(os.RemoveAll(p.Dir() + "/" + e.name))
				check(os.Mkdir(p.Dir()+"/"+e.name, 0o700))
				e.prepare(p.Dir() + "/" + e.name)
			}
			syscall.Sync()
			for _, e := range experiments {
				e.work(p.Dir() + "/" + e.name)
			}
			worked = true
		})
		program.Disks(s, fs)
		s.Allow(spec.NodeFail, 0, 20)
		for _, e := range experiments {
			last := func(state spec.State) (outcome string, reported bool) {
				left, reported := program.Last[found](state.Node(id))
				return left[e.name], reported
			}
			s.Invariant(e.name+" leaves nothing else", func(state spec.State) error {
				if outcome, reported := last(state); reported && !slices.Contains(e.want, outcome) {
					return fmt.Errorf("it leaves %q", outcome)
				}
				return nil
			})
			for _, want := range e.want {
				s.Sometimes(e.name+" leaves "+want, func(state spec.State) bool {
					outcome, _ := last(state)
					return outcome == want
				})
			}
		}
	})
	if result := must(fuzz.Run(t.Context(), m, fuzz.Options{Runs: runs})); result.Verdict != checker.Passed {
		t.Error(result)
	}
}

func writeOld(folder string) { check(os.WriteFile(folder+"/file", oldText, 0o600)) }

func lookAtFile(folder string) string { return contentOf(folder + "/file") }

func TestWaysToReplaceAFile(t *testing.T) {
	for _, fs := range []program.FileSystem{program.POSIX, program.Ext4} {
		var experiments []experiment
		// On ext4 a sync covers the earlier changes to all names, so the ways that leave one unsynced come last.
		for _, syncs := range []int{3, 2, 1, 0} {
			for _, name := range []string{"overwrite", "mmap", "truncate", "recreate", "rename"} {
				work := func(folder string) {
					ways[name](folder+"/file", func(path string) {
						if syncs&1 != 0 {
							syncPath(path)
						}
					})
					if syncs&2 != 0 {
						syncPath(folder)
					}
				}
				experiments = append(experiments, experiment{fmt.Sprint(name, syncs), writeOld, work, lookAtFile, strings.Fields(outcomeOn(fs, name, syncs))})
			}
		}
		t.Run(string(fs), func(t *testing.T) { afterCrashes(t, fs, 120, experiments...) })
	}
}

func namesIn(folder string) string {
	names := "+"
	_ = filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err == nil && path != folder {
			names += entry.Name()
		}
		return err
	})
	return names
}

func TestNamesAfterACrash(t *testing.T) {
	nothing := func(string) {}
	nested := func(folder string) {
		check(os.Mkdir(folder+"/a", 0o700))
		check(must(os.Create(folder + "/a/b")).Sync())
	}
	twoFiles := func(folder string) {
		must(os.Create(folder + "/a"))
		must(os.Create(folder + "/b"))
	}
	longAgo := func(folder string) {
		must(os.Create(folder + "/a"))
		time.Sleep(5001 * time.Millisecond)
	}
	overwrite := func(folder string) {
		must(os.Create(folder + "/a"))
		f := must(os.OpenFile(folder+"/file", os.O_WRONLY, 0))
		must(f.Write(newText))
		check(syscall.Fdatasync(int(f.Fd())))
	}
	t.Run("posix", func(t *testing.T) {
		afterCrashes(t, program.POSIX, 15,
			experiment{"nested", nothing, nested, namesIn, []string{"+", "+a", "+ab"}},
			experiment{"order", nothing, twoFiles, namesIn, []string{"+", "+a", "+b", "+ab"}})
	})
	t.Run("ext4", func(t *testing.T) {
		afterCrashes(t, program.Ext4, 10,
			experiment{"nested", nothing, nested, namesIn, []string{"+ab"}},
			experiment{"fdatasync", writeOld, overwrite, namesIn, []string{"+file", "+afile"}},
			experiment{"order", nothing, twoFiles, namesIn, []string{"+", "+a", "+ab"}})
	})
	t.Run("ext4 in time", func(t *testing.T) {
		afterCrashes(t, program.Ext4, 20, experiment{"old", nothing, longAgo, namesIn, []string{"+a"}})
	})
}

func TestSyncCoversNoMoreThanItPromises(t *testing.T) {
	open := func(folder string, flags int) *os.File { return must(os.OpenFile(folder+"/file", os.O_RDWR|flags, 0)) }
	mapped := func(f *os.File, length int) []byte {
		return must(unix.Mmap(int(f.Fd()), 0, length, unix.PROT_WRITE, unix.MAP_SHARED))
	}
	afterCrashes(t, program.POSIX, 20,
		experiment{"write during a sync", writeOld, func(folder string) {
			f, written := open(folder, 0), make(chan bool)
			time.AfterFunc(time.Nanosecond, func() { written <- must(f.Write(newText)) > 0 })
			check(f.Sync())
			<-written
		}, lookAtFile, []string{"old", "torn", "new"}},
		experiment{"O_SYNC of other bytes", writeOld, func(folder string) {
			must(open(folder, 0).Write(newText[:512]))
			must(open(folder, os.O_SYNC).WriteAt(newText[512:], 512))
		}, lookAtFile, []string{"torn", "new"}},
		experiment{"pwritev2", writeOld, func(folder string) {
			must(unix.Pwritev2(int(open(folder, 0).Fd()), [][]byte{newText}, 0, 0))
		}, lookAtFile, []string{"old", "torn", "new"}},
		experiment{"msync after mremap", writeOld, func(folder string) {
			memory := must(unix.Mremap(mapped(open(folder, 0), 1024), 1<<20, unix.MREMAP_MAYMOVE))
			copy(memory, newText)
			check(unix.Msync(memory, unix.MS_SYNC))
		}, lookAtFile, []string{"new"}},
		experiment{"what was cut off stays away", writeOld, func(folder string) {
			f := open(folder, 0)
			memory := mapped(f, 1024)
			check(errors.Join(f.Truncate(0), f.Truncate(1024), f.Sync()))
			copy(memory, newText)
		}, func(folder string) string {
			text, _ := os.ReadFile(folder + "/file") // it is missing at first
			return fmt.Sprint(bytes.Contains(text, []byte("o")))
		}, []string{"false"}},
	)
}

func TestCrashFallsBetweenAnyTwoCalls(t *testing.T) {
	const calls = 7
	passes(t, model(func(s *spec.System) {
		var done int
		id := program.Node(s, "a", func(p *program.Process) {
			p.Emit(done)
			for path := p.Dir() + "/file"; ; time.Sleep(100 * time.Millisecond) {
				var f *os.File
				for i, call := range [calls]func() error{
					func() (err error) { f, err = os.Create(path); return err },
					func() error { return f.Truncate(9) },
					func() error { _, err := f.Write(newText); return err },
					func() error { return f.Sync() },
					func() error { return os.Link(path, path+"2") },
					func() error { return os.Rename(path+"2", path+"3") },
					func() error { return os.Remove(path + "3") },
				} {
					done = i
					_ = call() // a crash may have left anything
				}
				done = 0
			}
		})
		s.Allow(spec.NodeFail, 0, 20)
		for i := 1; i < calls; i++ {
			s.Sometimes(fmt.Sprint("after call ", i), func(state spec.State) bool {
				last, _ := program.Last[int](state.Node(id))
				return last == i
			})
		}
	}), 20)
}

func TestRemovedFilesAreLetGo(t *testing.T) {
	passes(t, finishes(func(p *program.Process) {
		check(os.WriteFile(p.Dir()+"/open", oldText, 0o600))
		open := must(os.OpenFile(p.Dir()+"/open", os.O_RDWR, 0))
		check(errors.Join(os.Remove(open.Name()), os.WriteFile(p.Dir()+"/kept", oldText, 0o600)))
		for range 500 {
			check(os.WriteFile(p.Dir()+"/new", newText, 0o600))
			check(os.Rename(p.Dir()+"/new", p.Dir()+"/file"))
			syncPath(p.Dir())
		}
		expect("few descriptors are in use", must(os.Open(p.Dir()+"/file")).Fd() < 200, "true")
		expect("the open file's size", must(open.Stat()).Size(), "1024")
		expect("the other file", contentOf(p.Dir()+"/kept"), "old")
	}), 1)
}

// journal is a node that appends to a file, and insists after a restart on finding all that it was told is safe.
func journal(flags int, onError func(*os.File, error), declare func(*spec.System)) spec.Model {
	return model(func(s *spec.System) {
		var safe int
		program.Node(s, "a", func(p *program.Process) {
			f := must(os.OpenFile(p.Dir()+"/journal", os.O_CREATE|os.O_APPEND|os.O_RDWR|flags, 0o600))
			check(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)) // a crash lets go of it
			must(unix.Mmap(int(f.Fd()), 0, 4096, unix.PROT_READ, unix.MAP_SHARED))
			for folder := must(os.Open(p.Dir())); folder.Sync() != nil; {
				continue
			}
			expect("all is there", bytes.Count(must(os.ReadFile(f.Name())), []byte("x")) >= safe, "true")
			for range 20 {
				time.Sleep(200 * time.Millisecond)
				if _, err := f.WriteString("x"); err != nil {
					onError(f, err)
				}
				safe++
			}
		})
		declare(s)
	})
}

func TestDiskFaults(t *testing.T) {
	giveUp := func(_ *os.File, err error) { panic(err) }
	only := func(fault program.Fault) func(*spec.System) {
		return func(s *spec.System) { program.Allow(s, fault, 2) }
	}
	t.Run("crash", func(t *testing.T) {
		breaks(t, journal(0, giveUp, allow(spec.NodeFail)), checker.WellBehaved, "a syncs its folder", "a loses", "of journal")
	})
	t.Run("O_SYNC", func(t *testing.T) { passes(t, journal(os.O_SYNC, giveUp, allow(spec.NodeFail)), 15) })
	t.Run("kill", func(t *testing.T) { passes(t, journal(0, giveUp, only(program.Kill)), 15) })
	t.Run("full", func(t *testing.T) {
		breaks(t, journal(0, giveUp, only(program.FullDisk)), checker.WellBehaved, "no space left")
	})
	t.Run("error", func(t *testing.T) {
		breaks(t, journal(0, giveUp, only(program.WriteError)), checker.WellBehaved, "input/output error")
	})
	t.Run("second sync", func(t *testing.T) {
		syncAgain := func(f *os.File, err error) {
			for errors.Is(err, syscall.EIO) {
				err = f.Sync()
			}
		}
		breaks(t, journal(os.O_SYNC, syncAgain, func(s *spec.System) {
			s.Allow(spec.NodeFail, 0, 1)
			program.Allow(s, program.SyncError, 1)
		}), checker.WellBehaved, "error from a sync", "a loses")
	})
	t.Run("slow", func(t *testing.T) {
		breaks(t, model(func(s *spec.System) {
			program.Node(s, "a", func(p *program.Process) {
				for range 50 {
					began := time.Now()
					syncPath(p.Dir())
					expect("a quick sync", time.Since(began) < 50*time.Millisecond, "true")
					time.Sleep(100 * time.Millisecond)
				}
			})
			program.Allow(s, program.SlowDisk, 1)
		}), checker.WellBehaved, "each write and sync takes")
	})
}

// lockedPaths is the table that a library keeps, since a record lock does not keep out its own process.
var lockedPaths struct {
	sync.Mutex
	list []string
}

func TestTablesOfLocksOutliveNoCrash(t *testing.T) {
	passes(t, finishes(func(p *program.Process) {
		path := p.Dir() + "/lock"
		lockedPaths.Lock()
		defer lockedPaths.Unlock()
		expect("the path is listed", slices.Contains(lockedPaths.list, path), "false")
		f := must(os.Create(path))
		check(unix.FcntlFlock(f.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}))
		for _, old := range lockedPaths.list {
			expect("an old path leads to the file", os.SameFile(must(os.Stat(old)), must(f.Stat())), "true")
		}
		lockedPaths.list = append(lockedPaths.list, path)
	}, func(s *spec.System) { s.Allow(spec.NodeFail, 0, 10) }), 20)
}

func TestNodeThatMayCrashKeepsItsFilesOnItsDisk(t *testing.T) {
	scratch := t.TempDir()
	breaks(t, finishes(func(*program.Process) { writeOld(scratch) }, allow(spec.NodeFail)), checker.WellBehaved, "changes a file in t.TempDir()")
}

func TestAbridgedStoryShowsWhatACrashLost(t *testing.T) {
	breaks(t, finishes(func(p *program.Process) {
		if p.Restarted() && lookAtFile(p.Dir()) == "empty" {
			panic(must(fmt.Print(strings.Repeat("a long log\n", 500))))
		}
		writeOld(p.Dir())
		syncPath(p.Dir())
	}, allow(spec.NodeFail)), checker.WellBehaved, "tells every step", "a loses 1,024 unsynced bytes of file")
}

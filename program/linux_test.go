//go:build linux

package program_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A script makes random calls in an empty folder, and notes what each returns.
type script func(rng *rand.Rand, folder string, note func(...any))

var port = regexp.MustCompile(`:\d+`)

func (s script) transcript(seeds int, parent string) (lines []string) {
	for seed := range seeds {
		folder := fmt.Sprint(parent, "/", seed)
		check(os.Mkdir(folder, 0o755))
		s(rand.New(rand.NewPCG(1, uint64(seed))), folder, func(values ...any) {
			line := strings.ReplaceAll(fmt.Sprintf("%d %q", seed, fmt.Sprintln(values...)), folder, "")
			lines = append(lines, port.ReplaceAllString(line, ""))
		})
	}
	return lines
}

// sameAsLinux runs a script in a node and on the real kernel.
func sameAsLinux(t *testing.T, s script, seeds int) {
	// The node's transcript is its log, which the trace of its exit has.
	m := alone(func(p *program.Process) {
		fmt.Println(strings.Join(s.transcript(seeds, p.Dir()), "\n"))
		os.Exit(0)
	})
	trace := roamcheck.Fuzz(t, m, roamcheck.Breaks(checker.WellBehaved), roamcheck.Runs(1)).Finding(checker.WellBehaved).Trace
	var simulated []string
	for _, s := range trace.Steps {
		if s.Notes[0].Kind == step.Logged {
			simulated = append(simulated, s.Notes[0].Text)
		}
	}
	if diff := cmp.Diff(s.transcript(seeds, t.TempDir()), simulated); diff != "" {
		t.Errorf("%s\n-Linux +simulated:\n%s", trace.Summary, diff)
	}
}

func pick[T any](rng *rand.Rand, values ...T) T { return values[rng.IntN(len(values))] }

func describe(info os.FileInfo, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case info.Mode().IsRegular():
		return fmt.Sprint(info.Name(), " ", info.Size(), " ", info.Sys().(*syscall.Stat_t).Nlink)
	}
	return fmt.Sprint(info.Name(), " ", info.Mode().Type())
}

func TestFilesBehaveAsOnLinux(t *testing.T) {
	sameAsLinux(t, func(rng *rand.Rand, folder string, note func(...any)) {
		names := []string{"a", "b", "c", "d", "d", "d/a", "d/e", "d/e/a", "d/../a", "a/b"}
		files := []*os.File{must(os.Create(folder + "/a"))}
		roots := []*os.Root{must(os.OpenRoot(folder))}
		for range 60 {
			path, other := folder+"/"+pick(rng, names...), folder+"/"+pick(rng, names...)
			f, offset, data := pick(rng, files...), rng.Int64N(12), []byte("0123456789"[rng.IntN(11):])
			pick(rng,
				func() {
					flags := pick(rng, os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_RDWR|os.O_TRUNC, os.O_RDWR|os.O_APPEND) | pick(rng, 0, os.O_CREATE, os.O_CREATE|os.O_EXCL)
					opened, err := os.OpenFile(path, flags, 0o644)
					note("open", path, flags, err)
					if err == nil && must(opened.Stat()).Mode().IsRegular() {
						files = append(files, opened)
					}
				},
				func() { note(f.Write(data)) },
				func() { note(f.WriteAt(data, offset)) },
				func() { note(fmt.Sprint(f.Read(data)), string(data)) },
				func() { note(fmt.Sprint(f.ReadAt(data, offset)), string(data)) },
				func() { note(f.Seek(offset-3, rng.IntN(3))) },
				func() { note("truncate", f.Truncate(offset), os.Truncate(path, offset)) },
				func() {
					note("flock", syscall.Flock(int(f.Fd()), syscall.LOCK_NB|pick(rng, syscall.LOCK_EX, syscall.LOCK_SH, syscall.LOCK_UN)))
				},
				func() { note("close", f.Close()) },
				func() { note(describe(f.Stat()), describe(os.Stat(path)), describe(os.Lstat(path))) },
				func() { note("mkdir", path, os.Mkdir(path, 0o755)) },
				func() { note("mkdir all", path, os.MkdirAll(path, 0o755)) },
				func() { note("remove", path, os.Remove(path)) },
				func() { note("remove all", path, os.RemoveAll(path)) },
				func() { note("rename", path, other, os.Rename(path, other)) },
				func() { note("link", path, other, os.Link(path, other)) },
				func() { note("symlink", path, os.Symlink(pick(rng, "a", "b", "d"), path)) },
				func() { note(os.Readlink(path)) },
				func() { note(os.ReadDir(path)) },
				func() { note(os.ReadFile(path)) },
				func() {
					note("exchange", path, other, unix.Renameat2(unix.AT_FDCWD, path, unix.AT_FDCWD, other, pick[uint](rng, unix.RENAME_EXCHANGE, unix.RENAME_NOREPLACE)))
				},
				func() {
					copied := must(os.CreateTemp(folder, ""))
					size, err := io.Copy(copied, io.LimitReader(f, offset+1))
					note("copy", size, err == nil, must(os.ReadFile(copied.Name())), copied.Close(), os.Remove(copied.Name()))
				},
				func() { note("allocate", unix.Fallocate(int(f.Fd()), 0, offset, 1)) },
				func() {
					note(unix.Pwritev2(int(f.Fd()), [][]byte{data, data}, offset-1, pick(rng, 0, unix.RWF_APPEND)))
				},
				func() {
					_, err := unix.FcntlInt(f.Fd(), unix.F_SETFL, pick(rng, 0, os.O_APPEND))
					flags, _ := unix.FcntlInt(f.Fd(), unix.F_GETFL, 0)
					note("set flags", err, flags&(os.O_APPEND|unix.O_ACCMODE))
				},
				func() {
					var status unix.Statx_t
					note("statx", unix.Statx(unix.AT_FDCWD, path, pick(rng, 0, unix.AT_SYMLINK_NOFOLLOW), unix.STATX_TYPE, &status), status.Mode>>12)
				},
				func() {
					note("times", os.Chtimes(path, time.Time{}, time.Unix(offset, 0)), os.Chmod(path, 0o750), os.Lchown(other, -1, -1))
					if info, err := os.Stat(path); err == nil {
						note(info.ModTime().Unix(), info.Mode())
					}
				},
				func() {
					note(filepath.WalkDir(path, func(below string, entry os.DirEntry, err error) error {
						note(below, entry)
						return err
					}))
				},
				func() {
					root, err := os.OpenRoot(path)
					note("root", path, err)
					if err == nil {
						roots = append(roots, root)
					}
				},
				func() {
					root, name := pick(rng, roots...), pick(rng, names...)
					note("in a root", root.WriteFile(name, data, 0o644), root.MkdirAll(pick(rng, names...), 0o755), describe(root.Stat(name)))
					note(root.Rename(name, pick(rng, names...)), root.RemoveAll(pick(rng, names...)))
				},
			)()
		}
		for _, f := range files {
			f.Close()
		}
		for _, root := range roots {
			root.Close()
		}
	}, 60)
}

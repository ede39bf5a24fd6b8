// Package rebuild builds the running test or command again, on the seeded runtime.
package rebuild

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/roamcheck/roamcheck/internal/program/cover"
	"github.com/roamcheck/roamcheck/internal/program/overlay"
)

// A Source says where the running binary came from.
type Source struct {
	// Folder is in its module, and is that of its package if that is known.
	Folder string
	Test   bool
}

// A Binary is the result. It is held open, so another build of the same package cannot replace it.
type Binary struct{ file *os.File }

// Name is the binary's place in the cache.
func (b *Binary) Name() string { return b.file.Name() }

// Path runs it.
func (b *Binary) Path() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), b.file.Fd()) }

// Build builds the binary, or finds that the one in Go's cache is up to date. The request may be nil.
func Build(ctx context.Context, source Source, request *cover.Request) (*Binary, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return nil, errors.New("programs must be built in a module")
	}
	t, err := findToolchain(ctx, source.Folder)
	if err != nil {
		return nil, err
	}
	overlayFile, fresh, err := t.writeOverlay()
	if err != nil {
		return nil, err
	}
	args, env := flags(info)
	args = append(args, t.coverFlags(info, request)...)
	args = append(args, "-overlay", overlayFile)
	target := strings.TrimSuffix(info.Path, ".test")
	if target == "" || target == "command-line-arguments" {
		target = "."
	}
	output := filepath.Join(t.cache(), "seeded-"+filepath.Base(target)+"-"+sum(source, target, args, env))
	command := []string{"build"}
	if source.Test {
		command = []string{"test", "-c", "-vet=off"}
	}
	command = append(append(command, args...), "-o", output, target)

	patience := 3 * time.Second
	if fresh {
		patience = 0
	}
	defer time.AfterFunc(patience, func() {
		fmt.Fprintf(os.Stderr, "roamcheck: building %s on the seeded runtime of %s; this takes a minute or so the first time\n", target, t.GOVERSION)
	}).Stop()
	unlock, err := lockedfile.MutexAt(output + ".lock").Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	env = append(env, "GOROOT="+t.GOROOT, "GOTOOLCHAIN=local")
	if _, err := run(ctx, source.Folder, env, filepath.Join(t.GOROOT, "bin", "go"), command...); err != nil {
		return nil, fmt.Errorf("programs need their source, and building it again in %s failed: %w", source.Folder, err)
	}
	t.trim(output)
	file, err := os.Open(output)
	return &Binary{file}, err
}

// flags returns the flags and variables that make a binary like the running one.
// They override what GOFLAGS may say of paths, which would change runs.
func flags(info *debug.BuildInfo) (args, env []string) {
	// Without intrinsics, calls of package sync/atomic stay calls, and so can be scheduling points.
	compiler := "-d=ssa/intrinsics/off"
	for _, s := range info.Settings {
		switch s.Key {
		case "-tags", "-ldflags", "-race":
			args = append(args, s.Key+"="+s.Value)
		case "-gcflags":
			if strings.Contains(s.Value, "-N") { // a debugger has built it
				compiler += " -N -l"
			}
		case "CGO_ENABLED", "GOEXPERIMENT", "GOAMD64", "GOARM64":
			env = append(env, s.Key+"="+s.Value)
		}
	}
	// The kernel and the director touch the memory of every goroutine, so the race detector must not watch them.
	unwatched := path.Dir(reflect.TypeFor[Source]().PkgPath()) + "/...=-race=false"
	args = append(args, "-gcflags=all="+compiler, "-gcflags=std=", "-gcflags="+unwatched)
	return append(args, "-trimpath=false", "-buildvcs=false", "-json=false"), env
}

func sum(values ...any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%v", values)))
}

func run(ctx context.Context, folder string, env []string, name string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = folder
	cmd.Env = append(cmd.Environ(), env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // go then stops its compilers too
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w\n%s", err, bytes.TrimSpace(append(out, failed.Stderr...)))
	}
	return out, err
}

// A toolchain is what go env says.
type toolchain struct{ GOROOT, GOVERSION, GOCACHE, GOMODCACHE, GOFLAGS string }

func (t *toolchain) cache() string { return filepath.Join(t.GOCACHE, "roamcheck") }

func (t *toolchain) installed() overlay.Go {
	return overlay.Go{Root: t.GOROOT, Version: t.GOVERSION, OS: runtime.GOOS, Arch: runtime.GOARCH}
}

func findToolchain(ctx context.Context, folder string) (*toolchain, error) {
	out, err := run(ctx, folder, nil, "go", "env", "-json", "GOROOT", "GOVERSION", "GOCACHE", "GOMODCACHE", "GOFLAGS")
	if err != nil {
		return nil, fmt.Errorf("programs need the go command: %w", err)
	}
	t := &toolchain{}
	if err := json.Unmarshal(out, t); err != nil {
		return nil, err
	}
	if err := t.installed().Supported(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(t.cache(), 0o777); err != nil {
		return nil, err
	}
	// Go refuses an overlay of a toolchain that it has downloaded into the module cache, but takes one of a link to it.
	if strings.HasPrefix(t.GOROOT, filepath.Clean(t.GOMODCACHE)+string(filepath.Separator)) {
		link := filepath.Join(t.cache(), "goroot-"+sum(t.GOROOT))
		if err := os.Symlink(t.GOROOT, link); err != nil && !errors.Is(err, os.ErrExist) {
			return nil, err
		}
		t.GOROOT = link
	}
	return t, nil
}

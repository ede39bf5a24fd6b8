// Package rebuild builds the running test or command again, on the seeded runtime.
package rebuild

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/roamcheck/roamcheck/internal/program/cover"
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
	target := packageOf(info)
	output := filepath.Join(t.cache(), "seeded-"+filepath.Base(target)+"-"+sum(source, target, args, env))
	command := []string{"build"}
	if source.Test {
		command = []string{"test", "-c", "-vet=off"}
	}
	command = slices.Concat(command, args, []string{"-o", output, target})

	defer announce(target, t.GOVERSION, fresh)()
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

func sum(values ...any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%v", values)))
}

// announce says on standard error that a build is under way, if it lasts, or at once if it is the first.
// It returns the function to call when the build has ended.
func announce(target, version string, first bool) (ended func() bool) {
	delay := 3 * time.Second
	if first {
		delay = 0
	}
	return time.AfterFunc(delay, func() {
		fmt.Fprintf(os.Stderr, "roamcheck: building %s on the seeded runtime of %s; this takes a minute or so the first time\n", target, version)
	}).Stop
}

// packageOf returns what to tell the go command, in the package's folder, to build a binary again.
func packageOf(info *debug.BuildInfo) string {
	target := strings.TrimSuffix(info.Path, ".test")
	if target == "" || target == "command-line-arguments" {
		return "."
	}
	return target
}

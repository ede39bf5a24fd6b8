package rebuild

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/roamcheck/roamcheck/internal/program/overlay"
)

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

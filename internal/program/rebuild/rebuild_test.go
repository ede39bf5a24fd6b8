package rebuild

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

func builtWith(pairs ...string) *debug.BuildInfo {
	info := &debug.BuildInfo{}
	for pair := range slices.Chunk(pairs, 2) {
		info.Settings = append(info.Settings, debug.BuildSetting{Key: pair[0], Value: pair[1]})
	}
	return info
}

func TestBuildIsLikeTheRunningOne(t *testing.T) {
	args, env := flags(builtWith("-tags", "a,b", "-race", "true", "-ldflags", "-X main.v=1", "CGO_ENABLED", "1", "GOOS", "linux"))
	for _, want := range []string{"-tags=netgo,osusergo,a,b", "-race=true", "-ldflags=-w -X main.v=1"} {
		if !slices.Contains(args, want) {
			t.Errorf("%q lacks %s", args, want)
		}
	}
	if !slices.Equal(env, []string{"CGO_ENABLED=1"}) {
		t.Errorf("the environment is %q", env)
	}
}

func TestDebuggerGetsWhatItReads(t *testing.T) {
	args, _ := flags(builtWith("-gcflags", "all=-N -l"))
	if text := strings.Join(args, " "); !strings.Contains(text, "-N -l") || strings.Contains(text, "dwarf") || strings.Contains(text, "-w") {
		t.Error(text)
	}
}

func TestPackageIsNamedAsGoNamesIt(t *testing.T) {
	for path, want := range map[string]string{"example.com/a.test": "example.com/a", "example.com/cmd": "example.com/cmd", "command-line-arguments.test": ".", "": "."} {
		if got := packageOf(&debug.BuildInfo{Path: path}); got != want {
			t.Errorf("%q gives %q, want %q", path, got, want)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestUsersOverlayIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "overlay.json")
	tool := &toolchain{GOFLAGS: "-mod=mod --overlay=" + path}
	if _, err := tool.usersOverlay(); err == nil {
		t.Error("a missing overlay is ignored")
	}
	write(t, path, `{"Replace": {"a.go": "b.go"}}`)
	if merged, err := tool.usersOverlay(); err != nil || merged.Replace["a.go"] != "b.go" {
		t.Error(merged, err)
	}
}

func TestOnlyUnusedBinariesAreTrimmed(t *testing.T) {
	tool := &toolchain{GOCACHE: t.TempDir()}
	for name, text := range map[string]string{"seeded-used": "x", "seeded-unused": "x", "seeded-unused.lock": "", "other": "x"} {
		path := filepath.Join(tool.cache(), name)
		write(t, path, text)
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-2*unusedFor)); err != nil {
			t.Fatal(err)
		}
	}
	tool.trim(filepath.Join(tool.cache(), "seeded-used"))
	left, _ := filepath.Glob(filepath.Join(tool.cache(), "*"))
	if len(left) != 3 || slices.Contains(left, filepath.Join(tool.cache(), "seeded-unused")) {
		t.Errorf("it leaves %q", left)
	}
}

package cover

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/coverage"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// A Request is the coverage that the running binary was built with.
type Request struct {
	Mode     string
	Packages []string
	// hash names the binary's own files of coverage.
	hash string
}

const (
	metaPrefix     = "covmeta."
	countersPrefix = "covcounters."
	folderFlag     = "test.gocoverdir"
	// probeVariable is set for a test that is started only to list its blocks, so that it does not start another.
	probeVariable = "ROAMCHECK_COVER_PROBE"
)

// Requested returns nil unless the running binary was built with -cover. Go does not
// record the flag -coverpkg, so the packages are read from a profile of the binary.
// A test gets that by starting itself, in a folder, and with the arguments that testArgs makes of some flags.
func Requested(ctx context.Context, folder string, testArgs func(flags ...string) []string) (*Request, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok || !slices.Contains(info.Settings, debug.BuildSetting{Key: "-cover", Value: "true"}) || os.Getenv(probeVariable) != "" {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "roamcheck-cover-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	profile := filepath.Join(dir, ProfileName)
	var cmd *exec.Cmd
	switch {
	case flag.Lookup(folderFlag) != nil:
		cmd = exec.CommandContext(ctx, "/proc/self/exe", testArgs("-test.run=^$", "-"+folderFlag+"="+dir, "-test.coverprofile="+profile)...)
	case coverage.WriteMetaDir(dir) == nil:
		cmd = exec.CommandContext(ctx, "go", "tool", "covdata", "textfmt", "-i="+dir, "-o="+profile)
	default: // Go writes no coverage for a command whose main package is not counted
		return nil, nil
	}
	cmd.Dir = folder
	cmd.Env = append(cmd.Environ(), probeVariable+"=1")
	output, ended := cmd.CombinedOutput()
	text, err := os.ReadFile(profile)
	if err != nil {
		return nil, fmt.Errorf("finding the packages that -cover counts: %w (%v)\n%s", err, ended, output) //nolint:errorlint // it may be nil
	}
	mode, blocks, err := Parse(text)
	return &Request{Mode: mode, Packages: slices.Sorted(maps.Keys(blocks)), hash: hashIn(dir)}, err
}

// only returns the one file in a folder whose name has a prefix, or "".
func only(dir, prefix string) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

func hashIn(dir string) string {
	return strings.TrimPrefix(filepath.Base(only(dir, metaPrefix)), metaPrefix)
}

// Deliver copies the files of coverage that a child has written in dir to where the running binary writes its own.
func (r *Request) Deliver(dir string) error {
	target, err := destination()
	if target == "" {
		return err
	}
	// A test reads only the files whose names contain its own hash.
	hash := r.hash + hashIn(dir)
	for prefix, name := range map[string]string{
		metaPrefix:     metaPrefix + hash,
		countersPrefix: fmt.Sprintf("%s%s.%d.%d", countersPrefix, hash, os.Getpid(), time.Now().UnixNano()),
	} {
		data, err := os.ReadFile(only(dir, prefix))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(target, name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// destination returns the folder in which the running binary will write its files of coverage, or "" if there is none.
func destination() (string, error) {
	setting := flag.Lookup(folderFlag)
	if setting == nil {
		return os.Getenv("GOCOVERDIR"), nil
	}
	if dir := setting.Value.String(); dir != "" {
		return dir, nil
	}
	// The test was not started by go test, and would make up a folder only as it ends.
	dir, err := os.MkdirTemp("", "gocoverdir")
	if err != nil {
		return "", err
	}
	return dir, setting.Value.Set(dir)
}

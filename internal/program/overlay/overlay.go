// Package overlay turns an installed Go into the seeded one that programs run on.
//
// It edits copies of a few of Go's own files, each at a pattern that must match,
// and adds the files under _std. The go command takes the result as -overlay.
package overlay

import (
	"embed"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed all:_std
var added embed.FS

var (
	releases      = []string{"go1.26", "go1.27"}
	architectures = []string{"amd64", "arm64"}
)

// A Go is a toolchain.
type Go struct{ Root, Version, OS, Arch string }

// Supported returns an error if programs cannot run on this Go.
func (g Go) Supported() error {
	if g.OS != "linux" || !slices.Contains(architectures, g.Arch) {
		return fmt.Errorf("programs run on Linux, on %s, and this is %s/%s", strings.Join(architectures, " and "), g.OS, g.Arch)
	}
	if !slices.Contains(releases, g.release()) {
		return fmt.Errorf("programs run on %s, and this roamcheck does not know %s: upgrade roamcheck, or set GOTOOLCHAIN=%s.0",
			strings.Join(releases, " and "), g.Version, releases[len(releases)-1])
	}
	return nil
}

func (g Go) release() string {
	name, _, _ := strings.Cut(g.Version, " ") // experiments follow the name
	return version.Lang(name)
}

// Files returns the text of each file that is changed or added, by its path under GOROOT/src.
func (g Go) Files() (map[string][]byte, error) {
	if err := g.Supported(); err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, e := range slices.Concat(scheduling, points, methodPoints(), wrapAtomics(g.Arch), coverage, clocks, chance, mapOrder(), collector, kernel, ownState(g.Arch)) {
		if e.only != "" && e.only != g.release() {
			continue
		}
		if err := g.apply(e, files); err != nil {
			return nil, fmt.Errorf("this roamcheck does not know the source of %s in %s: %w", g.Version, g.Root, err)
		}
	}
	err := fs.WalkDir(added, "_std", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, "_std/")], err = added.ReadFile(path)
		}
		return err
	})
	return files, err
}

func (g Go) apply(e edit, files map[string][]byte) (err error) {
	text, read := files[e.file]
	if !read {
		text, err = os.ReadFile(filepath.Join(g.Root, "src", e.file))
		if err != nil {
			return err
		}
	}
	pattern := regexp.MustCompile(e.pattern)
	if !pattern.Match(text) {
		return fmt.Errorf("nothing in %s matches %s", e.file, e.pattern)
	}
	files[e.file] = pattern.ReplaceAll(text, []byte(e.replacement))
	return nil
}

//go:build deep

package overlay

import (
	"encoding/json"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Programs are run on one kind of processor only. For the others, this shows that the edits compile and link.
func TestDeepOverlayBuildsForOtherProcessors(t *testing.T) {
	const main = `package main
import (_ "expvar"; _ "hash/maphash"; _ "log/slog"; "net/rpc"; _ "os/signal")
func main() { rpc.DialHTTP("tcp", "") }`
	for _, arch := range architectures {
		if arch == runtime.GOARCH && runtime.GOOS == "linux" {
			continue
		}
		g := Go{Root: build.Default.GOROOT, Version: runtime.Version(), OS: "linux", Arch: arch}
		files, err := g.Files()
		if err != nil {
			t.Fatal(err)
		}
		folder := t.TempDir()
		write := func(name string, text []byte) string {
			path := filepath.Join(folder, strings.ReplaceAll(name, "/", "_"))
			if err := os.WriteFile(path, text, 0o666); err != nil {
				t.Fatal(err)
			}
			return path
		}
		replaced := map[string]string{}
		for name, text := range files {
			replaced[filepath.Join(g.Root, "src", name)] = write(name, text)
		}
		index, _ := json.Marshal(map[string]any{"Replace": replaced})
		cmd := exec.Command("go", "build", "-overlay", write("overlay.json", index), "-gcflags=all=-dwarf=false", "-o", os.DevNull, write("main.go", []byte(main)))
		cmd.Env = append(cmd.Environ(), "GOOS=linux", "GOARCH="+arch)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", arch, err, out)
		}
	}
}

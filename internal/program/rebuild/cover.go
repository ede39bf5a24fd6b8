package rebuild

import (
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/internal/program/cover"
)

// coverFlags picks the packages whose statements the runs count: those that
// the running binary counts itself, or else those of the user's own modules.
//
// Go's cover tool reads a package's files without any overlay. So the standard
// library is never counted, and a user's overlay turns off the default.
func (t *toolchain) coverFlags(info *debug.BuildInfo, request *cover.Request) []string {
	mode, packages := "count", []string{"work"}
	switch {
	case request != nil:
		mode = request.Mode
		packages = slices.DeleteFunc(slices.Clone(request.Packages), t.isStandard)
	case strings.Contains(t.GOFLAGS, "-overlay="):
		packages = nil
	case strings.HasPrefix(reflect.TypeFor[Source]().PkgPath(), info.Main.Path+"/internal/"): // roamcheck is not the user's code
		packages = []string{"."}
	}
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		mode = "atomic" // Go allows no other
	}
	if len(packages) == 0 {
		return []string{"-cover=false"}
	}
	return []string{"-covermode=" + mode, "-coverpkg=" + strings.Join(packages, ",")}
}

func (t *toolchain) isStandard(pkg string) bool {
	files, _ := filepath.Glob(filepath.Join(t.GOROOT, "src", pkg, "*.go"))
	return len(files) > 0
}

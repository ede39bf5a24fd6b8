package rebuild

import (
	"path"
	"reflect"
	"runtime/debug"
	"strings"
)

// flags returns the flags and variables that make a binary like the running one.
// They override what GOFLAGS may say of paths, which would change runs.
func flags(info *debug.BuildInfo) (args, env []string) {
	// Unless the program has C code of its own, these tags leave out the C library, and each run starts sooner.
	tags := "netgo,osusergo"
	var linker string
	var debugged bool
	for _, s := range info.Settings {
		switch s.Key {
		case "-tags":
			tags += "," + s.Value
		case "-race":
			args = append(args, "-race="+s.Value)
		case "-ldflags":
			linker = s.Value
		case "-gcflags":
			debugged = strings.Contains(s.Value, "-N")
		case "CGO_ENABLED", "GOEXPERIMENT", "GOAMD64", "GOARM64":
			env = append(env, s.Key+"="+s.Value)
		}
	}
	// Only a debugger reads DWARF, and the build is much quicker without it.
	forOthers, forUsers := "-dwarf=false", "-dwarf=false"
	if debugged {
		forOthers = ""
		forUsers = "-N -l"
	} else {
		linker = "-w " + linker
	}
	// The kernel and the director touch the memory of every goroutine, so the race detector must not watch them.
	unwatched := path.Dir(reflect.TypeFor[Source]().PkgPath()) + "/..."
	return append(args,
		// Without intrinsics, calls of package sync/atomic stay calls, and so can be scheduling points.
		"-gcflags=all=-d=ssa/intrinsics/off "+forUsers, "-gcflags=std="+forOthers, "-gcflags="+unwatched+"=-race=false "+forOthers,
		"-ldflags="+linker, "-tags="+tags, "-trimpath=false", "-buildvcs=false", "-json=false",
	), env
}

package reentry

import (
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/internal/program/rebuild"
)

// firstFolder is where the process started, before any test could leave it. If it is unknown, it is "", the current one.
var firstFolder, _ = os.Getwd()

func isTest() bool { return flag.Lookup("test.run") != nil }

// source guesses where this binary's package is: where go test started it, or else where its outermost caller was compiled.
func source() rebuild.Source {
	s := rebuild.Source{Folder: firstFolder, Test: isTest()}
	entries, _ := os.ReadDir(firstFolder)
	if s.Test && slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), "_test.go") }) {
		return s
	}
	for _, frame := range callers() {
		_, err := os.Stat(frame.File)
		if err == nil && filepath.IsAbs(frame.File) && (strings.HasPrefix(frame.Function, "main.") || strings.HasSuffix(frame.File, "_test.go")) {
			s.Folder = filepath.Dir(frame.File)
		}
	}
	return s
}

func callers() (all []runtime.Frame) {
	stack := make([]uintptr, 128)
	frames := runtime.CallersFrames(stack[:runtime.Callers(2, stack)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		all = append(all, frame)
	}
	return all
}

var (
	testFunction = plain.Pattern(`\.((?:Test|Example)\w*)(?:[.-]|$)`)
	testRunner   = plain.Pattern(`\ntesting\.tRunner\((0x[0-9a-f]+),`)
)

// caller names the test function that the calling goroutine is in, if it can
// tell, and the lines of the user's own files through which it came.
func caller() (test, place string) {
	for _, frame := range callers() {
		inTest := strings.HasSuffix(frame.File, "_test.go")
		// The main function that go test writes has other lines in the child, which counts coverage.
		if inTest || strings.HasPrefix(frame.Function, "main.") && !isTest() {
			place += fmt.Sprintf("%s:%d,", path.Base(frame.File), frame.Line)
		}
		if match := testFunction().FindStringSubmatch(frame.Function); inTest && match != nil && match[1] != "TestMain" {
			test = match[1]
		}
	}
	return test, place
}

// runningTest returns the test or subtest whose own goroutine is the caller, or nil.
//
// Only its name tells the cases of a table apart, since they may run in any order.
// Package testing has no way to ask for it, but a traceback shows the argument of
// the function that runs the test, and that keeps the value alive and in its place.
func runningTest() *testing.T {
	match := testRunner().FindSubmatch(debug.Stack())
	if match == nil {
		return nil
	}
	number, _ := strconv.ParseUint(string(match[1]), 0, 64) // the pattern admits only addresses
	address := uintptr(number)
	return *(**testing.T)(unsafe.Pointer(&address))
}

// testArgs returns this process's arguments. For a test binary they are changed,
// so that it runs only the named test, if there is a name, and writes no file.
func testArgs(test string, exact bool, more ...string) []string {
	if !isTest() {
		return os.Args[1:]
	}
	// A caller that is known only by its test function may be in a subtest that the user has picked.
	if !exact && strings.HasPrefix(test, "Test") && strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		test = ""
	}
	return withFlags(os.Args[1:], flag.NArg(), append(testFlags(test, exact), more...))
}

// testFlags override those of the parent. If the name is exact, the test runs only once.
func testFlags(test string, exact bool) []string {
	overrides := []string{"-test.v=true", "-test.timeout=0", "-test.paniconexit0=false", "-test.shuffle=off", "-test.artifacts=false"}
	for _, name := range []string{"testlogfile", "cpuprofile", "trace", "coverprofile", "gocoverdir", "bench", "fuzz"} {
		overrides = append(overrides, "-test."+name+"=")
	}
	if exact {
		overrides = append(overrides, "-test.count=1", "-test.cpu=")
	}
	if test != "" {
		var levels []string
		for level := range strings.SplitSeq(test, "/") {
			levels = append(levels, "^"+regexp.QuoteMeta(level)+"$")
		}
		overrides = append(overrides, "-test.run="+strings.Join(levels, "/"))
	}
	return overrides
}

// withFlags adds flags after those among the arguments, which end with some that are no flags.
func withFlags(args []string, operands int, flags []string) []string {
	end := len(args) - operands
	if end > 0 && args[end-1] == "--" {
		end--
	}
	return slices.Concat(args[:end], flags, args[end:])
}

// ArgsWith returns the arguments for a child of this test binary, with some further flags.
func ArgsWith(flags ...string) []string { return testArgs("", true, flags...) }

package plain

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression on its first use. Each run of a program is a
// process, and would otherwise start by compiling dozens that it never needs.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

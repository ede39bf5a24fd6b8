package runner

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/internal/program/wire"
)

// workOfDeath stands for the work of a run that could not report its own.
const workOfDeath = 20_000

// These match what Go's runtime prints as a process dies.
var (
	lastWords = plain.Pattern(`(?m)^(panic|fatal error): (.*(?:\n[^\n]+)*)`)
	header    = plain.Pattern(`(?m)^goroutine \d+ .*, node (-?\d+).*\]:\n((?:.+\n)*)`)
	frame     = plain.Pattern(`(?m)^(\S+)\(.*\)\n\t(\S.*?:\d+)`)
	address   = plain.Pattern(` ?\b(addr|pc|code)=0x[0-9a-f]+`)
)

// causeOfDeath returns nil unless the output shows a panic or a fatal error. The
// reason has no addresses, so it is the same each time.
func (c Case) causeOfDeath(output string) *wire.Failure {
	words := lastWords().FindStringSubmatchIndex(output)
	if words == nil {
		return nil
	}
	verb := map[string]string{"panic": "panics", "fatal error": "has a fatal error"}[output[words[2]:words[3]]]
	f := &wire.Failure{Property: semantics.WellBehaved, Slow: strings.HasPrefix(output[words[4]:], "stack overflow")}
	who, stack := "a goroutine of no node", ""
	if goroutine := header().FindStringSubmatch(output[words[0]:]); goroutine != nil {
		if automaton, _ := strconv.Atoi(goroutine[1]); automaton >= 0 {
			who = c.System.Name(automaton)
			f.Subjects = []string{who}
		}
		stack = framesIn(goroutine[2])
	}
	f.Reason = fmt.Sprintf("%s %s: %s%s", who, verb, address().ReplaceAllString(output[words[4]:words[5]], ""), stack)
	if registeredTwice().MatchString(output[words[4]:words[5]]) {
		f.Reason += "\nNodes share package-level variables, and a crash does not reset them. If this registers something in one, give each start of the node its own."
	}
	return f
}

// registeredTwice matches the panics of package flag, database/sql, Prometheus and their like.
var registeredTwice = plain.Pattern(`redefined|already (registered|defined)|duplicate .*regist|called twice`)

// framesIn lists the innermost calls of a printed stack, without those of the runtime and of the director.
func framesIn(stack string) string {
	const most = 12
	var lines []string
	for _, match := range frame().FindAllStringSubmatch(stack, -1) {
		function := path.Base(match[1])
		ours := strings.HasPrefix(function, "director.") || strings.HasPrefix(function, "program.Node.")
		if len(lines) < most && !ours && function != "panic" && !strings.HasPrefix(function, "runtime.") {
			lines = append(lines, fmt.Sprintf("\n    in %s (%s)", function, path.Base(match[2])))
		}
	}
	return strings.Join(lines, "")
}

// These match a report of the race detector. The director is the goroutine of the test, or the main one.
// The kernel runs on the goroutines that call it, and before the run the detector cannot tell that they take turns.
var (
	raceReport   = plain.Pattern(`(?s)WARNING: DATA RACE\n(.*?)\n==================`)
	raceAccess   = plain.Pattern(`(?m)^(?:Previous )?([\w ]+) at 0x\w+ by .*:\n((?:.+\n)*)`)
	raceFrame    = plain.Pattern(`(?m)^  (\S+\(\))\n +`)
	withDirector = plain.Pattern(`by main goroutine|created at:\n  testing\.|/internal/program/kernel\.`)
)

// dataRace returns the first race in the output that is between two of the program's goroutines, or nil.
func dataRace(output string) *wire.Failure {
	for _, report := range raceReport().FindAllStringSubmatch(output, -1) {
		if withDirector().MatchString(report[1]) {
			continue
		}
		reason := "a data race: nothing orders these two accesses"
		for _, access := range raceAccess().FindAllStringSubmatch(report[1], 2) {
			reason += "\n  a " + strings.ToLower(access[1]) + framesIn(raceFrame().ReplaceAllString(access[2], "$1\n\t"))
		}
		return &wire.Failure{Property: semantics.WellBehaved, Reason: reason}
	}
	return nil
}

func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(len(lines)-30, 0):], "\n")
}

package traces

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/spec/step"
)

// shivizPattern is how ShiViz is to read the log. An event comes last on its
// line, so that nothing in its text can pass for a host or a clock.
const shivizPattern = `(?<host>\S+) (?<clock>\{\S*\}) (?<event>.*)`

// WriteShiViz writes a log with vector clocks, to upload to ShiViz. Each note is an event.
func (t *Trace) WriteShiViz(w io.Writer) error {
	hosts := t.identifiers()
	clocks := map[string]map[string]int{}
	stamps := map[int]map[string]int{} // of the messages in flight
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s\n\n", shivizPattern)
	for number := range len(t.Steps) + 1 {
		var clock map[string]int // of the step's last event
		for _, n := range t.notes(number) {
			if n.Kind == step.Relayed { // it is no event, and comes of the one before it
				stamps[n.Message] = maps.Clone(clock)
				continue
			}
			host := hosts[n.Node]
			if number > 0 && (n.Kind == step.Lost || n.Kind == step.Returned) { // the host knows nothing of it
				host = hosts[t.Steps[number-1].Event.Node]
			}
			if clocks[host] == nil {
				clocks[host] = map[string]int{}
			}
			clock = clocks[host]
			if n.Kind == step.Received {
				for other, count := range stamps[n.Message] {
					clock[other] = max(clock[other], count)
				}
			}
			clock[host]++
			if departs(n) && stamps[n.Message] == nil {
				stamps[n.Message] = maps.Clone(clock)
			} else if arrives(n) && !n.Stays {
				delete(stamps, n.Message)
			}
			stamp, err := json.Marshal(clock)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "%s %s %d. %s\n", host, stamp, number, plain.Line(n.String()))
		}
	}
	return out.Flush()
}

var notInIdentifier = regexp.MustCompile(`[^\pL\pN_.-]`)

// identifiers gives each node a distinct name that has no space or punctuation in it.
func (t *Trace) identifiers() map[string]string {
	ids := map[string]string{}
	taken := map[string]bool{}
	for i, n := range t.Nodes {
		id := notInIdentifier.ReplaceAllString(n.Name, "_")
		for taken[id] {
			id = fmt.Sprintf("%s_%d", id, i)
		}
		ids[n.Name] = id
		taken[id] = true
	}
	return ids
}

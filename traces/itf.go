package traces

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// WriteITF writes the Informal Trace Format of Apalache and Quint. Its variables
// are action, nodes (from name to field to value) and network (from sender and
// addressee to what is in flight).
func (t *Trace) WriteITF(w io.Writer) error {
	// A lasso's last state is the one where its cycle starts, and ITF lists that once.
	last, loop := len(t.Steps), ""
	if t.Loop != nil {
		loop = fmt.Sprintf(`"loop":%d,`, *t.Loop)
		last = max(last-1, *t.Loop)
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `{"#meta":{"format":"ITF","source":%s,"description":%s},"vars":["action","nodes","network"],%s"states":[`,
		quoted(t.Model), quoted(t.Headline()+": "+t.Summary), loop)
	state, parts := State{}, map[string]itfPart{}
	for step := range last + 1 {
		changes := t.effects(step).Changes
		state.apply(changes)
		for _, c := range changes {
			delete(parts, c.Node)
		}
		action, comma := "start", ""
		if step > 0 {
			action, comma = t.Steps[step-1].Event.String(), ","
		}
		var nodes, links []string
		for _, n := range t.Nodes {
			if _, known := parts[n.Name]; !known {
				parts[n.Name] = newITFPart(n.Name, state[n.Name])
			}
			nodes, links = append(nodes, parts[n.Name].node), append(links, parts[n.Name].links...)
		}
		fmt.Fprintf(out, "%s\n"+`{"#meta":{"index":%d},"action":%s,"nodes":%s,"network":%s}`, comma, step, quoted(action), itfMap(nodes), itfMap(links))
	}
	fmt.Fprintln(out, "\n]}")
	return out.Flush()
}

// An itfPart holds one node's entries in the two maps, as JSON. A long trace has
// too many states to hold as values, and few nodes change from one to the next.
type itfPart struct {
	node  string
	links []string
}

func newITFPart(name string, fields map[string]string) (part itfPart) {
	var own []string
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if peer, isLink := sender(field); isLink {
			part.links = append(part.links, fmt.Sprintf(`[{"#tup":[%s,%s]},%s]`, quoted(peer), quoted(name), quoted(fields[field])))
		} else {
			own = append(own, fmt.Sprintf("[%s,%s]", quoted(field), itfValue(fields[field])))
		}
	}
	part.node = fmt.Sprintf("[%s,%s]", quoted(name), itfMap(own))
	return part
}

func itfMap(entries []string) string { return `{"#map":[` + strings.Join(entries, ",") + "]}" }

var integer = regexp.MustCompile(`^(0|-?[1-9]\d*)$`)

// itfValue gives booleans, integers and strings their types back. All else stays text.
func itfValue(text string) string {
	if text == "true" || text == "false" {
		return text
	}
	if integer.MatchString(text) {
		return `{"#bigint":"` + text + `"}`
	}
	if s, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return quoted(s)
	}
	return quoted(text)
}

func quoted(text string) string {
	data, _ := json.Marshal(text) // every string has a form in JSON
	return string(data)
}

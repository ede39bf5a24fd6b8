package traces

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/internal/plumbing/valuetree"
	"github.com/roamcheck/roamcheck/spec/step"
)

// mostOnLink is how many messages of one link a state of an ITF trace lists. Each
// state is written whole, so a link that only grows would otherwise take quadratic space.
const mostOnLink = 32

// WriteITF writes the Informal Trace Format of Apalache and Quint. Its variables
// are action, nodes (from name to field to value) and network (from sender and
// addressee to what is in flight).
func (t *Trace) WriteITF(w io.Writer) error {
	loop := ""
	if t.Loop != nil {
		// The last state differs from the one before the cycle by its action, so the loop starts one later.
		loop = fmt.Sprintf(`"loop":%d,`, min(*t.Loop+1, len(t.Steps)))
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `{"#meta":{"format":"ITF","source":%s,"description":%s},"vars":["action","nodes","network"],%s"states":[`,
		quoted(t.Model), quoted(t.Headline()+": "+t.Summary), loop)
	all, _ := t.messages()
	network := newITFNetwork(all)
	state := trees{}
	nodes := map[string]string{} // as JSON, until they change
	for number := range len(t.Steps) + 1 {
		for _, c := range t.effects(number).Changes {
			state.apply(c)
			delete(nodes, c.Node)
		}
		action := "start"
		comma := ""
		if number > 0 {
			action = t.Steps[number-1].Event.String()
			comma = ","
		}
		entries := make([]string, len(t.Nodes))
		for i, n := range t.Nodes {
			if nodes[n.Name] == "" {
				nodes[n.Name] = itfPair(quoted(n.Name), itfNode(state[n.Name]))
			}
			entries[i] = nodes[n.Name]
		}
		fmt.Fprintf(out, "%s\n"+`{"#meta":{"index":%d},"action":%s,"nodes":%s,"network":%s}`, comma, number, quoted(action), itfMap(entries), network.after(number))
	}
	fmt.Fprintln(out, "\n]}")
	return out.Flush()
}

func itfNode(state *step.Value) string {
	var fields []string
	taken := map[string]bool{}
	if state != nil {
		for name, v := range valuetree.Parts(state) {
			if !taken[name] {
				fields = append(fields, itfPair(quoted(name), itfValue(v)))
			}
			taken[name] = true
		}
	}
	return itfMap(fields)
}

// itfValue writes structs as records and lists as lists. The keys of a map, and
// values that have a label or no known structure, are text.
func itfValue(v *step.Value) string {
	var items []string
	switch {
	case v.Kind == step.BoolValue:
		return v.Text
	case v.Kind == step.IntValue && isDecimal(v.Text):
		return `{"#bigint":"` + v.Text + `"}`
	case v.Kind == step.StringValue:
		return quoted(v.Text)
	case !v.Composite() || v.Text != "" || v.Kind == step.StructValue && len(v.Items) == 0:
		return quoted(v.String())
	}
	for _, item := range v.Items {
		switch value := itfValue(item.Value); v.Kind {
		case step.ListValue:
			items = append(items, value)
		case step.MapValue:
			items = append(items, itfPair(quoted(item.Key), value))
		default:
			items = append(items, quoted(item.Key)+":"+value)
		}
	}
	switch v.Kind {
	case step.ListValue:
		return "[" + strings.Join(items, ",") + "]"
	case step.MapValue:
		return itfMap(items)
	}
	return "{" + strings.Join(items, ",") + "}"
}

func isDecimal(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

// An itfNetwork follows what is in flight from one state to the next.
type itfNetwork struct {
	unsent []*message
	ending map[int][]*message // by step
	links  map[[2]string]*itfLink
	used   []*itfLink // those that hold something
}

type itfLink struct {
	key string
	// oldest holds the first messages in flight, and queue all that were sent after them.
	oldest, queue []*message
	count         int
	entry         string // as JSON, until the link changes
}

func newITFNetwork(all []*message) *itfNetwork {
	return &itfNetwork{unsent: all, ending: map[int][]*message{}, links: map[[2]string]*itfLink{}}
}

// after returns the network after a step. It must be asked of each step in turn.
func (net *itfNetwork) after(number int) string {
	for len(net.unsent) > 0 && net.unsent[0].sent.step == number {
		m := net.unsent[0]
		net.unsent = net.unsent[1:]
		net.ending[m.ended] = append(net.ending[m.ended], m)
		link := net.link(m)
		if link.count == 0 {
			net.used = append(net.used, link)
		}
		link.queue = append(link.queue, m)
		link.count++
	}
	for _, m := range net.ending[number] {
		net.link(m).count--
	}
	net.used = slices.DeleteFunc(net.used, func(link *itfLink) bool { return link.count == 0 })
	entries := make([]string, len(net.used))
	for i, link := range net.used {
		if link.entry == "" {
			link.entry = itfPair(link.key, quoted(link.text(number)))
		}
		entries[i] = link.entry
	}
	return itfMap(entries)
}

// link returns the link of a message, which is about to change.
func (net *itfNetwork) link(m *message) *itfLink {
	ends := [2]string{m.Node, m.Peer}
	if net.links[ends] == nil {
		net.links[ends] = &itfLink{key: `{"#tup":` + itfPair(quoted(m.Node), quoted(m.Peer)) + "}"}
	}
	net.links[ends].entry = ""
	return net.links[ends]
}

func (link *itfLink) text(number int) string {
	link.oldest = slices.DeleteFunc(link.oldest, func(m *message) bool { return !m.flies(number) })
	for len(link.oldest) < mostOnLink && len(link.queue) > 0 {
		if link.queue[0].flies(number) {
			link.oldest = append(link.oldest, link.queue[0])
		}
		link.queue = link.queue[1:]
	}
	var texts []string
	for _, m := range link.oldest {
		texts = append(texts, m.words())
	}
	if link.count > len(texts) {
		texts = append(texts, fmt.Sprintf("and %d more", link.count-len(texts)))
	}
	return strings.Join(texts, ", ")
}

func itfPair(a, b string) string     { return "[" + a + "," + b + "]" }
func itfMap(entries []string) string { return `{"#map":[` + strings.Join(entries, ",") + "]}" }

func quoted(text string) string {
	data, _ := json.Marshal(text) // every string has a form in JSON
	return string(data)
}

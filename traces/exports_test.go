package traces_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/internal/testkit/browser"
	"github.com/roamcheck/roamcheck/spec"
)

type itf struct {
	Vars   []string
	States []map[string]any
	Loop   *int
}

// readITF holds a text to the grammar of "ADR-015: Informal Trace Format in JSON".
func readITF(t *testing.T, text string) (trace itf) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &trace); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	if trace.Loop != nil && (*trace.Loop < 0 || *trace.Loop >= len(trace.States)) {
		t.Errorf("the loop starts at %d of %d states", *trace.Loop, len(trace.States))
	}
	for i, state := range trace.States {
		for _, name := range trace.Vars {
			if len(state) != len(trace.Vars)+1 || !isExpression(state[name]) {
				t.Errorf("state %d has %v for %s", i, state[name], name)
			}
		}
	}
	return trace
}

var bigint = regexp.MustCompile(`^-?[0-9]+$`)

func isExpression(v any) bool {
	switch v := v.(type) {
	case string, bool:
		return true
	case []any:
		return !slices.ContainsFunc(v, func(e any) bool { return !isExpression(e) })
	case map[string]any:
		digits, _ := v["#bigint"].(string)
		pairs, isMap := v["#map"].([]any)
		keys := map[string]bool{}
		for _, p := range pairs {
			if pair, _ := p.([]any); len(pair) == 2 {
				keys[fmt.Sprintf("%#v", pair[0])] = true
			}
		}
		isRecord := len(v) > 0
		for key, field := range v {
			isRecord = isRecord && !strings.HasPrefix(key, "#") && isExpression(field)
		}
		return isRecord || len(v) == 1 && (bigint.MatchString(digits) || isExpression(v["#tup"]) || isMap && len(keys) == len(pairs) && isExpression(pairs))
	}
	return false // null, or a bare number
}

func TestITF(t *testing.T) {
	all := samples(t)
	maps.Copy(all, stored())
	for name, trace := range all {
		got := readITF(t, rendered(trace.WriteITF))
		if len(got.States) != len(trace.Steps)+1 || (got.Loop == nil) != (trace.Loop == nil) {
			t.Fatalf("%s has %d states and the loop %v", name, len(got.States), got.Loop)
		}
		if trace.Loop == nil || *trace.Loop == len(trace.Steps) {
			continue
		}
		for i, state := range got.States[*got.Loop:] { // going round the loop takes the steps of the cycle
			if want := trace.Steps[*trace.Loop+i].Event.String(); state["action"] != want {
				t.Errorf("%s: action %d of the loop is %q, want %q", name, i, state["action"], want)
			}
		}
	}
	text := rendered(crashAfterSend().WriteITF)
	for _, want := range []string{
		`"action":"timer at n0: speak"`, `["count",{"#bigint":"1"}]`, `["n1",{"#map":[["(down)",true]]}]`,
		`"network":{"#map":[[{"#tup":["n0","n1"]},"rumour{n: 1}"]]}`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%s is not in %s", want, text)
		}
	}
	if got := fmt.Sprint(readITF(t, rendered(all["awkward"].WriteITF)).States[1]["nodes"]); !strings.Contains(got, "[last "+awkward+"]") {
		t.Errorf("the awkward text became %q", got)
	}
}

type shivizEvent struct {
	Host  string
	Clock map[string]int
	Text  string
}

// readShiViz reads a log by its own first line, and holds it to ShiViz's rules.
func readShiViz(t *testing.T, log string) (events []shivizEvent) {
	t.Helper()
	lines := strings.Split(strings.TrimSuffix(log, "\n"), "\n")
	pattern := regexp.MustCompile("^" + lines[0] + "$")
	last := map[string]map[string]int{}
	if lines[1] != "" {
		t.Errorf("the delimiter is %q", lines[1])
	}
	for _, line := range lines[2:] {
		groups := pattern.FindStringSubmatch(line)
		if groups == nil || strings.ContainsAny(line, "\r\u2028\u2029") { // JavaScript ends a line at these too
			t.Fatalf("%q does not match", line)
		}
		e := shivizEvent{Host: groups[pattern.SubexpIndex("host")], Text: groups[pattern.SubexpIndex("event")]}
		if err := json.Unmarshal([]byte(groups[pattern.SubexpIndex("clock")]), &e.Clock); err != nil {
			t.Fatal(err)
		}
		if e.Clock[e.Host] != last[e.Host][e.Host]+1 {
			t.Errorf("the host's own count does not rise by 1 in %q", line)
		}
		for host, count := range e.Clock {
			if host != e.Host && (count > last[host][host] || count < last[e.Host][host]) {
				t.Errorf("the count of %s is that of no event, or falls, in %q", host, line)
			}
		}
		last[e.Host] = e.Clock
		events = append(events, e)
	}
	return events
}

func TestShiViz(t *testing.T) {
	all := samples(t)
	maps.Copy(all, stored())
	for _, trace := range all {
		readShiViz(t, rendered(trace.WriteShiViz))
	}
	trace := recorded(ring(3), timer("n0"), timer("n0"), spec.Action{Kind: spec.Deliver, Node: "n1", Peer: "n0"},
		spec.Action{Kind: spec.NodeFail, Node: "n1"}, spec.Action{Kind: spec.Deliver, Node: "n2", Peer: "n1"})
	want := []shivizEvent{
		{"n1", map[string]int{"n0": 3, "n1": 2}, "3. n1 receives rumour{n: 1} from n0"},
		{"n1", map[string]int{"n0": 3, "n1": 3}, "4. n1 crashes"},
		{"n1", map[string]int{"n0": 3, "n1": 4}, "4. rumour{n: 2} from n0 never reaches n1"},
		{"n2", map[string]int{"n0": 3, "n1": 4, "n2": 2}, "5. n2 receives LinkDown{Peer: n1} from n1"},
	}
	if diff := cmp.Diff(want, readShiViz(t, rendered(trace.WriteShiViz))[9:]); diff != "" {
		t.Error(diff)
	}
}

func TestMermaid(t *testing.T) {
	want := `sequenceDiagram
    participant p0 as p0
    participant p1 as p1
    Note over p0,p1: rally violates ends in 3 steps
    Note over p0: 0. p0 sets the timer speak
    Note over p0: 1. p0 times out#58; speak
    loop for ever
    p0->>p1: 2. rumour#123;n#58; 0#125; (sent at 1)
    p1->>p0: 3. rumour#123;n#58; 0#125; (sent at 2)
    end
    p0--)p1: rumour#123;n#58; 0#125; (sent at 3, still in flight)
    Note over p0,p1: the goal of ends is never reached
`
	if diff := cmp.Diff(want, rendered(lasso(t).WriteMermaid)); diff != "" {
		t.Error(diff)
	}
}

func TestMermaidItselfDrawsIt(t *testing.T) {
	library, err := os.ReadFile("../bin/mermaid.min.js")
	if err != nil {
		browser.Missing(t, "Mermaid: run make bin/mermaid.min.js")
	}
	tab := browser.Start(t)
	blank := filepath.Join(t.TempDir(), "blank.html")
	if err := os.WriteFile(blank, []byte("<!doctype html><body>"), 0o644); err != nil {
		t.Fatal(err)
	}
	tab.Open(browser.Laptop, blank, "")
	browser.Eval[bool](tab, string(library)+";true")
	call := func(format, diagram string) bool {
		return browser.Eval[bool](tab, fmt.Sprintf(format, must(json.Marshal(diagram))))
	}
	const parses = `mermaid.parse(%s).then(() => true, () => false)`
	if call(parses, "sequenceDiagram\n a->>b: "+awkward) {
		t.Error("the parser takes awkward text as it is, so this test shows nothing")
	}
	all := samples(t)
	maps.Copy(all, stored())
	for name, trace := range all {
		if !call(parses, rendered(trace.WriteMermaid)) {
			t.Errorf("%s does not parse:\n%s", name, rendered(trace.WriteMermaid))
		}
	}
	call(`mermaid.render("drawing", %s).then(({svg}) => Boolean(document.body.innerHTML = svg))`, rendered(all["awkward"].WriteMermaid))
	if got, want := tab.Text(".messageText"), "1. "+plain.Line(awkward)+" (sent at 0)"; got != want || tab.Text("#planted") != "" {
		t.Errorf("the message reads %q, want %q", got, want)
	}
	if got := tab.Texts("text.actor"); !slices.Contains(got, plain.Line(awkward)) {
		t.Errorf("the participants are %q", got)
	}
}

//go:build browser

package traces_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/examples/lease"
	"github.com/roamcheck/roamcheck/impl/tracking"
	"github.com/roamcheck/roamcheck/internal/testkit/browser"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
)

func TestBrowserViewer(t *testing.T) {
	runViewerTests(t, map[string]func(viewer){
		"cellular": hostsAreInTheirCells, "graph": graphShowsDirectionsAndFailures, "token": tokenIsWhatTheModelSays,
		"returned": missedMessageGoesBack, "history": historyIsReadable, "time": timeAndPausesAreVisible, "tree": stateOpensBelowALabel,
		"filter": filterKeepsTheVerdict, "search": searchFindsStepsOffThePage, "follow": messageCanBeFollowed,
		"settings": settingsSurviveAReload, "cycle": longCycleIsLabelledAtItsStart, "crowd": crowdIsLegible, "phones": samplesFitPhones,
	})
}

func (v viewer) is(condition string) bool { return browser.Eval[bool](v.Tab, "Boolean("+condition+")") }

func (v viewer) holds(condition string) {
	v.Helper()
	if !v.is(condition) {
		v.Errorf("this does not hold: %s", condition)
	}
}

// shownState lists each field on the page, and each message in flight, as they are after the step.
const shownState = `[...document.querySelectorAll("#state .entry, #flight .entry")].map((e) => {
	const code = e.lastChild.cloneNode(true), card = e.closest(".fields");
	code.querySelectorAll("del").forEach((old) => old.remove());
	return (card ? card.dataset.node + " " + e.firstChild.textContent : "link") + "=" + code.textContent;
}).filter((text) => !text.endsWith("=gone") && !/cut from|\[\d+\]=|out=/.test(text))`

// stepThrough goes from the start to the end by keyboard, and compares each state shown with the trace's own.
func (v viewer) stepThrough(trace *traces.Trace, each func(traces.State)) {
	v.open(browser.Laptop, trace, "step=0&constants=on")
	for step := range len(trace.Steps) + 1 {
		v.shows("[aria-current=step] b", fmt.Sprint(step))
		state := trace.StateAt(step)
		want := []string{}
		for _, message := range inFlight(trace, step) {
			want = append(want, "link="+message)
		}
		for node, fields := range state {
			for field, text := range fields {
				if !strings.HasPrefix(field, "(from ") && field != "(cut from)" && field != "out" {
					want = append(want, node+" "+field+"="+text)
				}
			}
		}
		got := browser.Eval[[]string](v.Tab, shownState)
		for i := range got {
			got[i] = strings.Replace(got[i], ", With: nil", "", 1) // a tree has the fields that a sentence leaves out
		}
		if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
			v.Fatalf("step %d (-trace +page):\n%s", step, diff)
		}
		each(state)
		v.Press(kb.ArrowRight)
	}
}

func hostsAreInTheirCells(v viewer) {
	seen := map[string]bool{}
	v.stepThrough(wander(cells, 1, 20), func(state traces.State) {
		at := state["h0"]["(at)"] + " " + state["h1"]["(at)"]
		seen[at] = true
		for _, host := range []string{"h0", "h1"} {
			area := browser.Eval[int](v.Tab, `((host) => [...document.querySelectorAll(".area rect")].map((r) => r.getBBox()).findIndex((r) =>
				r.x < host.x && host.x < r.x + r.width && r.y < host.y && host.y < r.y + r.height
			))(document.querySelector(".node[data-node=`+host+`] .body").getBBox())`)
			if area != slices.Index([]string{"S0", "S1", "none"}, state[host]["(at)"]) {
				v.Errorf("the hosts are at %s, and %s is drawn in area %d", at, host, area)
			}
		}
		v.shows("#state h3", "S0 station", "S1 station", "h0 host", "h1 host")
	})
	if len(seen) < 2 {
		v.Errorf("the hosts were only at %v", seen)
	}
}

func graphShowsDirectionsAndFailures(v viewer) {
	v.stepThrough(recorded(ring(4),
		timer("n0"), spec.Action{Kind: spec.LinkFail, Node: "n0", Peer: "n1"}, spec.Action{Kind: spec.NodeFail, Node: "n2"},
		spec.Action{Kind: spec.Deliver, Node: "n3", Peer: "n2"}, spec.Action{Kind: spec.LinkRecover, Node: "n0", Peer: "n1"},
	), func(state traces.State) {
		cuts, down := min(len(state["n0"]["(cut from)"]), 1), min(len(state["n2"]["(down)"]), 1)
		v.counts("#picture .cut", cuts)
		v.counts("#picture .edge", 4-cuts)
		v.counts("#picture .node.down", down)
		v.counts("#picture .pointer", 4-down)
	})
	v.counts("#diagram .message.lost", 1)
	v.counts("#diagram .life.down", 1)
	v.shows("#faults button", "▲ 2. n0 loses its link with n1", "▲ 3. n2 crashes")
}

func (v viewer) refuted(model spec.Model, property string, settings spec.Settings) *traces.Trace {
	return must(checker.Check(v.Context(), model, checker.Options{Settings: settings, Properties: []string{property}})).Finding(property).Trace
}

func tokenIsWhatTheModelSays(v viewer) {
	v.open(browser.Laptop, v.refuted(tracking.Tree, "mutual-exclusion", spec.Settings{"nodes": "2", "node-failures": "1"}), "")
	v.counts("#diagram rect.holding", 2)
	v.counts("#picture .is-holding .gem", 2)
	v.Press(kb.Home)
	v.shows("#picture .node:has(.gem) .name", "n0")
}

func missedMessageGoesBack(v viewer) {
	for _, trace := range []*traces.Trace{stored()["ring-search-printed"], must(traces.Load("testdata/format1/ring-search-printed.json"))} {
		v.open(browser.Laptop, trace, "step=4&whole=on")
		v.counts("#diagram .message.lost", 0)
		v.counts("#diagram .turn", 1)
		v.shows("#flight .entry > span", "h0 → S0", "h0 → S0, unreceived")
		v.holds(`document.querySelector("[data-step='5']").textContent.includes("Unreceived: [loan{")`)
	}
}

// unreadableOperations lists the words of a history that are small, or stick out of their boxes.
const unreadableOperations = `[...document.querySelectorAll(".operation b, .operation small")].filter((e) => {
	const words = e.getBoundingClientRect(), box = e.parentElement.getBoundingClientRect();
	return words.width < 30 || words.right > box.right || words.bottom > box.bottom || parseFloat(getComputedStyle(e).fontSize) < 12;
}).map((e) => e.textContent)`

func historyIsReadable(v viewer) {
	trace := staleRead(v.T)
	trace.History.Partitions[0].Orders[0][0].State = awkward
	for screen, theme := range map[browser.Screen]string{browser.Laptop: "light", browser.SmallPhone: "dark"} {
		v.Prefer(theme)
		v.open(screen, trace, "")
		v.counts("iframe, #planted", 0)
		v.shows(".operation.stuck > *", "✕ Read → 0", "step 2 · has no legal place")
		if unreadable := browser.Eval[[]string](v.Tab, unreadableOperations); len(unreadable) > 0 {
			v.Errorf("at %d pixels these cannot be read: %q", screen.Width, unreadable)
		}
		if dark := v.is(`parseInt(getComputedStyle(document.querySelector(".operation")).backgroundColor.slice(4)) < 128`); dark != (theme == "dark") {
			v.Errorf("in the %s theme an operation is dark: %v", theme, dark)
		}
		v.Click(".operation.ordered", "Write")
		v.shows("#link", "Step 1 of 2")
		v.Press(kb.ArrowLeft)
		v.shows("#link", "Step 0 of 2")
	}
}

func timeAndPausesAreVisible(v viewer) {
	v.open(browser.Laptop, v.refuted(lease.Plain, "no-lost-update", spec.Settings{"pauses": "1"}), "")
	v.counts("#picture .gem", 0) // although a field is named token
	v.shows(".row.wait time, .row.wait p", "7s", "time passes: 7s")
	v.holds(`((pause, bar) => pause.height > 50 && pause.width > bar.width + 8)(...["paused", "holding"].map((look) => document.querySelector("#diagram rect." + look).getBBox()))`)
}

func stateOpensBelowALabel(v viewer) {
	v.open(browser.Laptop, recorded(clerks, deed("show"), deed("pop"), deed("vote")), "step=0&constants=on")
	v.Click("#state summary", "sealed at 0")
	v.Press(kb.ArrowRight)
	v.shows("[data-path='c0/sealed'] :is(del, ins)", "sealed at 0", "sealed at 1", "0", "1", "0", "1")
	v.Press(kb.ArrowRight)
	v.shows("[data-path='c0/sealed/hidden'] code", "1")
	v.shows("[data-path='c0/queue'] :is(del, ins)", "1")
	v.Press(kb.ArrowRight)
	v.shows("[data-path='c0/ballot'] .changed > span", "vote")
}

func (v viewer) filter(node string) {
	v.is(fmt.Sprintf(`((menu) => (menu.focus(), menu.value = %q, menu.dispatchEvent(new Event("change"))))(document.getElementById("filter"))`, node))
}

func filterKeepsTheVerdict(v viewer) {
	trace := recorded(pair(spec.FIFO), timer("n0"), timer("n2"), spec.Action{Kind: spec.Deliver, Node: "n1", Peer: "n0"},
		spec.Action{Kind: spec.Duplicate, Node: "n1", Peer: "n2"}, timer("n2"))
	trace.Violation = true
	trace.Summary = "n2 is wrong"
	v.open(browser.Laptop, trace, "")
	v.filter("n0")
	v.shows(".row b", "0", "1", "3", "5") // step 3 is the arrival of its own message
	v.shows(".row:has(+ .banner) b", "5")
	v.Press(kb.ArrowUp)
	v.shows("#link", "Step 3 of 5")
	v.Click("#faults button", "4.")
	v.shows("[aria-current=step] b, #state h3", "4", "n0")

	v.open(browser.Laptop, lasso(v.T), "node=p1")
	v.shows(".row.cycle b", "2", "3")
}

func speeches(n int) *traces.Trace {
	return recorded(pair(spec.FIFO), slices.Concat([]spec.Action{timer("n2")}, slices.Repeat([]spec.Action{timer("n0")}, n), []spec.Action{{Kind: spec.Deliver, Node: "n1", Peer: "n2"}})...)
}

func searchFindsStepsOffThePage(v viewer) {
	v.open(browser.Laptop, speeches(300), "step=150")
	v.Click("#find", "")
	v.Press("N2 S")
	v.shows("#found, #link", "Step 0 of 302", "1 of 2")
	v.Press(kb.Enter)
	v.shows("[aria-current=step] .found", "n2 sends rumour{n: 1} to n1", "n2 sets the timer speak")
	v.open(browser.Laptop, speeches(300), "find=heard:")
	v.shows("#found", "1 of 1")
}

func messageCanBeFollowed(v viewer) {
	v.open(browser.Laptop, speeches(300), "")
	v.Click("[data-step='302'] a", "rumour")
	v.shows(".row b", "0", "1", "302")
	v.shows("#following .chip", "leaves n2 at step 1", "reaches n1 at step 302")
	v.Press(kb.Escape)
	v.counts(".row", 80)
}

func settingsSurviveAReload(v viewer) {
	trace := speeches(2)
	trace.Steps[1].Aside = true
	v.Prefer("light")
	v.open(browser.Laptop, trace, "step=1")
	v.Press("ct" + kb.ArrowRight)
	v.Click("label", "Whole messages")
	v.Await(`location.hash === "#step=3&causes=on&whole=on&theme=dark"`)
	v.open(browser.Laptop, trace, "step=3&causes=on&whole=on&theme=dark")
	v.shows(".row b", "0", "1", "3", "4")
	v.holds(`document.getElementById("whole").checked && parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128`)
}

func longCycleIsLabelledAtItsStart(v viewer) {
	trace := speeches(200)
	trace.Loop = new(5)
	v.open(browser.Laptop, trace, "")
	v.shows(".banner:has(+ .row)", "⋯ These rows are inside the cycle of steps 6 to 202")
	v.Press(kb.Home)
	v.shows(".banner + .row b", "6")
}

// clashes goes through every step, and lists the words in the two drawings that overlap or are cut off.
const clashes = `(() => {
	const found = new Set();
	for (let step = 0; step <= run.last; step++) {
		go(step);
		for (const drawing of document.querySelectorAll("#picture > svg, .sheet > svg")) {
			const frame = drawing.getBoundingClientRect();
			const texts = [...drawing.querySelectorAll("text")].map((e) => [e.textContent, e.getBoundingClientRect()]);
			texts.forEach(([text, a], i) => {
				if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1) found.add(text + " is cut off");
				for (const [other, b] of texts.slice(0, i)) {
					if (Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > 3) found.add(text + " covers " + other);
				}
			});
		}
	}
	return [...found];
})()`

func (v viewer) isLegible(screen browser.Screen, trace *traces.Trace) {
	v.Helper()
	v.open(screen, trace, "")
	if found := browser.Eval[[]string](v.Tab, clashes); len(found) > 0 || v.Overflows() {
		v.Errorf("%s at %d pixels: too wide: %v; %q", trace.Model, screen.Width, v.Overflows(), found)
	}
}

func crowdIsLegible(v viewer) {
	crowd := spec.Model{Name: "crowd", Build: func(s *spec.System) {
		everyone := gossiping(func(spec.ID) []spec.ID { return []spec.ID{0, 1, 2, 3} })
		s.Cellular(s.Nodes("S", 8, everyone), s.Nodes("h", 48, everyone))
		allow(s, spec.Move)
	}}
	v.isLegible(browser.Laptop, wander(crowd, 1, 10))
	lines := len(v.Texts("[data-step='0'] p"))
	v.Click("[data-step='0'] button", "more")
	if opened := len(v.Texts("[data-step='0'] p")); opened < lines+81 {
		v.Errorf("the start had %d lines, and has %d once it is opened", lines, opened)
	}
}

func samplesFitPhones(v viewer) {
	all := samples(v.T)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		v.open(browser.SmallPhone, all[name], "step=30&message=1")
		if v.Overflows() || !v.is(`document.getElementById("slider").offsetWidth > 200`) {
			v.Errorf("%s is wider than a phone, or has no room for its slider", name)
		}
	}
}

func TestBrowserEveryCounterexampleIsLegible(t *testing.T) {
	v := viewer{browser.Start(t), t}
	for _, trace := range stored() {
		v.isLegible(browser.Laptop, trace)
		v.isLegible(browser.Phone, trace)
	}
}

func TestBrowserFirefox(t *testing.T) {
	firefox := browser.StartFirefox(t)
	shows := func(selector string, want ...string) {
		t.Helper()
		if got := firefox.Texts(selector); !slices.Equal(got, want) {
			t.Errorf("%s shows %q, want %q", selector, got, want)
		}
	}
	firefox.Open(browser.Laptop, page(t, staleRead(t)), "")
	shows(".operation.stuck b", "✕ Read → 0")
	if unreadable := firefox.Strings(unreadableOperations); len(unreadable) > 0 {
		t.Errorf("these cannot be read: %q", unreadable)
	}
	firefox.Open(browser.Laptop, page(t, stored()["ring-search-printed"]), "")
	firefox.Press("k")
	shows("#link, #picture .parcel text", "Step 4 of 5", "◆ loan +1")
	shows("#state .changed del", "S0", "S0")
	firefox.Press("/queued")
	shows("#link, #found", "Step 2 of 5", "1 of 1")
}

// The limits are in CPU time, so that other work on the machine does not decide the test.
func TestBrowserLongTraceIsQuick(t *testing.T) {
	const presses = 20
	v := viewer{browser.Start(t), t}
	v.open(browser.Laptop, longTrace(100_000), "")
	v.shows("#link", "Step 100,000 of 100,000")
	opening := v.Busy()
	v.Press(strings.Repeat(kb.ArrowLeft, presses))
	v.shows("[aria-current=step] b", "99,980")
	stepping := (v.Busy() - opening) / presses
	t.Logf("it opens in %v, and a step takes %v", opening, stepping)
	if opening > 2*time.Second || stepping > 100*time.Millisecond {
		t.Error("that is too slow")
	}
}

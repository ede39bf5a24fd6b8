package traces

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/spec"
)

// changesTold words the changes that a story gives. It leaves out budgets, and
// what is said already: the messages on a link, and that a crash wipes every field.
func (s Step) changesTold() (lines []string) {
	var synced []string
	for _, c := range s.Changes {
		_, isLink := sender(c.Field)
		wiped := s.Event.Kind == spec.NodeFail && c.To == ""
		switch {
		case isLink, wiped, c.Field == "(requests left)", c.Field == "(down)", slices.ContainsFunc(s.Changes, c.isLongerPathTo):
		case c.Field == "(disk)" && slices.ContainsFunc(s.Changes, c.includes):
			synced = append(synced, c.Node+" syncs its storage")
		default:
			from, to := abridge(c.From, c.To)
			lines = append(lines, fmt.Sprintf("%s %s: %s → %s", c.Node, c.Field, cmp.Or(from, "-"), cmp.Or(to, "-")))
		}
	}
	return append(lines, synced...)
}

// isLongerPathTo reports whether c is the other change again, seen through a pointer.
func (c Change) isLongerPathTo(other Change) bool {
	return c.Node == other.Node && c.From == other.From && c.To == other.To && strings.HasSuffix(c.Field, "."+other.Field)
}

// includes reports whether the other change is to a part of c's value.
func (c Change) includes(other Change) bool {
	if c.Node != other.Node || strings.HasPrefix(other.Field, "(") {
		return false
	}
	name := other.Field[strings.LastIndexByte(other.Field, '.')+1:]
	return other.To == c.To || strings.Contains(c.To, name+": "+other.To)
}

// abridge drops the elements with which two long values both begin or end.
func abridge(from, to string) (string, string) {
	const long = 120
	a, b := strings.Split(from, ", "), strings.Split(to, ", ")
	if len(from)+len(to) <= long {
		return from, to
	}
	var before, after string
	for len(a) > 1 && len(b) > 1 && a[0] == b[0] {
		a, b, before = a[1:], b[1:], "…"
	}
	for len(a) > 1 && len(b) > 1 && a[len(a)-1] == b[len(b)-1] {
		a, b, after = a[:len(a)-1], b[:len(b)-1], "…"
	}
	return before + strings.Join(a, ", ") + after, before + strings.Join(b, ", ") + after
}

package valuetree

import (
	"strconv"
	"strings"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
	"github.com/roamcheck/roamcheck/spec/step"
)

// maxNesting bounds the brackets that Parse opens. Each level scans its text once.
const maxNesting = 16

var (
	integer    = plain.Pattern(`^(0|-?[1-9]\d*)$`)
	structured = plain.Pattern(`(?s)^([\pL_][\pL\pN_]*)?\{(.*)\}$`)
)

// Parse finds the structure of a printed value. The result prints as the text
// again; what has no known form, such as the text of a String method, is left whole.
func Parse(text string, isNode func(name string) bool) *step.Value {
	if v := parse(text, isNode, 0); v.String() == text {
		return v
	}
	return &step.Value{Text: text}
}

func parse(text string, isNode func(string) bool, nesting int) *step.Value {
	whole := &step.Value{Text: text}
	switch {
	case text == "" || nesting == maxNesting:
	case isNode(text):
		whole.Kind = step.NodeValue
	case text == "true" || text == "false":
		whole.Kind = step.BoolValue
	case text[0] == '"':
		if content, err := strconv.Unquote(text); err == nil && strings.ToValidUTF8(content, "") == content {
			return &step.Value{Kind: step.StringValue, Text: content}
		}
	case text[0] == '[' && text[len(text)-1] == ']':
		list := &step.Value{Kind: step.ListValue}
		for _, piece := range Split(text[1:len(text)-1], ", ") {
			list.Items = append(list.Items, step.Item{Value: parse(piece, isNode, nesting+1)})
		}
		return list
	case text[len(text)-1] == '}':
		if keyed := parseKeyed(text, isNode, nesting); keyed != nil {
			return keyed
		}
	case integer().MatchString(text):
		whole.Kind = step.IntValue
	}
	return whole
}

// parseKeyed reads a struct or a map, or returns nil.
func parseKeyed(text string, isNode func(string) bool, nesting int) *step.Value {
	groups := structured().FindStringSubmatch(text)
	if groups == nil {
		return nil
	}
	v := &step.Value{Kind: step.StructValue, Type: groups[1]}
	if v.Type == "" {
		v.Kind = step.MapValue
	}
	seen := map[string]bool{}
	for _, piece := range Split(groups[2], ", ") {
		pair := Split(piece, ": ")
		if len(pair) < 2 || seen[pair[0]] {
			return nil
		}
		seen[pair[0]] = true
		v.Items = append(v.Items, step.Item{Key: pair[0], Value: parse(strings.Join(pair[1:], ": "), isNode, nesting+1)})
	}
	return v
}

// Split cuts a printed list at the separators that lie in no bracket and no string.
func Split(text, separator string) (pieces []string) {
	if text == "" {
		return nil
	}
	var depth, start int
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{' || c == '(':
			depth++
		case c == ']' || c == '}' || c == ')':
			depth--
		case depth == 0 && strings.HasPrefix(text[i:], separator):
			pieces = append(pieces, text[start:i])
			start = i + len(separator)
			i = start - 1
		}
	}
	return append(pieces, text[start:])
}

package edgelist

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
)

// columns says where a row has each part of a link, and how many cells it may have.
type columns struct {
	from, to, cost, most int
	heading              *row   // nil if there is none
	decimalMark          string // that of the costs, or "" if they do not show it
}

var usualColumns = columns{from: 0, to: 1, cost: 2, most: 3}

func (c columns) expected() string {
	if c.heading == nil {
		return `such as "A B 2.5"; more columns need a heading, such as "from,to,cost,note"`
	}
	return fmt.Sprintf("under the heading %q", c.heading.text)
}

// longestPreamble limits the rows of a title and a heading.
const longestPreamble = 10

// skipPreamble returns the rows that are neither title nor heading, and the columns of their links.
//
// A row is skipped only if it looks like a title or a heading, and could not be a link of
// the same graph as the rows after it. So no valid list loses a link.
func (list *List) skipPreamble(rows []row) ([]row, columns, error) {
	var kept []row // the line of nodes may come before the heading
	for skipped := 0; skipped < longestPreamble && len(rows) > 1; skipped++ {
		first := rows[0]
		if first.listsNodes() {
			kept = append(kept, first)
			rows = rows[1:]
			continue
		}
		rest := slices.DeleteFunc(slices.Clone(rows[1:]), func(r row) bool { return slices.Equal(r.cells, first.cells) })
		if len(rest) == 0 || kept != nil && slices.ContainsFunc(kept[0].cells, func(node string) bool { return sameNode(node, first.cell(0)) }) {
			break
		}
		if isMatrix(first, rest) {
			return nil, usualColumns, list.Errorf(first.line, "this is an adjacency matrix: export a list of links, with one on each line")
		}
		if c, ok := headingOf(first, rest); ok {
			if doubt := headingDoubt(c, rest); doubt != "" {
				return nil, c, list.Errorf(first.line, "%q can be read in two ways: %s", first.text, doubt)
			}
			return append(kept, rest...), c, nil
		}
		if doubt := preambleDoubt(first, rest); doubt != "" {
			return nil, usualColumns, list.Errorf(first.line, `%q may be a link, or %s: put # before it, or the heading "from to"`, first.text, doubt)
		}
		if !isTitle(first, rest) {
			break
		}
		rows = rows[1:]
	}
	if len(rows) == 1 && fromWords[0]().MatchString(plainWord(rows[0].cell(0))) && toWords[0]().MatchString(plainWord(rows[0].cell(1))) {
		rows = nil // a heading with nothing below it
	}
	return append(kept, rows...), usualColumns, nil
}

// names is a set of nodes.
type names map[string]bool

func namesIn(rows []row, c columns) names {
	found := names{}
	for _, r := range rows {
		if !r.listsNodes() {
			found[r.cell(c.from)] = true
			found[r.cell(c.to)] = true
		}
	}
	return found
}

// meets reports whether a row names one of the nodes.
func (n names) meets(r row, c columns) bool {
	return !n.all(func(name string) bool { return !sameNode(name, r.cell(c.from)) && !sameNode(name, r.cell(c.to)) })
}

func sameNode(a, b string) bool {
	first, err := ParseName(a)
	second, _ := ParseName(b)
	return err == nil && first == second
}

func (n names) all(match func(string) bool) bool {
	for name := range n {
		if !match(name) {
			return false
		}
	}
	return true
}

func isNumber(text string) bool {
	_, err := parseNumber(text)
	return err == nil && strings.ContainsAny(text, "0123456789")
}

func (r row) couldBeLink() bool {
	return r.cell(0) != "" && r.cell(1) != "" && (len(r.cells) == 2 || len(r.cells) == 3 && isNumber(r.cells[2]))
}

var titleWord = plain.Pattern(`(?i)(^|\s)(network|graph|topology|edges?|links?|list|table|title|export(ed)?)(:|\s|$)`)

func isTitle(first row, rest []row) bool {
	if first.attributes != "" {
		return false
	}
	nodes := namesIn(rest, usualColumns)
	saysSo := titleWord().MatchString(first.text) && (first.separator == 0 || !first.couldBeLink())
	_, beforeHeading := headingOf(rest[0], rest[1:])
	if saysSo || beforeHeading {
		return !first.couldBeLink() || !nodes.meets(first, usualColumns)
	}
	oddlySplit := first.separator == 0 || len(first.cells) == 1
	if first.couldBeLink() {
		oddlySplit = !slices.ContainsFunc(rest, func(r row) bool { return r.separator == first.separator })
	}
	return oddlySplit && !nodes.shareWordWith(first)
}

// shareWordWith reports whether a row has a word of a node's name where a link would have one.
// A link of the same graph has, however its names should have been split.
func (n names) shareWordWith(r row) bool {
	words := maps.Clone(n)
	for name := range n {
		for word := range strings.FieldsSeq(name) {
			words[word] = true
		}
	}
	return words.meets(r, usualColumns) || words.meets(r, columns{from: 0, to: len(r.cells) - 1})
}

// isMatrix reports whether a row has the same names along it as the rows below have down their side.
// A smaller matrix looks like a table from pandas, and is refused for the zeros on its diagonal.
func isMatrix(first row, rest []row) bool {
	return first.cell(0) == "" && len(rest) > 3 && slices.EqualFunc(first.cells[1:], rest, func(name string, r row) bool { return name == r.cell(0) })
}

// headingDoubt says how to write a heading that leaves two readings, or is "".
func headingDoubt(c columns, rest []row) string {
	nodes := namesIn(rest, c)
	from, to := c.heading.cell(0), c.heading.cell(1)
	commonest := slices.Contains([]string{"fromto", "sourcetarget", "srcdst"}, plainWord(from+to))
	switch {
	case c.heading.couldBeLink() && (nodes[from] && nodes[to] || !commonest && (nodes[from] || nodes[to])):
		return "nodes have these names, so add a heading with others"
	case len(c.heading.cells) == 2 && unnamedIndex(*c.heading, rest) && !slices.ContainsFunc(rest, func(r row) bool { return !r.couldBeLink() }):
		return "the rows may start with an index or end with a cost, so name all three columns"
	}
	return ""
}

// unnamedIndex reports whether the rows start with an index that the heading lacks, as in R's tables and pandas' text.
func unnamedIndex(heading row, rest []row) bool {
	return len(rest) > 1 && countsRows(rest) && !slices.ContainsFunc(rest, func(r row) bool { return len(r.cells) <= len(heading.cells) })
}

// preambleDoubt says what else a first row may be that would also do as a link, or is "".
func preambleDoubt(first row, rest []row) string {
	nodes := namesIn(rest, usualColumns)
	switch {
	case len(first.cells) != 2 || len(rest) < 2 || !nodes.all(isNumber):
		return ""
	case first.cells[0] == strconv.Itoa(len(nodes)) && first.cells[1] == strconv.Itoa(len(rest)):
		return "the numbers of nodes and links"
	case titleWord().MatchString(first.text) && nodes.meets(first, usualColumns):
		return "a title"
	}
	return ""
}

// The usual names of columns, in lower case and without punctuation. The better ones come first.
var (
	fromWords = patterns(`from|source|src`, `u|i|origin|start|head|parent|sender|von|de`, `(from|source|src|origin|start)(node|vertex|host)?(id|name)?|(node|vertex|id)(from|source|src)`)
	toWords   = patterns(`to|target|dst|dest|destination|tgt`, `v|j|end|tail|child|receiver|nach|vers|sink`, `(to|target|dst|dest|destination|end)(node|vertex|host)?(id|name)?|(node|vertex|id)(to|target|dst)`)
	costWords = patterns(`cost`, `weight`, `(link|edge)?(cost|weight|length|distance|latency|delay|metric).*|w|dist|value`)
	noCost    = plain.Pattern(`^(.*id|key|index|label|name|type|notes?|comments?|year|date|time(stamp)?|port|capacity|bandwidth)$`)

	punctuation = plain.Pattern(`[^\pL\pN]+`)
	firstOfPair = plain.Pattern(`^(.+)([01a])$`)
)

func patterns(alternatives ...string) (compiled []func() *regexp.Regexp) {
	for _, a := range alternatives {
		compiled = append(compiled, plain.Pattern(`^(`+a+`)$`))
	}
	return compiled
}

func plainWord(cell string) string { return punctuation().ReplaceAllString(strings.ToLower(cell), "") }

// find returns the column that has the best of some names, or -1.
func find(words []string, wanted []func() *regexp.Regexp) int {
	for _, pattern := range wanted {
		if i := slices.IndexFunc(words, pattern().MatchString); i >= 0 {
			return i
		}
	}
	return -1
}

// headingOf returns the columns that a row names, if it is a heading.
func headingOf(first row, rest []row) (columns, bool) {
	if len(rest) == 0 || len(first.cells) < 2 {
		return columns{}, false
	}
	var words []string
	for _, cell := range first.cells {
		words = append(words, plainWord(cell))
	}
	if unnamedIndex(first, rest) && find(words, fromWords) >= 0 && find(words, toWords) >= 0 {
		words = slices.Insert(words, 0, "")
	}
	c := columns{from: find(words, fromWords), to: find(words, toWords), most: max(len(words), usualColumns.most), heading: &first}
	indexed := first.cells[0] == "" && countsRows(rest)
	sentence := first.separator == 0 && len(words) != len(rest[0].cells) && len(words) > usualColumns.most
	switch {
	case sentence:
		return c, false
	case c.from >= 0 && c.to >= 0:
	case indexed:
		c.from, c.to = 1, 2
	default:
		c.from = findPair(words, rest)
		if c.from < 0 && !contrasts(first, rest) {
			return c, false
		}
		c.from = max(c.from, 0)
		c.to = c.from + 1
	}
	c.cost = costColumn(words, c, rest)
	usual := fromWords[0]().MatchString(words[c.from]) && c.to < len(words) && toWords[0]().MatchString(words[c.to])
	return c, indexed || usual || !namesIn(rest, c).meets(first, c)
}

// countsRows reports whether the first column is an index, as pandas and R write it.
func countsRows(rows []row) bool {
	start, err := strconv.Atoi(rows[0].cell(0))
	for i, r := range rows {
		if err != nil || start > 1 || r.cell(0) != strconv.Itoa(start+i) || len(r.cells) < 3 {
			return false
		}
	}
	return true
}

// findPair returns the first of two columns such as node1 and node2, or -1. They are no heading if nodes have such names.
func findPair(words []string, rest []row) int {
	for i, word := range words[:len(words)-1] {
		m := firstOfPair().FindStringSubmatch(word)
		if m == nil || words[i+1] != m[1]+string(m[2][0]+1) {
			continue
		}
		suffix := `\d+$`
		if m[2] == "a" {
			suffix = `[a-z]$`
		}
		sibling := regexp.MustCompile("^" + regexp.QuoteMeta(m[1]) + suffix)
		if namesIn(rest, columns{from: i, to: i + 1}).all(func(name string) bool { return !sibling.MatchString(plainWord(name)) }) {
			return i
		}
	}
	return -1
}

// contrasts reports whether a row has words just where all the others have numbers, as a heading in any language has.
func contrasts(first row, rest []row) bool {
	numeric := func(column int) bool {
		return !isNumber(first.cell(column)) && !slices.ContainsFunc(rest, func(r row) bool { return !isNumber(r.cell(column)) })
	}
	sameShape := len(first.cells) == len(rest[0].cells) && len(first.cells) <= usualColumns.most
	return sameShape && (numeric(0) && numeric(1) || len(first.cells) == 3 && numeric(2))
}

// costColumn returns the column of costs, or -1. Unless one has a usual name, it is
// the one after the nodes, if that is the last and has numbers that may be costs.
func costColumn(words []string, c columns, rest []row) int {
	if named := find(words, costWords); named >= 0 {
		return named
	}
	next := max(c.from, c.to) + 1
	switch {
	case next == len(words):
		return next
	case next == len(words)-1 && !noCost().MatchString(words[next]) && slices.ContainsFunc(rest, func(r row) bool { return isNumber(r.cell(next)) }):
		return next
	}
	return -1
}

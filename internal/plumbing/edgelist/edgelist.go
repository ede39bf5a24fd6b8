// Package edgelist reads the links of a graph, as people and programs write them.
// It never guesses between two graphs: what can be read in two ways is refused.
package edgelist

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/roamcheck/roamcheck/internal/plumbing/files"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
)

const (
	// MostNodes limits the size of a graph.
	MostNodes = 4096

	nodesWord   = "nodes" // starts the line that lists the nodes
	longestFile = 4 << 20
	highestCost = 1e12
)

// A List is a user's list of links, read but not yet checked as a graph.
type List struct {
	// Place names a line in an error, with the line's number after it.
	Place string
	// Nodes lists the nodes in order, if the user did. NodesAt is the line that does.
	Nodes   []string
	NodesAt int
	Links   []Link
}

// A Link joins two nodes. If it is Directed, the list may have its reverse too.
type Link struct {
	Line     int
	From, To string
	Cost     float64
	Directed bool
}

// A DOTError says that a parameter names a file in Graphviz's language. Package dot reads
// those. It is apart so that a model, which imports this package, does not link its parser.
type DOTError struct {
	Parameter, Path string
	Text            []byte
}

func (e *DOTError) Error() string {
	return e.Path + " is in DOT, which the checker and the command line read, but package spec alone does not"
}

var (
	dotStart = plain.Pattern(`(?is)\A(\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*(strict\s+)?(di)?graph(\s*"[^"]*"|\s+[\pL\pN_.]+)?\s*\{`)
	// These are XML, JSON, a workbook, Pajek, GML, Matrix Market, networkx's lists of neighbours, and DIMACS.
	otherFormat = plain.Pattern(`(?i)\A\s*(<[?a-z]|[\[{]|PK\x03\x04|\*vertices|graph\s*\[|%%MatrixMarket|#.*\n# GMT |(c\b.*\n+)*p \w+ \d+ \d+\n)`)
	// Only their names tell these formats from an edge list.
	otherSuffix = plain.Pattern(`(?i)\.(tgf|sif|adjlist)$`)
)

// Read reads the list that a parameter holds, or the file that it names.
func Read(parameter, value string) (*List, error) {
	if strings.HasPrefix(value, nodesWord+":") || strings.Contains(value, ",") && !strings.ContainsAny(unquoted(value), `/\`) {
		list := &List{Place: parameter + ", entry"}
		return list, list.addInline(value)
	}
	text, err := files.Load(value, longestFile)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", parameter, err)
	}
	lines := files.Lines(text)
	text = []byte(strings.Join(lines, "\n"))
	switch {
	case dotStart().Match(text):
		return nil, &DOTError{parameter, value, text}
	case otherFormat().Match(text) || otherSuffix().MatchString(value):
		return nil, errors.New(value + " is neither an edge list nor DOT: export the links as CSV")
	}
	list := &List{Place: value + ", line"}
	return list, list.addFile(lines)
}

// Errorf returns an error that names a line.
func (list *List) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s %d: %w", list.Place, line, fmt.Errorf(format, args...))
}

var inlineEntry = plain.Pattern(`(?:"[^"]*"|[^,])*,`)

// addInline reads entries such as "A-B:2", with commas between them.
func (list *List) addInline(value string) error {
	for i, entry := range inlineEntry().FindAllString(value+",", -1) {
		r := splitWords(i+1, strings.TrimSuffix(entry, ","), true)
		if len(r.cells) == 0 {
			continue
		}
		if err := list.add(r, usualColumns); err != nil {
			return err
		}
	}
	return nil
}

func (list *List) addFile(lines []string) error {
	rows, err := list.split(lines)
	if err != nil {
		return err
	}
	rows, c, err := list.skipPreamble(rows)
	if err != nil {
		return err
	}
	c.decimalMark = decimalMarkOf(rows, c)
	for _, r := range rows {
		if err := list.add(r, c); err != nil {
			return err
		}
	}
	list.unifyNumbers()
	list.directIfSymmetric()
	return nil
}

// directIfSymmetric takes a list that has several links, and each of them both ways, for a directed one.
func (list *List) directIfSymmetric() {
	listed := map[[2]string]bool{}
	for _, l := range list.Links {
		listed[[2]string{l.From, l.To}] = true
	}
	if len(listed) <= 2 || slices.ContainsFunc(list.Links, func(l Link) bool { return !listed[[2]string{l.To, l.From}] }) {
		return
	}
	for i := range list.Links {
		list.Links[i].Directed = true
	}
}

func (list *List) add(r row, c columns) (err error) {
	if r.listsNodes() {
		err = list.declare(r)
	} else {
		err = list.link(r, c)
	}
	if err != nil {
		return list.Errorf(r.line, "%w", err)
	}
	return nil
}

func (list *List) declare(r row) error {
	if list.Nodes != nil {
		return errors.New("the nodes are listed twice")
	}
	if len(r.cells)-1 > MostNodes {
		return fmt.Errorf("there are more than %d nodes", MostNodes)
	}
	list.NodesAt = r.line
	for _, cell := range r.cells[1:] {
		name, err := ParseName(cell)
		if err != nil {
			return err
		}
		if slices.Contains(list.Nodes, name) {
			return fmt.Errorf("%s is listed twice", cell)
		}
		list.Nodes = append(list.Nodes, name)
	}
	return nil
}

func (list *List) link(r row, c columns) (err error) {
	if r.doubt != "" && c.heading == nil {
		return fmt.Errorf("%q can be read in two ways: %s", r.text, r.doubt)
	}
	if r.cell(c.from) == "" || r.cell(c.to) == "" || len(r.cells) > c.most {
		return fmt.Errorf("%q is not two nodes and an optional cost, %s", r.text, c.expected())
	}
	// Gephi says that a link is directed, and networkx writes a link both ways only if it is.
	l := Link{Line: r.line, Directed: r.directed || r.attributes != "" || slices.Contains(r.cells[2:], "Directed")}
	l.From, err = ParseName(r.cell(c.from))
	if err != nil {
		return err
	}
	l.To, err = ParseName(r.cell(c.to))
	if err != nil {
		return err
	}
	l.Cost, err = r.cost(c)
	list.Links = append(list.Links, l)
	return err
}

// String writes the list on one line, as Read reads it.
func (list *List) String() string {
	quote := func(name string) string {
		if bareName().MatchString(name) {
			return name
		}
		return `"` + name + `"` // no name has a quote in it
	}
	nodes := []string{nodesWord}
	for _, name := range list.Nodes {
		nodes = append(nodes, quote(name))
	}
	entries := []string{strings.Join(nodes, ":")}
	for _, l := range list.Links {
		joint := "-"
		if l.Directed {
			joint = "->"
		}
		entry := quote(l.From) + joint + quote(l.To)
		if l.Cost != 1 {
			entry += ":" + strconv.FormatFloat(l.Cost, 'f', -1, 64)
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, ",")
}

// Package dot reads a graph in Graphviz's language as an edge list.
package dot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/roamcheck/roamcheck/internal/plumbing/edgelist"
)

const (
	deepest   = 64 // subgraphs within subgraphs
	mostLinks = 1 << 20
)

// place matches the start of the parser's errors.
var place = regexp.MustCompile(`^(\d+):(\d+): error:`)

// Read returns the nodes and links of a file's one graph. A link's cost is its attribute cost, or else weight.
func Read(text []byte) (*edgelist.List, error) {
	file, err := dot.ParseBytes(text)
	if err != nil && !utf8.Valid(text) {
		return nil, errors.New("it is not in UTF-8: save it in that encoding")
	}
	if err != nil {
		return nil, errors.New(place.ReplaceAllString(err.Error(), "line $1: this is not valid DOT, at column $2:"))
	}
	if len(file.Graphs) != 1 {
		return nil, fmt.Errorf("it has %d graphs, not one", len(file.Graphs))
	}
	r := &reader{strict: file.Graphs[0].Strict, ids: map[string]string{}, linked: map[[2]string]int{}}
	_, err = r.statements(file.Graphs[0].Stmts, attributes{}, 0)
	return &r.List, err
}

type reader struct {
	edgelist.List
	ids map[string]string // by a node's name, its ID in the file
	// In a strict graph, an edge that is given again is the same edge. linked has its place in Links.
	strict bool
	linked map[[2]string]int
}

type attributes map[string]string

func (a attributes) with(more []*ast.Attr) attributes {
	all := maps.Clone(a)
	for _, attribute := range more {
		if key := strings.ToLower(unquote(attribute.Key)); key == "cost" || key == "weight" {
			all[key] = unquote(attribute.Val)
		}
	}
	return all
}

func (a attributes) cost() string { return cmp.Or(a["cost"], a["weight"]) }

func unquote(id string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(id, `"`), `"`), "\\\n", "")
}

// statements reads a graph's or subgraph's body, with the defaults of its edges. It returns the nodes that it names.
func (r *reader) statements(body []ast.Stmt, defaults attributes, depth int) (named []string, err error) {
	if depth > deepest {
		return nil, fmt.Errorf("its subgraphs are nested more than %d deep", deepest)
	}
	for _, statement := range body {
		var nodes []string
		switch s := statement.(type) {
		case *ast.AttrStmt:
			if s.Kind == ast.EdgeKind {
				defaults = defaults.with(s.Attrs)
			}
		case *ast.NodeStmt:
			nodes, err = r.vertex(s.Node, defaults, depth)
		case *ast.Subgraph:
			nodes, err = r.vertex(s, defaults, depth)
		case *ast.EdgeStmt:
			nodes, err = r.edges(s, defaults, depth)
		}
		if err != nil {
			return nil, err
		}
		named = append(named, nodes...)
	}
	return named, nil
}

// vertex reads one end of an edge, which is a node or all the nodes of a subgraph.
func (r *reader) vertex(v ast.Vertex, defaults attributes, depth int) ([]string, error) {
	node, ok := v.(*ast.Node)
	if !ok {
		nodes, err := r.statements(v.(*ast.Subgraph).Stmts, defaults, depth+1)
		return distinct(nodes), err
	}
	id := unquote(node.ID)
	name, err := edgelist.ParseName(id)
	if err != nil {
		return nil, err
	}
	switch known, seen := r.ids[name]; {
	case !seen && len(r.Nodes) == edgelist.MostNodes:
		return nil, fmt.Errorf("there are more than %d nodes", edgelist.MostNodes)
	case !seen:
		r.ids[name] = id
		r.Nodes = append(r.Nodes, name)
	case known != id:
		return nil, fmt.Errorf("the nodes %q and %q would both be named %s", known, id, name)
	}
	return []string{name}, nil
}

func distinct(names []string) (once []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			once = append(once, name)
		}
		seen[name] = true
	}
	return once
}

// edges reads a chain such as A -- B -- {C D}.
func (r *reader) edges(s *ast.EdgeStmt, defaults attributes, depth int) (named []string, _ error) {
	cost, err := edgelist.ParseCost(defaults.with(s.Attrs).cost())
	if err != nil {
		return nil, err
	}
	tails, err := r.vertex(s.From, defaults, depth)
	if err != nil {
		return nil, err
	}
	named = tails
	for edge := s.To; edge != nil; edge = edge.To {
		heads, err := r.vertex(edge.Vertex, defaults, depth)
		if err != nil {
			return nil, err
		}
		if len(r.Links)+len(tails)*len(heads) > mostLinks {
			return nil, fmt.Errorf("there are more than %d links", mostLinks)
		}
		for _, from := range tails {
			for _, to := range heads {
				r.link(edgelist.Link{From: from, To: to, Cost: cost, Directed: edge.Directed}, attributes{}.with(s.Attrs).cost() != "")
			}
		}
		named = append(named, heads...)
		tails = heads
	}
	return named, nil
}

func (r *reader) link(l edgelist.Link, ownCost bool) {
	ends := [2]string{l.From, l.To}
	if !l.Directed {
		ends = [2]string{min(l.From, l.To), max(l.From, l.To)}
	}
	i, again := r.linked[ends]
	switch {
	case !again || !r.strict:
		r.linked[ends] = len(r.Links)
		r.Links = append(r.Links, l)
	case ownCost:
		r.Links[i].Cost = l.Cost
	}
}

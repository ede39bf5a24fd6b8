package spec_test

import (
	"encoding/csv"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/roamcheck/roamcheck/spec"
)

func TestEdgeListsAsProgramsAndPeopleWriteThem(t *testing.T) {
	const (
		plain    = "nodes:A:B:C,A-B,B-C"
		costed   = "nodes:A:B:C,A-B,B-C:2.5"
		numbered = "nodes:n0:n1:n2,n0-n1,n1-n2:2"
		regions  = `nodes:"us-east":"eu-west":"New York","us-east"-"eu-west","eu-west"-"New York"`
	)
	for _, c := range []struct{ from, text, want string }{
		{"networkx", "0 1 {}\n1 2 {'weight': 2, 'colour': '#f00, or so'}\n", numbered},
		{"networkx with numpy", "0 1 {}\n1 2 {'weight': np.float64(2.0)}\n", numbered},
		{"networkx with commas", "0,1,{}\n1,2,{'weight': 2}\n", numbered},
		{"networkx with hyphens", "sw-1 2 {}\n2 sw-3 {}\n", `nodes:"sw-1":n2:"sw-3","sw-1"-n2,n2-"sw-3"`},
		{"pandas", ",source,target,weight\n0,A,B,1.0\n1,B,C,2.5\n", costed},
		{"pandas with no names", ",0,1,2\n0,0,1,1\n1,1,2,2\n", numbered},
		{"R", "\"\",\"V1\",\"V2\"\n\"1\",\"A\",\"B\"\n\"2\",\"B\",\"C\"\n", plain},
		{"Gephi", "Source,Target,Type,Id,Label,Weight\nA,B,Undirected,0,,1\nB,C,Undirected,1,,2.5\n", costed},
		{"Excel with a decimal comma", "sep=;\r\nMy links;;\r\n;;\r\nvon;nach;Kosten\r\nA;B;1\r\nB;C;2,5\r\n", costed},
		{"Excel with a margin", ",My links,\n,from,to\n,A,B\n,B,C\n", plain},
		{"Excel with a note", "from,to,note\nA,B,\"slow,\nand # dear\"\nB,C,\n", plain},
		{"a code page, outside the names", "from,to,note\r\nA,B,Z\xfcrich\r\nB,C\r\n", plain},
		{"two ways to type an accent or a digit", "Zürich,1\n１,2\n2,Zu\u0308rich\n", "nodes:Zürich:n1:n2,Zürich-n1,Zürich-n2,n1-n2"},
		{"pandas with floats", "from,to,cost\n0,1.0,1\n1,2E+00,2\n", numbered},
		{"names that are no floats", "1.0,1.1\n", "nodes:1.0:1.1,1.0-1.1"},
		{"R's table", "\"from\" \"to\"\n\"1\" \"A\" \"B\"\n\"2\" \"B\" \"C\"\n", plain},
		{"pandas as text", "   source  target  weight\n0       0       1       1\n1       1       2       2\n", numbered},
		{"a node named as a column", "source,target\nsource,sink\n", "nodes:source:sink,source-sink"},
		{"Gephi, directed", "Source,Target,Type\nA,B,Directed\nB,A,Directed\nB,C,Directed\n", plain},
		{"networkx, directed", "A B {}\nB A {}\nB C {}\n", plain},
		{"each link both ways", "A B\nB A\nB C\nC B\n", plain},
		{"thousands with a point", "A;B;1.200\nB;C;2,5\n", "nodes:A:B:C,A-B:1200,B-C:2.5"},
		{"thousands with a comma", "A;B;1,200\nB;C;2.5\n", "nodes:A:B:C,A-B:1200,B-C:2.5"},
		{"three decimals", "A;B;1.250\nB;C;2.5\n", "nodes:A:B:C,A-B:1.25,B-C:2.5"},
		{"ports", "a:80 b:80\n", `nodes:"a:80":"b:80","a:80"-"b:80"`},
		{"DOT with returns", "graph {\r// links\rA -- B -- C\r}", plain},
		{"other columns", "id\tcost\tdst\tsrc\n7\t1\tB\tA\n8\t2,5\tC\tB\n", costed},
		{"any third column", "from,to,km\nA,B,1\nB,C,2.5\n", costed},
		{"a pair", "node1,node2\nA,B\nB,C\n", plain},
		{"letters", "u v\nA B\nB C\n", plain},
		{"another language", "départ,arrivée,prix\nA,B,1\nB,C,2.5\n", costed},
		{"a heading twice", "from,to\nA,B\nfrom,to\nB,C\n", plain},
		{"nodes like a heading", "node1,node2\nnode2,node3\n", "nodes:node1:node2:node3,node1-node2,node2-node3"},
		{"nodes like another", "u v\nv w\n", "nodes:u:v:w,u-v,v-w"},
		{"a title", "My network\nA B\nB C\n", plain},
		{"a longer title", "A way from here to there, as a graph\n\nA B\nB C\n", plain},
		{"a title above a table", "Head office\nA,B\nB,C\n", plain},
		{"a title with a word of a name", "New regions\nfrom,to\nus-east,eu-west\neu-west,New York\n", regions},
		{"comments", "% one\n// two\nA B #fast\nB C 2.5 // far\n", costed},
		{"hyphens and spaces", "us-east,eu-west\neu-west, New York\n", regions},
		{"the same in words", "us-east eu-west\neu-west \"New York\"\n", regions},
		{"arrows", "us-east -> eu-west;\neu-west->us-east;\neu-west -- us-west;\n", `nodes:"us-east":"eu-west":"us-west","us-east"-"eu-west","eu-west"-"us-west"`},
		{"a heading settles it", "from,to\nsw-1,2\n\"Node 2\",2\n", `nodes:"sw-1":n2:"Node 2","sw-1"-n2,n2-"Node 2"`},
		{"awkward names", "\"Paris, TX\",10.0.0.1:80/a\n", `nodes:"Paris, TX":"10.0.0.1:80/a","Paris, TX"-"10.0.0.1:80/a"`},
		{"colons", "A:B\nB:C:2.5\n", costed},
		{"gaps", "30 20\n20 10\n", "nodes:n10:n20:n30,n10-n20,n20-n30"},
		{"Graphviz", "graph G {\n\tgraph [bb=\"0,0,54,\\\n180\"];\n\tnode [label=\"\\N\"];\n\tA [pos=\"27,162\"];\n\tA -- B [pos=\"27,143.7\"];\n\tB -- C [weight=2.5];\n}\n", costed},
		{"DOT by hand", "/* a */ // b\ndigraph { A -> B -> A; subgraph { edge [weight=\"2.5\"] B:p -> {C} } }", costed},
		{"strict DOT", "strict graph \"\" {\n0 -- 1; 1 -- 2; 2 -- 1 [cost=2, weight=9]; 1 -- 2\n}", numbered},
		{"DOT with quotes", `graph { "us-east" -- "eu-west" -- "New York" }`, regions},
	} {
		first, recorded, err := buildTopology(spec.Settings{"topology": edgeFile(t, c.text)})
		if err != nil || recorded["topology"] != c.want {
			t.Errorf("%s: the graph is %s, %v; want %s", c.from, recorded["topology"], err, c.want)
			continue
		}
		if again, _, err := buildTopology(recorded); err != nil || !cmp.Equal(first, again) {
			t.Errorf("%s: it comes back as %v, %v", c.from, again, err)
		}
	}
}

func TestNoFileIsReadAsAnotherGraph(t *testing.T) {
	for text, want := range map[string]string{
		"from\tto\tcost\nA\tB\t2\nB\t\t3\n":                      `line 3: "B\t\t3" is not two nodes`,
		"from,to\nsw-1,2\nsw-2,3\n":                              "line 3: the graph is disconnected",
		"rack-a,1\nrack-b,1\n":                                   `line 1: "rack-a,1" can be read in two ways`,
		"rack-a 1\nrack-b 1\n":                                   `line 1: "rack-a 1" can be read in two ways`,
		"4 3\n1 2\n2 3\n2 4\n":                                   "line 1: \"4 3\" may be a link, or the numbers of nodes and links",
		"Graph 1\n1 2\n2 3\n":                                    "line 1: \"Graph 1\" may be a link, or a title",
		"host1,host2\nhost3,host4\n":                             "line 2: the graph is disconnected",
		"Our office\nA B\nB C\n":                                 "if the first line is a title or a heading, put # before it",
		"Z\xfcrich,Bern\r\n":                                     `line 1: "Z\xfcrich" is not in UTF-8`,
		"graph { Z\xfcrich -- Bern }":                            "it is not in UTF-8",
		"A;B;1.200\n":                                            `line 1: the cost "1.200" can be read in two ways`,
		"New York Bern\nBern Paris, TX\n":                        `line 1: the cost "Bern"`,
		"New York Bern {}\nOslo Paris, TX {}\n":                  `line 1: "New York Bern" has more than two names`,
		"web db:5432\n":                                          `line 1: "web db:5432" can be read in two ways`,
		"from to\n0 1 2\n1 2 3\n":                                "may start with an index or end with a cost",
		"source,target\nsource,a\na,target\n":                    "nodes have these names",
		",A,B,C,D\nA,0,1,2,0\nB,1,0,0,0\nC,2,0,0,3\nD,0,0,3,0\n": "an adjacency matrix",
		"c a path\np edge 3 2\ne 1 2\ne 2 3\n":                   "neither an edge list nor DOT",
		"#a.py\n# GMT Sat\n# \n0 1 2\n1 2\n2 0\n":                "neither an edge list nor DOT",
		"from,to\n":                                              "lists no link",
		"A B x\nB C 2\n":                                         `line 1: the cost "x"`,
		"A,B,2,5\nB,C,1\n":                                       "line 1: \"A,B,2,5\" is not two nodes and an optional cost",
		"from,to,cost\nA,B,2,5\n":                                "line 2: \"A,B,2,5\" is not two nodes and an optional cost",
		"from,to\nA,B\nC\n":                                      `line 3: "C" is not two nodes`,
		"A,B,\"1,000\"\n":                                        `line 1: the cost "1,000" can be read in two ways`,
		"A\tB\t#N/A\n":                                           `line 1: the cost "#N/A"`,
		"A,B\n#REF!,B\n":                                         `line 2: "#REF!" cannot name a node`,
		"A,Node #1\n":                                            `line 1: "Node #1" cannot name a node`,
		"Node 1 2 {}\n":                                          "more than two names before its attributes",
		"A,B\n\"B,C\nC,D\n":                                      "line 2: extraneous or missing \"",
		"A -> B 1\nB -> A 2\n":                                   "line 2: the link between B and A has a cost for each direction",
		"<?xml version=\"1.0\"?>\n<gexf/>":                       "neither an edge list nor DOT",
		"graph {\nA -- B\nB -- }":                                "line 3: this is not valid DOT",
		"graph { A -- B; C }":                                    "no route joins C to A",
		"graph { A -- B } graph { B -- C }":                      "it has 2 graphs",
		"graph { 1 -- 2; 2 -- 3; 3 -- n1 }":                      "would both be named n1",
		"graph" + nested(100, "A -- B") + "\n":                   "nested more than 64 deep",
	} {
		if got, _, err := buildTopology(spec.Settings{"topology": edgeFile(t, text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, %v; want %s", text, got, err, want)
		}
	}
}

func nested(depth int, body string) string {
	return strings.Repeat("{", depth) + body + strings.Repeat("}", depth)
}

// Names that look like headings, titles, numbers and links are what could mislead a reader.
func TestWrittenTreesAreReadRightOrRefused(t *testing.T) {
	pool := []string{"a", "b", "u", "v", "source", "to", "node1", "node2", "1", "2", "3", "sw-1", "sw-2", "rack-a",
		"New York", "Node 1", "edge 1", "link", "Paris, TX", "db:5432", "10.0.0.1:80", "x_1", "2.5", "core network"}
	rng := rand.New(rand.NewPCG(1, 1))
	refused := 0
	const cases = 500
	for range cases {
		rng.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
		names := pool[:3+rng.IntN(3)]
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = rune(",;\t"[rng.IntN(3)])
		width := 2 + rng.IntN(2)
		var rows [][]string
		if rng.IntN(2) == 0 {
			rows = append(rows, []string{"source", "target", "weight"}[:width])
		}
		var want []string
		for i := 1; i < len(names); i++ {
			row := []string{names[i], names[rng.IntN(i)], strconv.Itoa(1 + rng.IntN(3))}[:width]
			rows = append(rows, row)
			want = append(want, `"`+row[0]+`"-"`+row[1]+`":`+strings.Join(row[2:], ""))
		}
		if err := writer.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		_, meant, err := buildTopology(spec.Settings{"topology": strings.Join(want, ",")})
		if err != nil {
			t.Fatal(err)
		}
		_, got, err := buildTopology(spec.Settings{"topology": edgeFile(t, text.String())})
		if err != nil {
			refused++
		} else if got["topology"] != meant["topology"] {
			t.Errorf("%q is read as %s", text.String(), got["topology"])
		}
	}
	if refused > cases/20 {
		t.Errorf("%d of %d lists are refused", refused, cases)
	}
}

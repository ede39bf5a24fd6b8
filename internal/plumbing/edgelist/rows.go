package edgelist

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
)

// A row is a line that has been split into cells. It has no empty cell at its end.
type row struct {
	line  int
	text  string
	cells []string
	// separator is the file's, or 0 if the line was split into words.
	separator rune
	directed  bool
	// attributes is the dictionary with which networkx ends a line, or "".
	attributes string
	// doubt, if set, says how to write a line that has two readings. A heading settles it.
	doubt string
}

func (r row) cell(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

func (r row) listsNodes() bool { return strings.EqualFold(r.cell(0), nodesWord) }

var (
	quoted = plain.Pattern(`"[^"]*"`)
	// A comment is a whole line, or starts at a # that has a space on either side.
	wholeComment = plain.Pattern(`^\s*("?#|%|//)`)
	endComment   = plain.Pattern(`#(\s|$)|\s(#[^\d\s]|//)`)
	cellError    = plain.Pattern(`^\s*"?#(N/A|[A-Z/0]+[!?])`) // a spreadsheet's, which is no comment
	dictionary   = plain.Pattern(`\{(\s*'.*)?\}\s*$`)
	namesSep     = plain.Pattern(`(?i)^"?sep=(.)"?$`)
)

// unquoted blanks out what is in quotes, and keeps every offset.
func unquoted(text string) string {
	return quoted().ReplaceAllStringFunc(text, func(q string) string { return strings.Repeat(`"`, len(q)) })
}

func withoutComment(line string) string {
	if wholeComment().MatchString(line) && !cellError().MatchString(line) {
		return ""
	}
	at := endComment().FindStringIndex(unquoted(line))
	if at == nil || cellError().MatchString(line[at[0]:]) {
		return line
	}
	return line[:at[0]]
}

// separatorOf returns the separator that most lines have, or 0. A comma comes
// last, since beside another separator it is part of a name or a number.
func separatorOf(lines []string) (separator rune) {
	const candidates = "\t;|,"
	counts := map[rune]int{}
	for _, line := range lines {
		line = unquoted(strings.TrimSpace(line))
		for _, candidate := range candidates {
			if strings.ContainsRune(line, candidate) {
				counts[candidate]++
			}
		}
	}
	for _, candidate := range candidates {
		if counts[candidate] > counts[separator] {
			separator = candidate
		}
	}
	return separator
}

// split turns the lines of a file into rows, without comments, empty rows or an empty margin.
func (list *List) split(lines []string) ([]row, error) {
	var separator rune
	if m := namesSep().FindStringSubmatch(lines[0]); m != nil { // Excel's way to name the separator
		separator = []rune(m[1])[0]
		lines[0] = ""
	}
	attributes := make([]string, len(lines))
	inCell := false // a quoted cell may have several lines
	for i, line := range lines {
		line = norm.NFKC.String(line) // keyboards have several ways to type one digit or accent
		if !inCell {
			line = withoutComment(line)
		}
		inCell = inCell != (strings.Count(line, `"`)%2 == 1)
		attributes[i] = dictionary().FindString(line)
		lines[i] = strings.TrimSuffix(line, attributes[i])
	}
	if separator == 0 {
		separator = separatorOf(lines)
	}
	rows, err := list.splitAt(separator, lines)
	for i := range rows {
		r := &rows[i]
		r.attributes = attributes[r.line-1]
		if r.attributes != "" {
			r.doubt = "" // networkx writes two names, and nothing else
		}
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return len(r.cells) == 0 })
	dropMargin(rows)
	return rows, err
}

func (list *List) splitAt(separator rune, lines []string) (rows []row, _ error) {
	if separator == 0 {
		for i, line := range lines {
			rows = append(rows, splitWords(i+1, line, false))
		}
		return rows, nil
	}
	reader := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // or it would swallow empty cells
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, list.Errorf(bad.StartLine, "%w", bad.Err)
		}
		if err != nil {
			return nil, list.Errorf(1, "%w", err)
		}
		line, _ := reader.FieldPos(0)
		rows = append(rows, newRow(line, lines[line-1], cells, separator))
	}
}

var (
	joinedThenCost = plain.Pattern(`^[^\s",;-]+[ -]+[^\s",;-]+ *[\t,;|] *\d+(\.\d+)?$`)
	wordsThenComma = plain.Pattern(`^[^\s",]+ +[^\s",]+ +\d+,\d+$`)
)

func newRow(line int, text string, cells []string, separator rune) row {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 1 { // a line in words, which a spreadsheet may have padded
		words := splitWords(line, cells[0], false)
		if words.listsNodes() || words.directed || !strings.ContainsRune(text, separator) || strings.Contains(cells[0], "--") {
			return words
		}
	}
	r := row{line: line, text: strings.TrimSpace(text), cells: cells, separator: separator}
	if joinedThenCost().MatchString(r.text) || wordsThenComma().MatchString(r.text) {
		r.doubt = `use one separator between both nodes and the cost, or add a heading such as "from,to"`
	}
	return r
}

// dropMargin removes the first columns if they are empty in every row of a table.
func dropMargin(rows []row) {
	margin := -1
	for _, r := range rows {
		indent := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
		if len(r.cells) > 1 && r.separator != 0 && (margin < 0 || indent < margin) {
			margin = indent
		}
	}
	for i, r := range rows {
		if margin > 0 && len(r.cells) > margin && r.separator != 0 {
			rows[i].cells = r.cells[margin:]
		}
	}
}

var (
	word = plain.Pattern(`"[^"]*"|[^\s:"]+`)
	// Between spaces, a word keeps its colons, as an address with a port does.
	spacedWord = plain.Pattern(`"[^"]*"|[^\s:"]+(:+[^\s:"]+)*`)
	oneColon   = plain.Pattern(`^([^\s:"]+\s+[^\s:"]+:|[^\s:"]+:[^\s:"]+\s+)[\d.]+$`)
	twoWords   = plain.Pattern(`^\S*[^\s:]\s+[^\s:]`)
	// An arrow, a dash or a hyphen with spaces round it joins two names that may have hyphens of their own.
	arrow = plain.Pattern(`^\s*("[^"]*"|[^\s"]+?)(\s*(?:<?-+>|--+|[→↔—])\s*|\s+[-–]\s+)(.*)$`)
	// A bare hyphen can join only names that have none.
	hyphen = plain.Pattern(`^\s*("[^"]*"|[^\s":-]+)\s*-\s*((?:"[^"]*"|[^\s":-]+)(\s*:.*|\s+\d[\d.]*)?)\s*$`)
)

// splitWords splits a line at spaces and colons, and at a link's hyphen or arrow.
// In a file, "A-B 2" may be a link with its cost, or a link between the nodes A-B and 2.
// It is taken for the second, with a doubt. In an inline list, it is the first.
func splitWords(line int, text string, inline bool) row {
	r := row{line: line, text: strings.TrimSpace(text)}
	if m := arrow().FindStringSubmatch(text); m != nil && !strings.HasPrefix(text, nodesWord+":") {
		text = m[1] + " " + m[3]
		r.directed = strings.ContainsAny(m[2], ">→")
	} else if m := hyphen().FindStringSubmatch(text); m != nil {
		if inline || m[3] == "" || strings.Contains(m[3], ":") {
			text = m[1] + " " + m[2]
		} else {
			r.doubt = `write "A-B:2" for a link and its cost, or put quotes round a name with a hyphen`
		}
	}
	cell := word
	if !inline && r.text == strings.TrimSpace(text) && !strings.HasPrefix(text, nodesWord+":") && twoWords().MatchString(unquoted(r.text)) {
		cell = spacedWord
		if oneColon().MatchString(r.text) {
			r.doubt = `put a space before a cost, or quotes round a name with a colon`
		}
	}
	for _, w := range cell().FindAllString(text, -1) {
		r.cells = append(r.cells, strings.Trim(w, `"`))
	}
	return r
}

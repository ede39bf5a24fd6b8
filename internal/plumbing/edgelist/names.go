package edgelist

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
)

var (
	validName = plain.Pattern(`^[\pL\pM\pN_.,:/@&+'’() –-]+$`)
	bareName  = plain.Pattern(`^[\pL\pM\pN_.]+$`)
	numbered  = plain.Pattern(`^n?(\d{1,9})$`)
)

// ParseName checks the name of a node. It turns a number, such as 3, into n3.
func ParseName(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", fmt.Errorf(`%q is not in UTF-8: save the file in that encoding, which Excel calls "CSV UTF-8"`, text)
	}
	name := strings.Join(strings.Fields(text), " ")
	if !validName().MatchString(name) || strings.Trim(name, "-–") == "" || strings.EqualFold(name, nodesWord) {
		return "", fmt.Errorf("%q cannot name a node: use letters, digits, spaces and _.,:/@&+'()-", text)
	}
	if n, ok := Number(name); ok {
		return fmt.Sprint("n", n), nil
	}
	return name, nil
}

// Number returns the number of a node that is named by one.
func Number(name string) (int, bool) {
	m := numbered().FindStringSubmatch(name)
	if m == nil {
		return 0, false
	}
	n, _ := strconv.Atoi(m[1]) // nine digits fit
	return n, true
}

// floatSpelling matches a number as a table of floats has it, such as 2.0 or 2E+00.
var floatSpelling = plain.Pattern(`^\d+([.,]0+)?$|^\d([.,]\d+)?[eE]\+\d+$`)

// unifyNumbers gives 2 and 2.0 one name, if every node is a whole number. Beside 2.1, the name 2.0 is no number.
func (list *List) unifyNumbers() {
	var ends []*string
	for i := range list.Nodes {
		ends = append(ends, &list.Nodes[i])
	}
	for i := range list.Links {
		ends = append(ends, &list.Links[i].From, &list.Links[i].To)
	}
	unified := make([]string, len(ends))
	for i, name := range ends {
		text := strings.TrimPrefix(*name, "n")
		number, _ := parseNumber(text)
		if !floatSpelling().MatchString(text) || number != math.Trunc(number) || number >= 1e9 {
			return
		}
		unified[i] = fmt.Sprint("n", int(number))
	}
	for i, name := range ends {
		*name = unified[i]
	}
}

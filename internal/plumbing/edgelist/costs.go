package edgelist

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
)

// grouped matches a number whose thousands are marked in a way that cannot be a decimal mark.
var grouped = plain.Pattern(`^(\d{1,3}(?:,\d{3})+)(\.\d+)$|^(\d{1,3}(?:\.\d{3})+)(,\d+)$|^(\d{1,3}(?:[\pZ'’]\d{3})+)([.,]\d+)?$`)

// parseNumber reads a number with a decimal point or comma.
func parseNumber(text string) (float64, error) {
	if grouped().MatchString(text) {
		whole := grouped().ReplaceAllString(text, "$1$3$5")
		text = punctuation().ReplaceAllString(whole, "") + text[len(whole):]
	}
	return strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
}

// ParseCost reads the cost of a link, which is 1 if the text is empty.
func ParseCost(text string) (float64, error) {
	if text == "" {
		return 1, nil
	}
	cost, err := parseNumber(text)
	if inRange := cost > 0 && cost <= highestCost; err != nil || !inRange {
		return 0, fmt.Errorf("the cost %q is not a number above 0 and up to %g", text, highestCost)
	}
	return cost, nil
}

var (
	attributeCost = plain.Pattern(`(?i)['"](?:cost|weight)['"]:\s*(?:np\.\w+\()?'?([^,})']*)`)
	// In 1,200 and 1.200, the mark may be a decimal one, or that of thousands.
	eitherMark  = plain.Pattern(`^[1-9]\d{0,2}([.,])\d{3}$`)
	decimalMark = plain.Pattern(`([.,])\d+$`)
)

// decimalMarkOf returns the decimal mark of those costs that leave no doubt of it, or "" if they have none or both.
func decimalMarkOf(rows []row, c columns) (mark string) {
	for _, r := range rows {
		m := decimalMark().FindStringSubmatch(r.cell(c.cost))
		if m == nil || eitherMark().MatchString(r.cell(c.cost)) {
			continue
		}
		if mark != "" && mark != m[1] {
			return ""
		}
		mark = m[1]
	}
	return mark
}

func (r row) cost(c columns) (float64, error) {
	text := r.cell(c.cost)
	if r.attributes != "" && text != "" {
		return 0, fmt.Errorf("%q has more than two names before its attributes: write the file with a delimiter that no name has", r.text)
	}
	if m := attributeCost().FindStringSubmatch(r.attributes); m != nil {
		return ParseCost(m[1])
	}
	if m := eitherMark().FindStringSubmatch(text); m != nil {
		usual := "."
		if r.separator == ';' { // spreadsheets use it where the comma is the decimal mark
			usual = ","
		}
		switch mark := m[1]; {
		case mark == cmp.Or(c.decimalMark, usual):
		case c.decimalMark != "":
			text = strings.Replace(text, mark, "", 1)
		default:
			return 0, fmt.Errorf("the cost %q can be read in two ways: leave out a mark of thousands, or write a decimal mark as %q", text, usual)
		}
	}
	cost, err := ParseCost(text)
	if err != nil && r.separator == 0 && !strings.ContainsAny(text, "0123456789") {
		return 0, fmt.Errorf("%w; put quotes round a name with a space in it, and # before a title", err)
	}
	return cost, err
}

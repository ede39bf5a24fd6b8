// Package plain words text for people, and keeps users' text harmless.
package plain

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Line escapes all that would break a line or steer a terminal.
func Line(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Count writes a number with its noun, such as "1,024 states".
func Count[N int | int64](n N, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

// Settings lists parameters as NAME=VALUE, in order.
func Settings(parameters map[string]string) (settings []string) {
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		settings = append(settings, name+"="+parameters[name])
	}
	return settings
}

// Lines is like Line, but keeps line breaks and tabs.
func Lines(text string) string {
	return steering().ReplaceAllStringFunc(text, Line)
}

var steering = Pattern(`[^\n\t]+`)

// Cell keeps a spreadsheet from reading text as a formula.
func Cell(text string) string {
	text = Line(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

var unsafeInName = Pattern(`[^\w-]+`)

// FileName turns text into a short name that every system allows.
func FileName(text string) string {
	const longest = 80
	name := unsafeInName().ReplaceAllString(text, "-")
	return name[:min(len(name), longest)]
}

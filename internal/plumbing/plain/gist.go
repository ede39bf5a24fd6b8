package plain

import (
	"strings"
)

var firstClause = Pattern(`(?s)^([^\n]{12,140}?)(?:[:.;] |\n)(.*)$`)

// Gist splits a long summary into the few words that say what went wrong, and the rest.
func Gist(summary string) (gist, rest string) {
	const short = 90
	if parts := firstClause().FindStringSubmatch(summary); parts != nil && (len(summary) > short || strings.Contains(summary, "\n")) {
		return parts[1], parts[2]
	}
	return summary, ""
}

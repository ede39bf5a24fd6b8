package plain

import (
	"runtime"
	"strings"
)

var (
	// PowerShell splits a flag with one dash at a dot or a colon, and makes a list at a comma.
	bareWord = Pattern(`^(--|-[\w=/+-]+$|[\w./=:+])[\w./=:+-]*$`)
	// PowerShell takes curly quotes for straight ones.
	singleQuote  = Pattern(`['‘’‚‛]`)
	notInDoubles = Pattern("[\"“”„$`\\\\!]")
)

// Command joins words into a line that a POSIX shell and PowerShell both split into the same
// words. A word that they cannot quote alike is quoted for the usual shell of this system.
func Command(words ...string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, quote(word, runtime.GOOS == "windows"))
	}
	return strings.Join(quoted, " ")
}

func quote(word string, forPowerShell bool) string {
	switch {
	case bareWord().MatchString(word):
		return word
	case singleQuote().MatchString(word) && !notInDoubles().MatchString(word):
		return `"` + word + `"`
	case forPowerShell:
		return "'" + singleQuote().ReplaceAllString(word, "$0$0") + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

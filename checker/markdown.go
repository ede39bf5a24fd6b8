package checker

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/roamcheck/roamcheck/internal/plain"
)

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$@#]")

// WriteMarkdown writes a table of verdicts. Its links assume that it lies beside the traces.
func WriteMarkdown(w io.Writer, results []*Result) error {
	text := func(s string) string { return markup.ReplaceAllString(plain.Line(s), `\$0`) }
	var b strings.Builder
	b.WriteString("# Verification report\n\n| Model | Mode | Parameters | Covered | Property | Verdict | Detail |\n|---|---|---|---|---|---|---|\n")
	for _, r := range results {
		head := []string{text(r.Model), string(r.Mode), text(strings.Join(r.Settings(), " ")), r.Coverage()}
		for _, f := range r.Properties {
			verdict := string(f.Verdict)
			if f.Path != "" {
				verdict += fmt.Sprintf(" ([trace](%s))", filepath.Base(f.Path))
			}
			fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", strings.Join(head, " | "), text(f.Name), verdict, text(f.Detail()))
			clear(head)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

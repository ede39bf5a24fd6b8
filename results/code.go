package results

import (
	"fmt"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
)

// A Package says how many of a Go package's statements the runs of programs reached.
type Package struct {
	Path       string `json:"path"`
	Statements int    `json:"statements"`
	Reached    int    `json:"reached"`
}

// CodeReached says what share of the statements in [Result.Code] the runs reached. It is "" if none were counted.
func (r *Result) CodeReached() string {
	var statements, reached int
	for _, p := range r.Code {
		statements += p.Statements
		reached += p.Reached
	}
	if statements == 0 {
		return ""
	}
	where := plain.Count(len(r.Code), "package")
	if len(r.Code) == 1 {
		where = r.Code[0].Path
	}
	return fmt.Sprintf("%.1f%% of %s in %s", 100*float64(reached)/float64(statements), plain.Count(statements, "statement"), where)
}

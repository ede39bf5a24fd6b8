package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
)

// Coverage says how much was explored.
func (r *Result) Coverage() string {
	switch r.Mode {
	case ModeCheck:
		return plain.Count(r.States, "state") + ", " + plain.Count(r.Transitions, "transition")
	case ModeFuzz:
		return plain.Count(r.Runs, "run") + ", " + plain.Count(r.Steps, "step")
	}
	return plain.Count(r.Steps, "step")
}

// Happenings lists the kinds of step that random runs took, with their counts.
func (r *Result) Happenings() string {
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(r.Events)) {
		counts = append(counts, kind+" "+humanize.Comma(r.Events[kind]))
	}
	return strings.Join(counts, ", ")
}

// Assumed lists what every verdict assumes, and then what only some do, after their names.
func (r *Result) Assumed() []string {
	var texts []string
	names := map[string][]string{}
	for _, f := range r.Properties {
		for _, a := range f.Assumptions {
			if names[a] == nil {
				texts = append(texts, a)
			}
			names[a] = append(names[a], f.Name)
		}
	}
	for i, a := range texts {
		texts[i] = "for " + strings.Join(names[a], ", ") + ": " + a
	}
	return slices.Concat(r.Assumptions, texts)
}

// Detail says in a line what stands behind the verdict.
func (f *Finding) Detail() string {
	switch {
	case f.Verdict == Violated && f.Length != nil:
		return fmt.Sprintf("in %s: %s", plain.Count(*f.Length, "step"), f.Reason)
	case !f.Verdict.Holds():
		return f.Reason
	case f.Worst != nil:
		return f.Statement() + "; " + f.Tightness()
	}
	return f.Statement()
}

// Statement is the claim, with its formula if it has one.
func (f *Finding) Statement() string {
	if f.Formula == "" {
		return f.Claim
	}
	return fmt.Sprintf("%s (%s)", f.Claim, f.Formula)
}

// Tight reports whether the finding is on a bound that holds, and that some run reaches.
func (f *Finding) Tight() bool {
	return f.Verdict.Holds() && f.Worst != nil && f.Limit != nil && *f.Worst == *f.Limit
}

// Tightness says how near some run came to a bound. It is "" if that is not known.
func (f *Finding) Tightness() string {
	switch {
	case f.Worst == nil:
		return ""
	case f.Tight():
		return fmt.Sprintf("the worst reached is %d, so the bound is tight", *f.Worst)
	case f.Verdict == Proved && f.Limit != nil:
		return fmt.Sprintf("the worst reached is %d, so the bound is not tight at this size", *f.Worst)
	}
	return fmt.Sprintf("the worst reached is %d", *f.Worst)
}

// String gives the verdicts, and all that they assume.
func (r *Result) String() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	line := func(cells ...string) {
		for i := range cells {
			cells[i] = plain.Line(cells[i])
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	line(fmt.Sprintf("%s %s: %s (%s, %.2f s)", r.Mode, r.Model, r.Verdict, r.Coverage(), r.Seconds))
	if len(r.Parameters) > 0 {
		line("  with " + strings.Join(r.Settings(), " "))
	}
	for _, f := range r.Properties {
		detail, _, _ := strings.Cut(f.Detail(), "\n") // the story has the rest
		line("  "+string(f.Verdict), f.Name, detail)
	}
	if len(r.Unchecked) > 0 {
		line("  not checked: " + strings.Join(r.Unchecked, ", "))
	}
	if len(r.Faults) > 0 {
		line("  allowed: " + r.Exposure())
	}
	for _, a := range r.Assumptions {
		line("  assumed: " + a)
	}
	for _, a := range r.Assumed()[len(r.Assumptions):] {
		line("  assumed " + a)
	}
	var reductions []string
	for _, f := range r.Properties {
		if f.Reduction != "" && !slices.Contains(reductions, f.Reduction) {
			reductions = append(reductions, f.Reduction)
			line("  symmetry, for " + f.Name + ": " + f.Reduction)
		}
	}
	if len(r.Omitted) > 0 {
		line("  left out of the state: " + strings.Join(r.Omitted, ", "))
	}
	if len(r.Events) > 0 {
		line(fmt.Sprintf("  seed %d; events: %s", r.Seed, r.Happenings()))
	}
	if reached := r.CodeReached(); reached != "" {
		line("  reached: " + reached)
	}
	for _, note := range r.Notes {
		line("  note: " + note)
	}
	if r.Advice != "" {
		line("  advice: " + r.Advice)
	}
	for _, f := range r.Properties {
		if f.Path != "" {
			line("  trace of " + f.Name + ": " + f.Path)
		}
	}
	_ = w.Flush() // a builder cannot fail
	return b.String()
}

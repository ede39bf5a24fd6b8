package campaign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/verdict"
	"github.com/roamcheck/roamcheck/internal/program/cover"
	"github.com/roamcheck/roamcheck/results"
)

// A Share is what one shard found. Its verdicts alone would not add up: it may
// have missed a situation that another reached, or had no turn to judge a property.
type Share struct {
	Result *results.Result `json:"result"`
	// Evidence holds what the runs showed of each of the model's properties, in the result's order.
	Evidence []evidence `json:"evidence"`
	// Unmet is what the runs have all lacked for a pass to mean something.
	Unmet semantics.Unmet `json:"unmet,omitempty"`
	// CodeNotes are the result's notes on the source code. The others follow from the sums.
	CodeNotes []string `json:"codeNotes,omitempty"`
	// CutShort says what ended the runs early, unless that was a failure.
	CutShort string `json:"cutShort,omitempty"`
	// Stages holds the sums along the way, and EndedAt the number of runs, in all shards, after which it meant to stop.
	Stages  []stage `json:"stages,omitempty"`
	EndedAt int     `json:"endedAt,omitempty"`
	// Profile says which blocks of code its runs of programs reached.
	Profile cover.Profile `json:"profile,omitempty"`
}

func (c *campaign) share() *Share {
	s := &Share{Result: c.result, Evidence: c.evidence, CutShort: c.cutShort, Stages: c.stages, EndedAt: c.endedAt, Profile: c.profile}
	if c.unmet != nil {
		s.Unmet = *c.unmet
	}
	return s
}

// A merger joins the shares of one campaign. It needs no model, so it can join
// what an older program found.
type merger struct {
	tally
	shares []*Share
	result *results.Result
}

// merge joins some shares, of which there must be one at least. If others are
// missing or were cut short, gap says so, and no property passes.
//
// The verdicts and counts are those of one [Run], with one exception: if a shard
// broke another property after that would have ended, the result has the
// violation, all the runs that were made, and a note.
func merge(shares []*Share, gap string) (*results.Result, error) {
	m := merger{shares: shares, result: undecided(shares[0].Result)}
	r := m.result
	m.evidence = make([]evidence, len(r.Properties))
	var seconds float64
	for _, s := range shares {
		if err := m.absorb(s); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Model, err)
		}
		seconds += s.Result.Seconds
	}
	if gap == "" {
		m.rewind()
		if planned := int64(r.Planned); m.runs > planned || m.runs < planned && len(m.failed()) == 0 && m.doubter() == nil {
			return nil, fmt.Errorf("%s: the shards count %d runs, but %d were planned", r.Model, m.runs, planned)
		}
	}
	m.finished = m.runs == int64(r.Planned)
	m.enter(r)
	m.joinCoverage()
	m.judgeAll(gap)
	m.withdrawVacuous(r)
	m.takeDoubts()
	verdict.Conclude(r, time.Duration(seconds*float64(time.Second)))
	r.Roamcheck = shares[0].Result.Roamcheck
	return r, nil
}

// undecided returns a shard's result as it was before any run.
func undecided(shard *results.Result) *results.Result {
	r := *shard
	r.Shard = ""
	r.Notes = nil
	r.Properties = nil
	for _, f := range claimed(shard) {
		r.Properties = append(r.Properties, &results.Finding{
			Name: f.Name, Verdict: results.Incomplete, Claim: f.Claim, Situation: f.Situation, Assumptions: f.Assumptions,
			Limit: f.Limit, Formula: f.Formula,
		})
	}
	return &r
}

// claimed returns the findings on the model's own properties.
func claimed(r *results.Result) []*results.Finding {
	return slices.DeleteFunc(slices.Clone(r.Properties), func(f *results.Finding) bool { return f.Name == semantics.WellBehaved })
}

// absorb adds the counts and the evidence of a share.
func (m *merger) absorb(s *Share) error {
	r := s.Result
	sameClaim := func(a, b *results.Finding) bool { return a.Name == b.Name && a.Claim == b.Claim }
	if !maps.Equal(r.Parameters, m.result.Parameters) || len(s.Evidence) < len(m.evidence) || !slices.EqualFunc(claimed(r), m.result.Properties, sameClaim) {
		return fmt.Errorf("shard %s has other parameters or properties than the rest", cmp.Or(r.Shard, "1/1"))
	}
	m.runs += r.Runs
	m.steps += r.Steps
	m.addNamedEvents(r.Events)
	if r.Runs > 0 {
		m.addUnmet(s.Unmet)
	}
	m.result.Omitted = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.result.Omitted, r.Omitted))))
	m.result.Assumptions = union(m.result.Assumptions, r.Assumptions)
	for i := range m.evidence {
		m.evidence[i].add(s.Evidence[i])
	}
	return nil
}

// rewind takes back the runs that shards made after the stage with which the
// first of them ended. It leaves them if they broke another property.
func (m *merger) rewind() {
	sum, settled, ok := commonStage(m.shares)
	if !ok {
		return
	}
	for _, name := range m.failed() {
		if !slices.Contains(settled, name) {
			m.result.Notes = append(m.result.Notes, "one unsharded campaign would have ended before the run that broke "+name)
			return
		}
	}
	m.runs, m.steps, m.events = sum.runs, sum.steps, sum.events
	for i, f := range m.result.Properties {
		m.evidence[i].Outside = slices.Contains(settled, f.Name)
	}
}

// joinCoverage says what code the runs of all the shards have reached.
func (m *merger) joinCoverage() {
	var all []cover.Profile
	for _, s := range m.shares {
		if s.Profile != nil {
			all = append(all, s.Profile)
		}
	}
	union, sameCode := cover.Union(all...)
	if !sameCode {
		m.result.Notes = append(m.result.Notes, "the coverage of the code is unknown: the shards counted different code")
	}
	m.result.Code = union.Summary()
}

// failed names the properties that some shard broke, or suspects to be broken.
func (m *merger) failed() (names []string) {
	for _, f := range m.result.Properties {
		names = append(names, f.Name)
	}
	return slices.DeleteFunc(append(names, semantics.WellBehaved), func(name string) bool { return m.bestFailure(name) == nil })
}

// bestFailure returns the shortest violation of a property, or else the shortest suspicion of one, or nil.
func (m *merger) bestFailure(property string) *results.Finding {
	for _, wanted := range []results.Verdict{results.Violated, results.Incomplete} {
		var found []*results.Finding
		for _, s := range m.shares {
			if f := s.Result.Finding(property); f != nil && f.Verdict == wanted && f.Trace != nil {
				found = append(found, f)
			}
		}
		if len(found) > 0 {
			return slices.MinFunc(found, func(a, b *results.Finding) int { return len(a.Trace.Steps) - len(b.Trace.Steps) })
		}
	}
	return nil
}

func (m *merger) judgeAll(gap string) {
	defect := m.bestFailure(semantics.WellBehaved)
	for i, f := range m.result.Properties {
		switch failure := m.bestFailure(f.Name); {
		case failure != nil:
			*f = *failure
		case defect != nil:
			f.Reason = verdict.EndedAtDefect
		case gap != "":
			f.Reason = gap
		default:
			m.judge(f, m.evidence[i])
			m.takeWorst(f, i)
		}
	}
	if defect != nil {
		m.result.Properties = append(m.result.Properties, defect)
	}
}

// takeWorst gives a bound that passed its trace, from the shard that made the run with the worst value.
func (m *merger) takeWorst(f *results.Finding, property int) {
	for _, s := range m.shares {
		own := s.Result.Properties[property]
		if f.Verdict == results.Passed && own.Worst != nil && s.Evidence[property].Run == m.evidence[property].Run {
			f.Worst = own.Worst
			f.Path = own.Path
			f.Trace = own.Trace
			f.Length = own.Length
		}
	}
}

// doubter returns the result of a shard that has withdrawn its verdicts because the code may not be deterministic, or nil.
func (m *merger) doubter() *results.Result {
	for _, s := range m.shares {
		if f := s.Result.Finding(semantics.WellBehaved); f != nil && f.Trace == nil {
			return s.Result
		}
	}
	return nil
}

// takeDoubts repeats what the shards have found in the source code, which no evidence of the runs shows.
func (m *merger) takeDoubts() {
	for _, s := range m.shares {
		m.result.Notes = union(m.result.Notes, s.CodeNotes)
	}
	doubter := m.doubter()
	if doubter == nil || m.result.Finding(semantics.WellBehaved) != nil {
		return
	}
	for _, f := range m.result.Properties {
		if f.Verdict.Holds() {
			verdict.Doubt(f)
		}
	}
	m.result.Properties = append(m.result.Properties, doubter.Finding(semantics.WellBehaved))
}

// union adds to a list the texts that it lacks.
func union(list, more []string) []string {
	for _, text := range more {
		if !slices.Contains(list, text) {
			list = append(slices.Clip(list), text)
		}
	}
	return list
}

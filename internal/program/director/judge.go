//go:build linux && (amd64 || arm64)

package director

import (
	"math"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/sched"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec/step"
)

// judge follows the goals of the properties.
type judge struct {
	goals      []*goal
	operations record.OperationSteps
	// concluding says that the final properties are being judged, which may take long.
	concluding bool
}

type goal struct {
	*semantics.Goal
	property *semantics.Property
	pending  bool
	// since is when it last became pending, or done.
	since time.Duration
	// lapsedAt is when it last became pending.
	lapsedAt time.Duration
}

func (d *director) startJudging() {
	d.operations = record.OperationSteps{}
	for i := range d.world.System.Properties {
		p := &d.world.System.Properties[i]
		d.report.Scores = append(d.report.Scores, sched.Score{Highest: math.MinInt})
		for j := range p.Goals {
			d.goals = append(d.goals, &goal{Goal: &p.Goals[j], property: p})
		}
	}
}

// afterStep records a step of the stand-ins, and ends the run if it breaks a property.
func (d *director) afterStep(kind step.Kind, defect *semantics.Defect) {
	d.writeCalls(kind)
	d.check(defect)
	d.operations.Observe(d.world, d.lines)
	d.check(semantics.Catch(func() {
		d.evaluate(false)
		for _, g := range d.goals {
			if pending := g.Pending(g.pending, d.world.Automata); pending != g.pending {
				g.pending = pending
				g.since = d.now()
				if pending {
					g.lapsedAt = d.now()
				}
			}
		}
	}))
}

// evaluate judges the properties that are final, or else all others that are about one state.
func (d *director) evaluate(final bool) {
	for i := range d.world.System.Properties {
		p, score := &d.world.System.Properties[i], &d.report.Scores[i]
		if p.Final != final || p.Form.Liveness() || score.Outside {
			continue
		}
		value := p.Evaluate(d.world.Automata)
		if value > score.Highest {
			score.Highest = value
			score.At = d.lines
		}
		score.Judged = true
		score.Unsure = score.Unsure || value == semantics.Unsure
		score.Outside = p.Outside(value)
		if score.Outside && p.Form != semantics.Sometimes {
			f := &wire.Failure{Property: p.Name, Reason: p.Explanation(d.world.Automata), History: p.HistoryIn(d.world.Automata)}
			if f.History != nil {
				d.operations.Place(f.History)
			}
			d.fail(f)
		}
	}
}

func (d *director) judgeHistories() {
	d.concluding = true
	d.check(semantics.Catch(func() { d.evaluate(true) }))
}

// conclude ends a run that has met all its goals.
func (d *director) conclude() {
	d.tellTime()
	d.judgeHistories()
	for i, p := range d.world.System.Properties {
		if p.Form.Liveness() {
			d.report.Scores[i] = sched.Score{Judged: true}
		}
	}
	d.finish()
}

package campaign

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/verdict"
	"github.com/roamcheck/roamcheck/internal/engine/watchdog"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/internal/program/reentry"
	"github.com/roamcheck/roamcheck/internal/program/runner"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/spec"
)

// errNoEntry says that a model has programs, and that no child process would find its way to it.
var errNoEntry = errors.New("programs cannot be run from here: use roamcheck.Fuzz, fuzz.Run or cli.Main")

// runAsEntry makes the caller's own call the one that child processes come to.
func runAsEntry(ctx context.Context, model spec.Model, o Options) (*Share, error) {
	return reentry.Work[*Share]{
		Do: func(model spec.Model) (*Share, error) { return Run(ctx, model, o) },
		Results: func(s *Share) []*results.Result {
			if s == nil {
				return nil
			}
			return []*results.Result{s.Result}
		},
	}.Anywhere(model)
}

// programs is the subject whose nodes are programs. Each run is a child process.
type programs struct {
	*campaign
	sys        *semantics.System
	properties []string
}

func (c *campaign) newPrograms(sys *semantics.System, properties []semantics.Property) *programs {
	p := &programs{campaign: c, sys: sys}
	for _, property := range properties {
		p.properties = append(p.properties, property.Name)
	}
	return p
}

func (p *programs) numbered(number int) runner.Case {
	return runner.Case{System: p.sys, Properties: p.properties, Plan: plan.Draw(p.sys, p.Seed, number)}
}

// until returns a context that ends soon after stopped returns true.
func until(stopped func() bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for ctx.Err() == nil && !stopped() {
			time.Sleep(watchdog.Tick / 4)
		}
		cancel()
	}()
	return ctx, cancel
}

func (p *programs) limited() bool { return p.limits.Stopped() != nil }

// audit has nothing to look for: every run is watched for defects.
func (*programs) audit() *failure { return nil }

// A run of programs costs thousands of a handler's steps just to start. So that the
// effort of go test still buys from 200 to 500 runs, each is charged within these bounds.
const leastCharge, mostCharge = TestSteps / 500, TestSteps / 200

func (p *programs) play(numbers iter.Seq[int], stopped func() bool, report func(*summary)) {
	ctx, cancel := until(stopped)
	defer cancel()
	for number := range numbers {
		run, err := p.numbered(number).Play(ctx)
		switch {
		case ctx.Err() != nil:
			report(&summary{number: number, halted: true})
		case err != nil:
			refusal := failure{property: semantics.WellBehaved, tell: func() error { return err }}
			report(&summary{number: number, broken: err.Error(), failures: []failure{refusal}})
			return
		default:
			report(p.summary(number, run))
		}
	}
}

func (p *programs) summary(number int, run *runner.Run) *summary {
	s := &summary{number: number, work: min(max(run.Work/2, leastCharge), mostCharge), events: run.Events, scores: run.Scores, unmet: run.Unmet}
	s.counters = run.Counters
	for _, count := range run.Events {
		s.steps += count
	}
	if run.Failure != nil {
		s.failures = []failure{{property: run.Failure.Property, tell: func() error { return p.tell(run) }}}
		if run.Failure.Slow {
			s.broken = "a run met a defect that takes seconds to show"
		}
	}
	return s
}

// tell shrinks and replays a run that failed, and gives its property the verdict.
func (p *programs) tell(run *runner.Run) error {
	ctx, cancel := until(p.limited)
	defer cancel()
	trace, err := runner.Confirm(ctx, run)
	if err == nil && trace.Violation {
		if small := runner.Shrink(ctx, p.model, run); small != run {
			if shorter, err := runner.Confirm(ctx, small); err == nil && shorter.Violation {
				trace = shorter
			}
		}
	}
	if err != nil && ctx.Err() == nil {
		return err
	}
	f := p.result.Finding(run.Failure.Property)
	if run.Breaks(semantics.WellBehaved) {
		verdict.EndAtDefect(p.result)
		f = &results.Finding{Name: semantics.WellBehaved, Claim: "no node panics, exits, deadlocks, races, spins or makes a real blocking call"}
		p.result.Properties = append(p.result.Properties, f)
	}
	f.Verdict = results.Incomplete
	if trace == nil {
		f.Reason = "a run broke it, but a limit came before that run was replayed"
		return nil
	}
	if trace.Violation {
		f.Verdict = results.Violated
	}
	f.Reason = trace.Summary
	verdict.Attach(f, trace)
	return nil
}

func (p *programs) showWorst(f *results.Finding, e evidence) {
	ctx, cancel := until(p.limited)
	defer cancel()
	f.Worst = &e.Highest
	if run, err := p.numbered(e.Run).Play(ctx); err == nil {
		trace := run.Trace(f.Name)
		trace.Steps = trace.Steps[:min(e.at, len(trace.Steps))]
		trace.Summary = fmt.Sprintf("the count reaches %d, its worst; the claim is %s", e.Highest, f.Claim)
		verdict.Attach(f, trace)
	}
}

// enterCoverage says in the result what code the runs have reached. It takes a moment, so no limit stops it.
func (c *campaign) enterCoverage() {
	var err error
	c.profile, err = runner.Cover(context.Background(), c.sys, c.counters)
	if err != nil {
		c.result.Notes = append(c.result.Notes, "the coverage of the code is unknown: "+err.Error())
	}
	c.result.Code = c.profile.Summary()
}

package campaign

import (
	"errors"
	"iter"

	"github.com/roamcheck/roamcheck/internal/engine/memo"
	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/sched"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/shrink"
	"github.com/roamcheck/roamcheck/internal/engine/watchdog"
	"github.com/roamcheck/roamcheck/spec"
)

// handlers is the subject whose nodes are handlers, which package sched runs.
type handlers struct {
	*campaign
	sys        *semantics.System
	properties []semantics.Property
	shrunk     []shrink.Case // the failures that have been told
}

// options are those under which a number always stands for the same run.
func (h *handlers) options(runner semantics.Runner, proceed func(cost int) bool) sched.Options {
	return sched.Options{Runner: runner, Strategy: h.strategy, BySteps: h.Steps > 0, FailFast: h.failFast, Proceed: proceed}
}

// Live objects run unchecked, so a campaign starts with a little work under the checks of a search.
const (
	auditRuns = 8
	auditWork = 1 << 20
)

func (h *handlers) audit() *failure {
	checks := memo.New(h.sys, h.limits)
	withinBudget := func(int) bool { return checks.Work <= auditWork && h.limits.Stopped() == nil }
	scheduler := sched.New(h.sys, h.properties, sched.Options{Runner: checks, Proceed: withinBudget})
	pass := func() (defect *failure) {
		for number := 0; number < auditRuns && defect == nil && withinBudget(0); number++ {
			_, defect = h.playUnder(checks, scheduler, number)
		}
		return defect
	}
	defect := pass()
	checks.Work = 0
	if defect == nil && h.limits.Stopped() == nil && checks.Recheck() {
		defect = pass()
	}
	h.result.Omitted = checks.Omitted()
	h.audits = append(h.audits, checks)
	return defect
}

// playUnder makes a run with a scheduler that works on a memo, and also returns any defect in the code.
func (h *handlers) playUnder(checks *memo.Runner, scheduler *sched.Scheduler, number int) (run *sched.Summary, defect *failure) {
	checks.Batch(func() { run = scheduler.Play(h.Seed, number) })
	for _, f := range run.Failures {
		if f.Defect == memo.Abandoned {
			return &sched.Summary{Halted: true}, nil
		}
		if f.Defect != nil {
			return run, new(h.failure(f, checks))
		}
	}
	return run, nil
}

// workOfStarting is about what it costs, in steps, to plan a run and to add it up.
const workOfStarting = 10

// workPerBeat is how many steps pass between two signs of life and looks at the limits, which cost a good part of a step.
const workPerBeat = 8

func (h *handlers) play(numbers iter.Seq[int], stopped func() bool, report func(*summary)) {
	for {
		number, err := h.playLive(numbers, stopped, report)
		if err == nil || stopped() {
			return
		}
		run := h.diagnose(number, err)
		report(run)
		if run.broken != "" {
			return
		}
	}
}

// playLive makes runs on live objects. If a step does not return, it returns the number of that run, and why.
func (h *handlers) playLive(numbers iter.Seq[int], stopped func() bool, report func(*summary)) (playing int, err error) {
	sandbox := &watchdog.Sandbox{}
	var work, nextBeat int64
	proceed := func(cost int) bool {
		work += int64(cost)
		if work < nextBeat {
			return true
		}
		nextBeat = work + workPerBeat
		sandbox.Enter()
		return !stopped()
	}
	sys, properties := h.ownSystem()
	scheduler := sched.New(sys, properties, h.options(nil, proceed))
	err = sandbox.Run(func() {
		for playing = range numbers {
			work = workOfStarting
			nextBeat = 0
			run := h.summary(playing, scheduler.Play(h.Seed, playing))
			sandbox.Leave()
			run.work = work
			run.unmet = sys.Unmet()
			report(run)
		}
	})
	return playing, err
}

// ownSystem builds the model again, so that what the closures of Build capture is not shared between workers.
func (h *handlers) ownSystem() (*semantics.System, []semantics.Property) {
	sys, err := record.Compile(h.model, spec.Large, h.sys.Settings())
	if err != nil { // Build is not deterministic, but its first system will do
		return h.sys, h.properties
	}
	var names []string
	for _, p := range h.properties {
		names = append(names, p.Name)
	}
	properties, _ := sys.Named(names...)
	sys.OrderVaries = h.sys.OrderVaries
	return sys, properties
}

// diagnose makes a run that did not return again under a memo, which can name the handler.
// If no handler is to blame, the step was only slow, as on a busy machine, and this run counts in its place.
func (h *handlers) diagnose(number int, cause error) *summary {
	broken := &summary{number: number, broken: "a step of a run " + cause.Error()}
	checks := memo.New(h.sys, h.limits)
	var work int64 = workOfStarting
	scheduler := sched.New(h.sys, h.properties, h.options(checks, func(cost int) bool {
		work += int64(cost)
		return h.limits.Stopped() == nil
	}))
	played, defect := h.playUnder(checks, scheduler, number)
	if defect != nil {
		broken.failures = []failure{*defect}
		return broken
	}
	if !errors.Is(cause, watchdog.ErrStuck) {
		return broken
	}
	run := h.summary(number, played)
	run.work = work
	run.unmet = h.sys.Unmet()
	return run
}

func (h *handlers) summary(number int, run *sched.Summary) *summary {
	s := &summary{number: number, steps: run.Steps, events: run.Events, scores: run.Scores, halted: run.Halted}
	for _, f := range run.Failures {
		s.failures = append(s.failures, h.failure(f, nil))
	}
	return s
}

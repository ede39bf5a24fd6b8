// Package campaign makes many numbered random runs of a model, and turns them into verdicts.
//
// The seed and its number decide a run, and the runs are added up in the order of
// their numbers. So a result depends neither on the workers nor on how the runs
// are split into shards. The package also stores each shard in a file, and merges those.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/memo"
	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/sched"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/verdict"
	"github.com/roamcheck/roamcheck/internal/engine/watchdog"
	"github.com/roamcheck/roamcheck/internal/program/cover"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/spec"
)

// The defaults of [Options].
const (
	DefaultRuns = 3000
	DefaultSeed = 1
)

// TestSteps is the effort of random runs in go test. The option Effort of the root package states it.
const TestSteps = 1_500_000

// Options adjust a campaign. They are those of package fuzz, which describes them.
type Options struct {
	Settings      spec.Settings
	Properties    []string
	Seed          uint64
	Runs          int
	Steps         int64
	Shard, Shards int
	KeepGoing     bool
	Workers       int
	Memory        int64
	Progress      func(runs int64)
}

func (o *Options) complete() error {
	o.Seed = cmp.Or(o.Seed, DefaultSeed)
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	if o.Shards == 0 {
		o.Shard, o.Shards = 1, 1
	}
	switch {
	case o.Runs < 0 || o.Steps < 0 || o.Workers < 0 || o.Memory < 0:
		return errors.New("runs, steps, workers and memory must be positive")
	case o.Shard < 1 || o.Shard > o.Shards:
		return fmt.Errorf("the shard must be from 1 to %d", o.Shards)
	case o.Steps > 0 && (o.Runs > 0 || o.Shards > 1):
		return errors.New("an effort in steps goes with neither a number of runs nor shards")
	}
	return nil
}

// A campaign is many runs of one model.
type campaign struct {
	Options
	tally
	model  spec.Model
	limits *watchdog.Limits
	result *results.Result
	// publish makes the result so far outlast work that has to be abandoned.
	publish func()

	// readsSource says that the verdicts are to depend on what the source shows of determinism.
	readsSource bool
	// failFast ends the campaign at the very step of its first failure.
	failFast bool
	// strategy, if set, replaces the scheduler's own.
	strategy sched.Strategy

	sys        *semantics.System // at the large size
	properties []semantics.Property
	large      subject
	audits     []*memo.Runner // those under which runs were checked for defects

	failures map[string]failure // for each property the first, or the first that is more than suspected
	stages   []stage
	profile  cover.Profile
	endedAt  int // the number of runs, in all shards, after which it meant to stop
}

// Runs make much garbage and keep little, so a campaign holds ballast that it never
// touches, which makes collections rarer. The pool spares short campaigns clearing it.
var ballast = sync.Pool{New: func() any { return new([16 << 20]byte) }}

// Run makes random runs until all are done, shortly after one fails, or until a
// limit comes. An error means bad input; all else is in the share.
func Run(ctx context.Context, model spec.Model, o Options) (*Share, error) {
	defer ballast.Put(ballast.Get())
	c := &campaign{Options: o, model: record.Traced(model), readsSource: true}
	share, err := c.within(ctx, c.run)
	if errors.Is(err, errNoEntry) {
		return runAsEntry(ctx, model, o)
	}
	return share, err
}

func (c *campaign) run() error {
	if c.limits.Stopped() == nil {
		if defect := c.large.audit(); defect != nil {
			c.failures[defect.property] = *defect
			return c.conclude()
		}
	}
	c.playAll()
	return c.conclude()
}

// within builds the model and does some work on it, all under the limits.
func (c *campaign) within(ctx context.Context, work func() error) (*Share, error) {
	began := time.Now()
	if err := c.complete(); err != nil {
		return nil, err
	}
	c.limits = watchdog.Start(ctx, c.Memory, nil)
	defer c.limits.Close()
	finished := make(chan *Share, 1)
	blank := &results.Result{Model: c.model.Name, Mode: results.ModeFuzz, Seed: c.Seed}
	result, err := verdict.Within(c.limits, blank, func(publish func(*results.Result)) (*results.Result, error) {
		c.publish = func() { publish(c.result) }
		if err := c.build(); err != nil {
			return nil, err
		}
		if err := work(); err != nil {
			return nil, fmt.Errorf("%s: %w", c.model.Name, err)
		}
		share := c.share()
		if c.readsSource {
			notes := len(c.result.Notes)
			verdict.JudgeCode(c.result, c.sys, c.limits, c.audits...)
			share.CodeNotes = c.result.Notes[notes:]
		}
		verdict.Conclude(c.result, time.Since(began))
		finished <- share
		return c.result, nil
	})
	if err != nil {
		return nil, err
	}
	select {
	case share := <-finished:
		return share, nil
	default: // the work was abandoned, and may still write to the campaign
		return &Share{Result: result, Evidence: make([]evidence, len(result.Properties)), CutShort: c.limits.Stopped().Error()}, nil
	}
}

func (c *campaign) build() (err error) {
	c.sys, err = record.Compile(c.model, spec.Large, c.Settings)
	if err != nil {
		return err
	}
	if c.sys.Programs != nil && c.sys.Programs.Entry == nil {
		return errNoEntry
	}
	if c.readsSource {
		c.Workers = verdict.PrepareCode(c.sys, c.limits, c.Workers)
	}
	c.result, c.properties, err = verdict.New(c.sys, results.ModeFuzz, c.Properties)
	if err != nil {
		return err
	}
	c.large = c.newSubject(c.sys, c.properties)
	if c.Steps == 0 {
		c.Runs = cmp.Or(c.Runs, DefaultRuns)
	}
	c.result.Seed = c.Seed
	c.result.Planned = c.Runs
	if c.Shards > 1 {
		c.result.Shard = fmt.Sprintf("%d/%d", c.Shard, c.Shards)
	}
	c.tally = tally{evidence: make([]evidence, len(c.properties)), allowed: c.sys.Faults}
	c.failures = map[string]failure{}
	c.publish()
	return nil
}

// playAll makes the runs of each size in turn.
func (c *campaign) playAll() {
	if reason := c.limits.Stopped(); reason != nil {
		c.cutShort = reason.Error()
		return
	}
	for _, size := range c.sizes() {
		if c.refuted() && !c.KeepGoing || !c.playSize(size) {
			return
		}
	}
	c.finished = true
}

// refuted reports whether some failure is more than suspected.
func (c *campaign) refuted() bool {
	for _, f := range c.failures {
		if !f.suspected {
			return true
		}
	}
	return false
}

// conclude tells the failures, and gives each other property its verdict.
func (c *campaign) conclude() error {
	c.enter(c.result)
	c.enterCoverage()
	c.publish()
	if err := c.tellFailures(); err != nil {
		return err
	}
	if _, defective := c.failures[semantics.WellBehaved]; defective {
		return nil
	}
	for i, p := range c.properties {
		if _, failed := c.failures[p.Name]; failed {
			continue
		}
		f := c.result.Properties[i]
		c.judge(f, c.evidence[i])
		if f.Verdict == results.Passed && p.Form == semantics.Bound {
			c.large.showWorst(f, c.evidence[i])
		}
	}
	c.withdrawVacuous(c.result)
	return nil
}

// tellFailures tells the failures of final properties late, since they are hard to shrink and
// often follow from the others. A defect in the code is last: telling another failure may bring one to light.
func (c *campaign) tellFailures() error {
	var names []string
	for _, final := range []bool{false, true} {
		for _, p := range c.properties {
			if p.Final == final {
				names = append(names, p.Name)
			}
		}
	}
	for _, name := range append(names, semantics.WellBehaved) {
		f, failed := c.failures[name]
		if !failed {
			continue
		}
		if err := f.tell(); err != nil {
			return err
		}
		c.publish()
	}
	return nil
}

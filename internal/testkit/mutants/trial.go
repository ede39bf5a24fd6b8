package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/fuzz"
	"github.com/roamcheck/roamcheck/internal/campaign"
	"github.com/roamcheck/roamcheck/internal/engine/sched"
	"github.com/roamcheck/roamcheck/traces"
)

// The trials. Each runs in a process of its own, in which the subject's edit is in force.
const (
	searchTrial  = "search"  // an exhaustive search
	fullTrial    = "full"    // the same with no reduction
	fuzzTrial    = "fuzz"    // a default campaign, with shrinking
	effortTrial  = "effort"  // the way to the first failure at the defaults of go test, from many seeds
	uniformTrial = "uniform" // the same under the uniform scheduler
)

const (
	seeds     = 10
	timeLimit = 10 * time.Minute
)

func searches(trial string) bool { return trial == searchTrial || trial == fullTrial }

// A result is what one trial found.
type result struct {
	Caught bool
	// Steps is the length of the trace, or else a median over the seeds.
	Steps int
	// Seeds is how many of them found the failure.
	Seeds int
	Trace *traces.Trace `json:",omitempty"`
	CPU   time.Duration
}

func (s subject) try(trial string) (result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	only := []string{s.property}
	random := fuzz.Options{Settings: settings(s.random), Properties: only}
	switch trial {
	case searchTrial, fullTrial:
		return s.judge(checker.Check(ctx, s.find(), checker.Options{
			Settings: settings(s.search), Properties: only, Memory: 2 << 30, Unreduced: trial == fullTrial,
		}))
	case fuzzTrial:
		return s.judge(fuzz.Run(ctx, s.find(), random))
	case effortTrial:
		return s.effort(ctx, random, nil)
	case uniformTrial:
		return s.effort(ctx, random, sched.Uniform())
	}
	return result{}, fmt.Errorf("there is no trial %q", trial)
}

// judge counts only a confirmed violation of the subject's own property.
func (s subject) judge(r *checker.Result, err error) (result, error) {
	if err != nil {
		return result{}, err
	}
	f := r.Finding(s.property)
	if f.Verdict != checker.Violated {
		return result{}, nil
	}
	return result{Caught: true, Steps: *f.Length, Trace: f.Trace}, nil
}

// effort gives the lower median over the seeds, with a miss counted as all the work that it took.
func (s subject) effort(ctx context.Context, o fuzz.Options, strategy sched.Strategy) (result, error) {
	var r result
	var steps []int
	o.Steps = *effort
	for i := range uint64(seeds) {
		o.Seed = i + 1
		p, err := campaign.Probe(ctx, s.find(), campaign.Options(o), strategy)
		if err != nil {
			return result{}, err
		}
		if p.CutShort != "" {
			return result{}, errors.New(p.CutShort)
		}
		steps = append(steps, int(p.Steps))
		if p.Broken == s.property {
			r.Seeds++
		}
	}
	slices.Sort(steps)
	r.Caught = r.Seeds >= seeds-1
	r.Steps = steps[seeds/2-1]
	return r, nil
}

package roamcheck

import (
	"fmt"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/spec"
)

// The defaults are fixed, so that a test does the same everywhere.
const (
	defaultRuns   = 200
	defaultMemory = 2 << 30
)

type config struct {
	settings   spec.Settings
	properties []string
	breaks     string
	runs       int
	seed       uint64
	memory     int64
	unreduced  bool
}

func configure(options []Option) config {
	c := config{settings: spec.Settings{}, runs: defaultRuns, memory: min(defaultMemory, checker.DefaultMemory())}
	for _, option := range options {
		option(&c)
	}
	return c
}

// An Option adjusts one test.
type Option func(*config)

// Set gives a parameter a value, such as 3 or "endless".
func Set[V ~int | ~string](name string, value V) Option {
	return func(c *config) {
		if c.settings[name] = fmt.Sprint(value); any(value) == spec.Endless {
			c.settings[name] = "endless"
		}
	}
}

// Only checks just the named properties.
func Only(properties ...string) Option { return func(c *config) { c.properties = properties } }

// Breaks turns the test around: it passes only if the property is refuted. It
// overrides [spec.Model.Breaks].
func Breaks(property string) Option { return func(c *config) { c.breaks = property } }

// Runs sets the number of random runs, by default 200.
func Runs(n int) Option { return func(c *config) { c.runs = n } }

// Seed picks other random runs.
func Seed(seed uint64) Option { return func(c *config) { c.seed = seed } }

// Memory sets the bytes that a search may use, by default 2 GiB.
func Memory(bytes int64) Option { return func(c *config) { c.memory = bytes } }

// Unreduced searches every state, without symmetry and without pooling old messages.
func Unreduced() Option { return func(c *config) { c.unreduced = true } }

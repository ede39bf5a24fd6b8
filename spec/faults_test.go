package spec_test

import (
	"strings"
	"testing"

	"github.com/roamcheck/roamcheck/spec"
)

func TestLimitsThatWouldDoNothingAreRefused(t *testing.T) {
	for want, declare := range map[string]func(*spec.System){
		"takes no nodes":          func(s *spec.System) { s.Allow(spec.Request, 1, 1, 0) },
		`cap "faults" names no`:   func(s *spec.System) { s.Cap("faults", 1, 1) },
		`"never" names no kind`:   func(s *spec.System) { s.Restrict("never", func(spec.State, spec.Occasion) bool { return false }) },
		"have no budget to allow": func(s *spec.System) { s.Allow(spec.Timer, 1, 1) },
	} {
		if _, err := (spec.Model{Build: declare}).Start(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

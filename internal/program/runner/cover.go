package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/cover"
	"github.com/roamcheck/roamcheck/internal/program/wire"
)

// Cover returns what some runs have reached, given the sum of their counters. If the
// running binary was built with -cover, the runs then count in its own coverage too.
func Cover(ctx context.Context, sys *semantics.System, sum cover.Counters) (profile cover.Profile, err error) {
	if len(sum) == 0 {
		return nil, nil
	}
	err = Case{System: sys}.inChild(ctx, wire.Order{Profile: sum.Encode()}, func(child exited) error {
		text, err := os.ReadFile(filepath.Join(child.folder, cover.ProfileName))
		if err != nil {
			return fmt.Errorf("no profile was written (%v)\n%s", child.err, lastLines(child.output)) //nolint:errorlint // it may be nil
		}
		_, profile, err = cover.Parse(text)
		if err != nil || built.request == nil {
			return err
		}
		return built.request.Deliver(child.folder)
	})
	return profile, err
}

//go:build !linux || !(amd64 || arm64)

package director

import (
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec"
)

// Serve is never reached here, since no child is started where programs cannot run.
func Serve(spec.Model, *wire.Order, func() bool) { panic("programs do not run on this system") }

// Refuse is never reached either.
func Refuse(*wire.Order, string) { panic("programs do not run on this system") }

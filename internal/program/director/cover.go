//go:build linux && (amd64 || arm64)

package director

import (
	"os"
	"path/filepath"
	"runtime/coverage"
	"syscall"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/internal/program/wire"
)

// startCoverage has the counters saved when the process ends, however it does.
// If the order is for a profile, it writes that and ends the process.
func startCoverage(order *wire.Order) {
	if order.Profile == nil {
		seeded.Runtime.SaveCounters(create(order.Counters))
		return
	}
	seeded.Runtime.LoadCounters(order.Profile)
	if err := coverage.WriteCountersDir(filepath.Dir(order.Record)); err != nil {
		panic(err)
	}
	syscall.Exit(0)
}

func create(path string) (fd int) {
	fd, err := syscall.Open(path, os.O_WRONLY|os.O_CREATE|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		panic(err)
	}
	return fd
}

package slog

import (
	"sync/atomic"
	"syscall"
)

var seededDefaults syscall.SeededLocal[atomic.Pointer[Logger]]

func seededDefault() *atomic.Pointer[Logger] {
	return seededDefaults.Get(&defaultLogger, func(own *atomic.Pointer[Logger]) { own.Store(defaultLogger.Load()) })
}

package log

import "syscall"

var seededLoggers syscall.SeededLocal[Logger]

func seededStd() *Logger {
	return seededLoggers.Get(std, func(own *Logger) {
		own.SetOutput(std.Writer())
		own.SetPrefix(std.Prefix())
		own.SetFlags(std.Flags())
	})
}

package expvar

import "syscall"

var seededMaps syscall.SeededLocal[Map]

func seededVars() *Map {
	return seededMaps.Get(&vars, func(own *Map) {
		vars.Do(func(entry KeyValue) { own.Set(entry.Key, entry.Value) })
	})
}

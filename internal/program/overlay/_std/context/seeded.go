package context

import _ "unsafe" // for go:linkname

//go:linkname seededPoint runtime.seededPoint
func seededPoint(pc uintptr)

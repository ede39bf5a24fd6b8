package atomic

import _ "unsafe" // for go:linkname

//go:linkname seededPoint runtime.seededPoint
func seededPoint(pc uintptr)

//go:linkname seededCount runtime.seededCount
//go:noescape
func seededCount(addr *uint32, value uint32, add bool) bool

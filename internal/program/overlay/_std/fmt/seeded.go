package fmt

import "unsafe"

//go:linkname seededIdentity runtime.seededIdentity
func seededIdentity(p unsafe.Pointer) uint64

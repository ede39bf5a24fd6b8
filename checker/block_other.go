//go:build !linux

package checker

func mapMemory(int) []byte { return nil }

func unmapMemory([]byte) {}

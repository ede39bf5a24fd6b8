package main

import (
	"testing"

	"github.com/roamcheck/roamcheck"
)

func TestLockIsRefuted(t *testing.T) {
	roamcheck.Verify(t, lock, roamcheck.Breaks("mutual-exclusion"))
}

func TestFixedLock(t *testing.T) { roamcheck.Verify(t, fixedLock) }

package cover

import (
	"math"
	"slices"
	"testing"

	"github.com/roamcheck/roamcheck/results"
)

func TestCountersAddUpButHeadersDoNot(t *testing.T) {
	var sum Counters
	sum.Add(Decode(Counters{2, 1, 0, 5, 0, 0, 0, 0, 0, 1, 2, 7, math.MaxUint32}.Encode()))
	sum.Add(Counters{2, 1, 0, 1, 0, 1, 1, 1, 4, 1, 2, 7, 1})
	if want := (Counters{2, 1, 0, 6, 0, 1, 1, 1, 4, 1, 2, 7, math.MaxUint32}); !slices.Equal(sum, want) {
		t.Errorf("the sum is %v, not %v", sum, want)
	}
	if reached := slices.Collect(sum.Reached()); !slices.Equal(reached, []int{3, 8, 12}) {
		t.Errorf("the blocks reached are %v", reached)
	}
}

func TestUnionOfProfiles(t *testing.T) {
	parse := func(blocks string) Profile {
		mode, p, err := Parse([]byte("mode: count\n" + blocks))
		if mode != "count" || err != nil {
			t.Fatal(mode, err)
		}
		return p
	}
	first := parse("x/a b.go:1.1,2.2 200 7\nx/a b.go:3.1,4.2 2 0\nx/y/c.go:1.1,2.2 1 0\n")
	second := parse("x/a b.go:1.1,2.2 200 0\nx/a b.go:3.1,4.2 2 1\nx/y/c.go:1.1,2.2 1 0\n")
	union, ok := Union(first, second)
	if want := []results.Package{{Path: "x", Statements: 202, Reached: 202}, {Path: "x/y", Statements: 1}}; !ok || !slices.Equal(union.Summary(), want) {
		t.Errorf("the union is %v, %v", union.Summary(), ok)
	}
	if _, ok := Union(first, parse("x/a b.go:1.1,2.2 200 7\nx/a b.go:3.1,4.2 3 0\nx/y/c.go:1.1,2.2 1 0\n")); ok {
		t.Error("profiles of different code were joined")
	}
}

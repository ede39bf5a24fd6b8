//go:build linux && (amd64 || arm64)

package director

import (
	"slices"
	"testing"
)

func TestOnlyWaitsThatCannotEndAreStuck(t *testing.T) {
	type g = goroutine
	holding := func(mutexes ...uintptr) []uintptr { return mutexes }
	for name, test := range map[string]struct {
		all    []*g
		asleep bool
		want   []int // the indexes of those that are stuck
	}{
		"the holder goes on":           {all: []*g{{holds: holding(1)}, {wants: 1}}},
		"the holder waits for one too": {all: []*g{{wants: 2}, {holds: holding(2), wants: 1}, {holds: holding(1)}}},
		"a reader waits for itself":    {all: []*g{{holds: holding(1)}, {holds: holding(1), wants: 1}}, want: []int{1}},
		"a cycle":                      {all: []*g{{holds: holding(1), wants: 2}, {holds: holding(2), wants: 1}, {wants: 1}, {}}, want: []int{0, 1, 2}},
		"the holder has ended":         {all: []*g{{wants: 1}}, want: []int{0}},
		"the holder has crashed":       {all: []*g{{holds: holding(1), crashed: true}, {wants: 1}, {wants: 1, crashed: true}}, want: []int{1}},
		"nothing can wake the holder":  {all: []*g{{holds: holding(1)}, {wants: 1}}, asleep: true, want: []int{1}},
	} {
		var got []int
		for _, stuck := range stuckOnMutexes(test.all, test.asleep) {
			got = append(got, slices.Index(test.all, stuck))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestBlameGoesToTheOldestWaitThatBreaksAProperty(t *testing.T) {
	waits := []wait{{since: 2}, {since: 1}, {property: "late", since: 4}, {property: "early", since: 3}}
	if got := oldest(waits); got.property != "early" {
		t.Errorf("got %v", got)
	}
	if got := oldest(waits[:2]); got.since != 1 {
		t.Errorf("with no property, got %v", got)
	}
}

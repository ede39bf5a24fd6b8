//go:build linux && (amd64 || arm64)

package director

import (
	"slices"
	"testing"

	"github.com/roamcheck/roamcheck/spec"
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

func TestBacklogFollowsTheQueue(t *testing.T) {
	b := backlog{open: map[*node]any{}}
	first, second := &node{}, &node{}
	do := func(call spec.Event, answer any, want int) {
		t.Helper()
		b.called(first, call)
		b.answered(first, spec.Reply{Value: answer})
		if b.queued != want {
			t.Errorf("after %v it counts %d, want %d", call, b.queued, want)
		}
	}
	do(spec.Enqueue{Value: 1}, nil, 1)
	do(spec.Enqueue{Value: 2}, nil, 2)
	do(spec.Dequeue{}, 1, 1)
	b.called(second, spec.Enqueue{Value: 3})
	do(spec.Dequeue{}, nil, 1) // an empty queue leaves only the enqueue that is under way
}

package tracking

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// A set of nodes is sorted, and nil when empty, so that equal sets are one state.
type set []spec.ID

func (s set) has(id spec.ID) bool { return slices.Contains(s, id) }

func (s *set) put(id spec.ID, present bool) {
	if i, found := slices.BinarySearch(*s, id); present && !found {
		*s = slices.Insert(*s, i, id)
	} else if found && !present {
		*s = without(*s, i)
	}
}

// pick returns any member. A search tries them all.
func (s set) pick(ctx spec.Context) spec.ID { return s[ctx.Choose(len(s))] }

// without removes an element, and returns nil if none is left.
func without[S ~[]E, E any](list S, i int) S {
	if len(list) == 1 {
		return nil
	}
	return slices.Delete(list, i, i+1)
}

package cellular

import (
	"cmp"
	"slices"
)

// Reorder implements [spec.Reorderer], so that hosts can be found interchangeable.
func (t table[V]) Reorder() {
	slices.SortFunc(t, func(a, b row[V]) int { return cmp.Compare(a.host, b.host) })
}

package cellular

import (
	"cmp"
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// A table maps hosts to values. It stores no zero value, so equal tables are one state.
type table[V comparable] []row[V]

type row[V comparable] struct {
	host  spec.ID
	value V
}

func (t table[V]) find(host spec.ID) (int, bool) {
	return slices.BinarySearchFunc(t, host, func(r row[V], id spec.ID) int { return cmp.Compare(r.host, id) })
}

func (t table[V]) get(host spec.ID) (value V) {
	if i, found := t.find(host); found {
		return t[i].value
	}
	return value
}

func (t *table[V]) set(host spec.ID, value V) {
	var zero V
	i, found := t.find(host)
	if found {
		*t = without(*t, i)
	}
	if value != zero {
		*t = slices.Insert(*t, i, row[V]{host, value})
	}
}

// Reorder implements [spec.Reorderer], so that hosts can be found interchangeable.
func (t table[V]) Reorder() {
	slices.SortFunc(t, func(a, b row[V]) int { return cmp.Compare(a.host, b.host) })
}

// without deletes an element, and returns nil for none so that empty lists are one state.
func without[S ~[]E, E any](list S, i int) S {
	if len(list) == 1 {
		return nil
	}
	return slices.Delete(list, i, i+1)
}

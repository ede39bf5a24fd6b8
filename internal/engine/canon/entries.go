package canon

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"unsafe"
)

// An entryList holds shallow copies of the entries of a map, in two arrays.
type entryList struct {
	plan         *plan // of the map
	keys, values unsafe.Pointer
	capacity     int
	order        []int32    // a permutation of the entries
	next         *entryList // the next free list
}

// entryLists holds the free lists of one walker, by the number of the map's plan. Their entries are zero.
type entryLists []*entryList

// take returns a list of n zero entries. The caller must put it back.
func (free *entryLists) take(p *plan, n int) *entryList {
	for len(*free) <= p.mapNumber {
		*free = append(*free, nil)
	}
	l := (*free)[p.mapNumber]
	if l == nil {
		l = &entryList{plan: p}
	}
	(*free)[p.mapNumber] = l.next
	if l.capacity <= n {
		l.capacity = 2*n + 1
		l.keys = p.key.allocateArray(l.capacity)
		l.values = p.elem.allocateArray(l.capacity)
	}
	l.order = slices.Grow(l.order[:0], n)[:n]
	for i := range l.order {
		l.order[i] = int32(i)
	}
	return l
}

func (free entryLists) put(l *entryList) {
	l.plan.access.clear(l)
	l.next = free[l.plan.mapNumber]
	free[l.plan.mapNumber] = l
}

// list returns the entries of a map. The caller must put the list back.
func (free *entryLists) list(p *plan, m unsafe.Pointer) *entryList {
	l := free.take(p, p.access.length(m))
	p.access.list(m, l)
	return l
}

func (l *entryList) key(i int32) unsafe.Pointer   { return l.plan.key.index(l.keys, int(i)) }
func (l *entryList) value(i int32) unsafe.Pointer { return l.plan.elem.index(l.values, int(i)) }

// fill adds the entries to a map. A small map is walked much as it was filled, so
// they are added in a random order, which exposes code that relies on that.
func (l *entryList) fill(m unsafe.Pointer) {
	for i := 1; i < len(l.order); i++ {
		j := rand.IntN(i + 1)
		l.order[i], l.order[j] = l.order[j], l.order[i]
	}
	l.plan.access.fill(m, l)
}

// A mapAccess works on the maps of one type, each given as the pointer that it is.
type mapAccess interface {
	make(n int) unsafe.Pointer
	length(m unsafe.Pointer) int
	list(m unsafe.Pointer, l *entryList)
	fill(m unsafe.Pointer, l *entryList)
	// lookUp sets the values of one list to those that a map has for the keys of another, and reports whether it has them all.
	lookUp(m unsafe.Pointer, keysOf, into *entryList) bool
	clear(l *entryList)
}

// accessFor returns the fastest way to work on a type of map. The runtime cares only how
// keys hash and how entries are laid out, so a map[ID]*T can be used as a
// map[uint64]unsafe.Pointer. That is about twice as fast as package reflect.
func accessFor(p *plan) (access mapAccess) {
	switch p.key.shape {
	case wordShape, rankShape:
		access = nativeAccess[uint64](p.elem)
	case stringShape:
		access = nativeAccess[string](p.elem)
	case structShape:
		if isPairOfWords(p.key) {
			access = nativeAccess[[2]uint64](p.elem)
		}
	}
	if access == nil {
		return reflectedMap{reflect.Zero(p.typ).Interface()}
	}
	return access
}

// isPairOfWords reports whether a struct is just two integers, such as a node and a sequence number, and so hashes as its memory does.
func isPairOfWords(p *plan) bool {
	counts := func(field part) bool {
		return field.name != "_" && (field.shape == wordShape || field.shape == rankShape)
	}
	return len(p.fields) == 2 && counts(p.fields[0]) && counts(p.fields[1])
}

// nativeAccess returns nil unless it knows a type that is laid out as elem is.
func nativeAccess[K comparable](elem *plan) mapAccess {
	if !elem.has(pointers) {
		return map[[2]int]mapAccess{
			layout[struct{}](): nativeMap[K, struct{}]{}, layout[uint8](): nativeMap[K, uint8]{}, layout[uint32](): nativeMap[K, uint32]{},
			layout[uint64](): nativeMap[K, uint64]{}, layout[[2]uint64](): nativeMap[K, [2]uint64]{}, layout[[3]uint64](): nativeMap[K, [3]uint64]{},
		}[[2]int{int(elem.size), elem.typ.Align()}]
	}
	return map[reflect.Kind]mapAccess{
		reflect.Pointer: nativeMap[K, unsafe.Pointer]{}, reflect.Map: nativeMap[K, unsafe.Pointer]{},
		reflect.String: nativeMap[K, string]{}, reflect.Slice: nativeMap[K, sliceHeader]{}, reflect.Interface: nativeMap[K, any]{},
	}[elem.typ.Kind()]
}

func layout[T any]() [2]int {
	t := reflect.TypeFor[T]()
	return [2]int{int(t.Size()), t.Align()}
}

type nativeMap[K comparable, V any] struct{}

func (nativeMap[K, V]) at(m unsafe.Pointer) map[K]V { return *(*map[K]V)(unsafe.Pointer(&m)) }

func (nativeMap[K, V]) arrays(l *entryList) ([]K, []V) {
	return unsafe.Slice((*K)(l.keys), len(l.order)), unsafe.Slice((*V)(l.values), len(l.order))
}

func (nativeMap[K, V]) make(n int) unsafe.Pointer {
	m := make(map[K]V, n)
	return pointerAt(unsafe.Pointer(&m))
}

func (a nativeMap[K, V]) length(m unsafe.Pointer) int { return len(a.at(m)) }

func (a nativeMap[K, V]) list(m unsafe.Pointer, l *entryList) {
	keys, values := a.arrays(l)
	i := 0
	for keys[i], values[i] = range a.at(m) {
		i++
		if i == len(keys) { // which spares the search for one more
			return
		}
	}
}

func (a nativeMap[K, V]) fill(m unsafe.Pointer, l *entryList) {
	keys, values := a.arrays(l)
	for _, i := range l.order {
		a.at(m)[keys[i]] = values[i]
	}
}

func (a nativeMap[K, V]) lookUp(m unsafe.Pointer, keysOf, into *entryList) bool {
	keys, _ := a.arrays(keysOf)
	_, values := a.arrays(into)
	for i, key := range keys {
		value, found := a.at(m)[key]
		if !found {
			return false
		}
		values[i] = value
	}
	return true
}

func (a nativeMap[K, V]) clear(l *entryList) {
	keys, values := a.arrays(l)
	clear(keys)
	clear(values)
}

type reflectedMap struct {
	zero any // a nil map of the type
}

func (a reflectedMap) at(m unsafe.Pointer) reflect.Value {
	(*box)(unsafe.Pointer(&a.zero)).data = m
	return reflect.ValueOf(a.zero)
}

func (a reflectedMap) make(n int) unsafe.Pointer {
	return reflect.MakeMapWithSize(reflect.TypeOf(a.zero), n).UnsafePointer()
}

func (a reflectedMap) length(m unsafe.Pointer) int { return a.at(m).Len() }

func (a reflectedMap) list(m unsafe.Pointer, l *entryList) {
	var it reflect.MapIter
	it.Reset(a.at(m))
	for i := int32(0); int(i) < len(l.order) && it.Next(); i++ {
		l.plan.key.at(l.key(i)).SetIterKey(&it)
		l.plan.elem.at(l.value(i)).SetIterValue(&it)
	}
}

func (a reflectedMap) fill(m unsafe.Pointer, l *entryList) {
	for _, i := range l.order {
		a.at(m).SetMapIndex(l.plan.key.at(l.key(i)), l.plan.elem.at(l.value(i)))
	}
}

func (a reflectedMap) lookUp(m unsafe.Pointer, keysOf, into *entryList) bool {
	for _, i := range keysOf.order {
		value := a.at(m).MapIndex(keysOf.plan.key.at(keysOf.key(i)))
		if !value.IsValid() {
			return false
		}
		into.plan.elem.at(into.value(i)).Set(value)
	}
	return true
}

func (reflectedMap) clear(l *entryList) {
	l.plan.key.clearArray(l.keys, len(l.order))
	l.plan.elem.clearArray(l.values, len(l.order))
}

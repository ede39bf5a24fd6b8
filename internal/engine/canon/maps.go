package canon

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// entries encodes a map, in an order that depends only on what its keys are. If the keys
// cannot be ordered by themselves, as pointers cannot, the entries are postponed.
func (e *Encoder) entries(p *plan, addr unsafe.Pointer) {
	n := p.access.length(pointerAt(addr))
	e.Number(n)
	if n == 0 {
		return
	}
	e.Maps = e.Maps || n > 1
	l := e.lists.list(p, pointerAt(addr))
	if n == 1 || e.sortByKey(l) || e.Tree {
		for _, i := range l.order {
			e.entry(l, i)
		}
	} else {
		e.postponed = append(e.postponed, regionAt(p, addr))
	}
	e.lists.put(l)
}

func (e *Encoder) entry(l *entryList, i int32) {
	e.walk(l.plan.key, l.key(i))
	e.walk(l.plan.elem, l.value(i))
}

// sortByKey orders a list, and reports whether the keys are enough to settle the order.
func (e *Encoder) sortByKey(l *entryList) bool {
	switch l.plan.key.shape {
	case wordShape:
		keys := unsafe.Slice((*int64)(l.key(0)), len(l.order))
		slices.SortFunc(l.order, func(i, j int32) int { return cmp.Compare(keys[i], keys[j]) })
		return true
	case stringShape:
		keys := unsafe.Slice((*string)(l.key(0)), len(l.order))
		slices.SortFunc(l.order, func(i, j int32) int { return strings.Compare(keys[i], keys[j]) })
		return true
	case pointerShape:
		return false
	}
	forms := e.tryEach(l, func(i int32) { e.walk(l.plan.key, l.key(i)) })
	slices.SortFunc(l.order, func(i, j int32) int { return bytes.Compare(forms[i], forms[j]) })
	for k := 1; k < len(l.order); k++ {
		if bytes.Equal(forms[l.order[k-1]], forms[l.order[k]]) {
			return false
		}
	}
	return true
}

// tryEach returns what encode would write for each entry if that entry came next.
// It leaves the encoder as it was. The results are valid until the next write.
func (e *Encoder) tryEach(l *entryList, encode func(i int32)) [][]byte {
	forms := make([][]byte, len(l.order))
	start := len(e.Bytes)
	findings := e.Findings
	before := e.walked
	for i := range forms {
		from := len(e.Bytes)
		encode(int32(i))
		forms[i] = e.Bytes[from:]
		e.regions.truncate(len(before.regions.list))
	}
	before.regions = e.regions
	e.Bytes = e.Bytes[:start]
	e.Findings = findings
	e.walked = before
	return forms
}

// postponedEntries encodes the maps that were postponed. By now the rest of the value has
// numbered its regions, and those numbers tell apart keys that point to equal things.
func (e *Encoder) postponedEntries() {
	for k := 0; k < len(e.postponed); k++ {
		e.irregular = true
		m := e.postponed[k]
		l := e.lists.list(m.plan, m.start)
		forms := e.tryEach(l, func(i int32) { e.entry(l, i) })
		// Addresses break the last ties. That is the same order in every run for keys that
		// are shared, and the order of the others does not show unless checkUntied says so.
		slices.SortFunc(l.order, func(i, j int32) int {
			return cmp.Or(bytes.Compare(forms[i], forms[j]), bytes.Compare(bytesAt(l.key(i), m.plan.key.size), bytesAt(l.key(j), m.plan.key.size)))
		})
		tied := make([]bool, len(forms))
		for at := 1; at < len(forms); at++ {
			if bytes.Equal(forms[l.order[at-1]], forms[l.order[at]]) {
				tied[at-1], tied[at] = true, true
			}
		}
		for at, i := range l.order {
			first := len(e.regions.list)
			e.entry(l, i)
			if tied[at] && len(e.regions.list) > first {
				e.tied = append(e.tied, tiedKey{first, m})
			}
		}
		e.lists.put(l)
	}
	e.postponed = e.postponed[:0]
}

// A tiedKey is a key of a map that looks like another, so that its region got its number by chance.
type tiedKey struct {
	number int
	owner  region
}

// checkUntied refuses a second reference to a tied key.
func (e *Encoder) checkUntied(number int) {
	i, tied := slices.BinarySearchFunc(e.tied, number, func(key tiedKey, number int) int { return key.number - number })
	if tied {
		e.refuse(e.tied[i].owner.plan, e.tied[i].owner.start, "a map whose keys differ only by address, and are held only by maps")
	}
}

var anyMapType = reflect.TypeFor[map[any]any]()

// plainMap returns the entries of the sync.Map at addr.
func plainMap(addr unsafe.Pointer) *map[any]any {
	entries := map[any]any{}
	for key, value := range (*sync.Map)(addr).Range {
		entries[key] = value
	}
	return &entries
}

func (e *Encoder) syncMap(addr unsafe.Pointer) {
	e.Synced = true
	e.irregular = true
	e.walk(e.Schema.plan(anyMapType), unsafe.Pointer(plainMap(addr)))
}

// entries sets the map at to to a deep copy of the map at from.
func (c *Copier) entries(p *plan, to, from unsafe.Pointer) {
	l := c.lists.list(p, pointerAt(from))
	m := p.access.make(len(l.order))
	*(*unsafe.Pointer)(to) = m
	c.copies = append(c.copies, m)
	c.elements(p.key, l.key(0), l.key(0), len(l.order))
	c.elements(p.elem, l.value(0), l.value(0), len(l.order))
	l.fill(m)
	c.lists.put(l)
}

func (c *Copier) syncMap(to, from unsafe.Pointer) {
	entries := plainMap(from)
	c.detach(c.Schema.plan(anyMapType), unsafe.Pointer(entries), unsafe.Pointer(entries))
	m := (*sync.Map)(to)
	*m = sync.Map{}
	for key, value := range *entries {
		m.Store(key, value)
	}
}

package canon

import (
	"bytes"
	"unsafe"
)

// deepestComparison is how many references [Copier.Same] follows in a row, so that a cycle ends it.
const deepestComparison = 12

// Same reports whether a value still has the content of a copy that was made of it.
// It is much cheaper than to encode both, but may say no wherever it is unsure,
// as it is of cycles, funcs, locks and the values of libraries.
func (c *Copier) Same(v, copied any) bool {
	c.pair = [2]any{v, copied}
	return c.same(anyPlan, unsafe.Pointer(&c.pair[0]), unsafe.Pointer(&c.pair[1]), deepestComparison)
}

func (c *Copier) same(p *plan, a, b unsafe.Pointer, depth int) bool {
	switch p.shape {
	case wordShape, rankShape:
		return *(*uint64)(a) == *(*uint64)(b)
	case rawShape, immutableShape, loggerShape:
		return bytes.Equal(bytesAt(a, p.size), bytesAt(b, p.size))
	case stringShape:
		return *(*string)(a) == *(*string)(b)
	case cacheShape, leftOutShape:
		return true
	case structShape:
		for i := range p.parts {
			if part := &p.parts[i]; !c.same(part.plan, unsafe.Add(a, part.offset), unsafe.Add(b, part.offset), depth) {
				return false
			}
		}
		return true
	case arrayShape:
		return c.sameElements(p.elem, a, b, p.length, depth)
	case interfaceShape:
		inner, inA := c.plans.unbox(c.Schema, p, a)
		other, inB := c.plans.unbox(c.Schema, p, b)
		return inner == other && (inner == nil || c.same(inner, inA, inB, depth))
	case pointerShape, sliceShape, mapShape:
		if pointerAt(a) == nil || pointerAt(b) == nil {
			return pointerAt(a) == pointerAt(b)
		}
		return depth > 0 && c.sameTarget(p, a, b, depth-1)
	}
	return false
}

// sameTarget compares what two references that are not nil lead to.
func (c *Copier) sameTarget(p *plan, a, b unsafe.Pointer, depth int) bool {
	switch p.shape {
	case pointerShape:
		return c.same(p.elem, pointerAt(a), pointerAt(b), depth)
	case sliceShape:
		x, y := (*sliceHeader)(a), (*sliceHeader)(b)
		return x.len == y.len && c.sameElements(p.elem, x.data, y.data, x.len, depth)
	}
	n := p.access.length(pointerAt(a))
	if n != p.access.length(pointerAt(b)) {
		return false
	}
	if n == 0 {
		return true
	}
	entries := c.lists.list(p, pointerAt(a))
	defer c.lists.put(entries)
	others := c.lists.take(p, n)
	defer c.lists.put(others)
	return p.access.lookUp(pointerAt(b), entries, others) && c.sameElements(p.elem, entries.values, others.values, n, depth)
}

func (c *Copier) sameElements(elem *plan, a, b unsafe.Pointer, n, depth int) bool {
	if size := uintptr(n) * elem.size; !elem.has(pointers) {
		return bytes.Equal(bytesAt(a, size), bytesAt(b, size))
	}
	for i := range n {
		if !c.same(elem, elem.index(a, i), elem.index(b, i), depth) {
			return false
		}
	}
	return true
}

package canon

import (
	"hash/maphash"
	"reflect"
	"unsafe"
)

// A Copier makes deep copies that keep sharing, cycles, overlaps and spare capacity.
// Fields that are left out, loggers and channels are copied as by assignment, and so
// are pointers to package-level variables. Every lock of a copy is free.
type Copier struct {
	Schema *Schema
	// Tree promises values without sharing. Their copies have no spare capacity.
	Tree bool
	// Sentinels copies every pointer to an error, a time zone or the like as by assignment.
	Sentinels bool
	// Renumber, if set, replaces every Rank.
	Renumber func(Rank) Rank
	// Rename, if set, replaces every name.
	Rename func(int) int
	// Replace, if set, replaces every Atom.
	Replace func(Atom) Atom
	// Blank makes references to kept memory nil, which shows where they are.
	Blank bool

	changes traits // a value with one of these differs from its shallow copy
	keep    sharedSet
	regions regionSet
	copies  []unsafe.Pointer          // by region
	places  map[region]unsafe.Pointer // where the regions that overlap must go
	methods []*methodClosure
	plans   planCache
	lists   entryLists
	root    any
	pair    [2]any      // the values that are compared
	source  sliceHeader // it is here so that it need not be allocated
}

// Copy returns a deep copy of v that still refers to the memory in keep.
func (c *Copier) Copy(v any, keep Shared) any {
	c.keep = newSharedSet(keep)
	c.places = nil
	c.copyRoot(v)
	if !c.Tree && c.regions.overlapping() { // that is rare, and is known only now
		c.places = c.placeBlocks()
		c.copyRoot(v)
	}
	c.bindMethods()
	return c.root
}

// A Box identifies an interface value by its type and the address of its data. Plain values in one box are equal.
type Box struct{ words box }

// BoxOf returns the box of v.
func BoxOf(v any) Box { return Box{boxOf(v)} }

// Hash mixes the box's bits.
func (b Box) Hash() uint { return mix(uintptr(b.words.typ) + uintptr(b.words.data)) }

// An Image is the type and the memory of a plain value. Values with equal images are equal.
type Image struct {
	typ, word unsafe.Pointer
	memory    string
}

var imageSeed = maphash.MakeSeed()

// Hash mixes the image's bits.
func (i Image) Hash() uint { return mix(uintptr(i.typ) ^ uintptr(maphash.String(imageSeed, i.memory))) }

// Plain reports whether v, which is not nil, refers to nothing that can change, and if so returns its image.
func (c *Copier) Plain(v any) (image Image, plain bool) {
	c.root = v
	p, at := c.plans.unbox(c.Schema, anyPlan, unsafe.Pointer(&c.root))
	switch {
	case p.has(mutable):
		return Image{}, false
	case p.direct:
		return Image{typ: boxOf(v).typ, word: boxOf(v).data}, true
	}
	return Image{typ: boxOf(v).typ, memory: view(bytesAt(at, p.size))}, true
}

func (c *Copier) copyRoot(v any) {
	c.changes = mutable
	if c.Renumber != nil {
		c.changes |= ranked
	}
	if c.Rename != nil {
		c.changes |= named
	}
	c.root = v
	c.copies = c.copies[:0]
	c.methods = c.methods[:0]
	c.regions.reset()
	c.detach(anyPlan, unsafe.Pointer(&c.root), unsafe.Pointer(&c.root))
	c.copySpare()
}

// copySpare copies what lies in the spare capacity of the slices. Nothing there is renamed
// or renumbered, since it may be left over from a time when other numbers were in use.
func (c *Copier) copySpare() {
	if c.changes != mutable && c.places != nil {
		return // what is spare in one slice may be in use in another
	}
	c.changes = mutable
	for i := 0; i < len(c.regions.list); i++ {
		r := c.regions.list[i]
		if !r.dirty() {
			continue
		}
		elem := r.plan.elem
		for k := r.length; k < r.length+r.spare(); k++ {
			to, from := elem.index(c.copies[i], k), elem.index(r.start, k)
			elem.assign(to, from)
			c.detach(elem, to, from)
		}
	}
}

// placeBlocks allocates one piece of memory for each block of overlapping regions. A block
// is an array of the largest type in it, and all else in it lies within its elements.
func (c *Copier) placeBlocks() map[region]unsafe.Pointer {
	places := map[region]unsafe.Pointer{}
	for _, b := range c.regions.blocks() {
		var largest *plan
		for _, i := range b.members {
			elem := c.regions.list[i].plan.elem
			for elem.shape == arrayShape {
				elem = elem.elem
			}
			if largest == nil || elem.size > largest.size {
				largest = elem
			}
		}
		memory := largest.allocateArray(int((b.size + largest.size - 1) / largest.size))
		for _, i := range b.members {
			r := c.regions.list[i]
			places[r] = unsafe.Add(memory, b.offset(r.start))
		}
	}
	return places
}

// detach turns to, a shallow copy of from, into a deep one. The two may be one address.
// It reads only from, so it does no harm to detach twice what two regions both cover.
func (c *Copier) detach(p *plan, to, from unsafe.Pointer) {
	if !p.has(c.changes) {
		return
	}
	switch p.shape {
	case wordShape, rawShape:
		*(*int)(to) = c.Rename(*(*int)(from))
	case rankShape:
		*(*Rank)(to) = c.Renumber(*(*Rank)(from))
	case structShape:
		for i := range p.links {
			if link := &p.links[i]; link.has(c.changes) {
				c.detach(link.plan, unsafe.Add(to, link.offset), unsafe.Add(from, link.offset))
			}
		}
	case arrayShape:
		c.elements(p.elem, to, from, p.length)
	case interfaceShape:
		c.box(p, to, from)
	case pointerShape, sliceShape, mapShape:
		c.reference(p, to, from)
	case syncMapShape:
		c.syncMap(to, from)
	case funcShape:
		c.function(to, from)
	case atomShape:
		if c.Replace != nil && pointerAt(from) != nil {
			p.at(to).Set(reflect.ValueOf(c.Replace(p.atomAt(from))))
		}
	case cacheShape, lockShape:
		p.at(to).SetZero()
	}
	if p.reorders && c.changes.has(named) {
		p.at(to).Addr().Interface().(reorderer).Reorder()
	}
}

func (c *Copier) elements(elem *plan, to, from unsafe.Pointer, n int) {
	if elem.has(c.changes) {
		for i := range n {
			c.detach(elem, elem.index(to, i), elem.index(from, i))
		}
	}
}

func (c *Copier) box(p *plan, to, from unsafe.Pointer) {
	inner, at := c.plans.unbox(c.Schema, p, from)
	words := (*box)(to)
	switch {
	case inner == nil || !inner.has(c.changes):
	case inner.direct:
		c.detach(inner, unsafe.Pointer(&words.data), at)
	default:
		words.data = inner.clone(at)
		c.detach(inner, words.data, at)
	}
}

func (c *Copier) reference(p *plan, to, from unsafe.Pointer) {
	r := regionAt(p, from)
	if r.start == nil || r.size == 0 {
		return
	}
	target := (*unsafe.Pointer)(to)
	if c.Tree {
		r.size = uintptr(r.length) * p.elem.size
	} else if c.keeps(r) {
		if c.Blank {
			p.at(to).SetZero()
		}
		return
	} else if earlier, seen := c.regions.add(r); seen {
		*target = c.copies[earlier]
		return
	}
	var place unsafe.Pointer
	if c.places != nil {
		place = c.places[r]
	}
	switch p.shape {
	case pointerShape:
		if place == nil {
			place = p.elem.allocate()
		}
		*target = place
		c.copies = append(c.copies, place)
		p.elem.assign(place, r.start)
		c.detach(p.elem, place, r.start)
	case sliceShape:
		c.slice(r, to, place)
	case mapShape:
		c.entries(p, to, from)
	}
}

func (c *Copier) keeps(r region) bool {
	return c.keep.has(r.start) || r.plan.shape == pointerShape && (c.Sentinels && r.plan.sentinel || isStatic(r.start))
}

// slice sets the slice at to to a deep copy of a region, which goes in place unless that is nil.
func (c *Copier) slice(r region, to, place unsafe.Pointer) {
	p, header := r.plan, (*sliceHeader)(to)
	if place == nil {
		p.makeSlice(to, r.length, r.length+r.spare())
	} else {
		header.data = place
	}
	c.copies = append(c.copies, header.data)
	if size := uintptr(r.length) * p.elem.size; !p.elem.has(pointers) {
		copy(bytesAt(header.data, size), bytesAt(r.start, size))
	} else {
		c.source = sliceHeader{r.start, r.length, r.length}
		reflect.Copy(p.at(to), p.at(unsafe.Pointer(&c.source)))
	}
	c.elements(p.elem, header.data, r.start, r.length)
}

package flow

import (
	"go/token"
	"go/types"
)

// store adds a value to what a cell may hold.
func (a *analysis) store(c *cell, v value) {
	if !c.covers(v) {
		c.value = c.join(v)
		a.changed = true
	}
}

// bind stores a value in a variable. A struct is copied on the way, so writes to it do not reach its source.
func (a *analysis) bind(c *cell, t types.Type, v value) {
	v = a.fit(v, t)
	v.truth = v.truth.orUnknown()
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		var copies set[*cell]
		for _, ref := range v.refs {
			if ref.outlivesStep() && ref.root() != c {
				copies = copies.with(a.part(ref, nil))
			}
		}
		v.refs = copies
	}
	a.store(c, v)
}

// part returns the cell for a field of what is reached through another cell, or with no field, for a copy of it.
func (a *analysis) part(through, field *cell) *cell {
	whole := through.root()
	if whole.parts[field] == nil {
		if whole.parts == nil {
			whole.parts = map[*cell]*cell{}
		}
		whole.parts[field] = &cell{id: a.nextID(), whole: whole, partField: field, copied: field == nil}
	}
	return whole.parts[field]
}

// load reads a variable.
func (w *walker) load(c *cell, at token.Pos) value {
	v := c.value
	// A variable that refers to other memory is only another name for that.
	if len(v.refs) == 0 || c.shared && w.phase.running() {
		v.refs = v.refs.with(c)
	}
	if c.owner == nil {
		v.truth = mayBeEither
	}
	if c.owner != nil && c.owner != w.frame {
		w.raise(&c.closedOver)
	}
	if !w.phase.running() {
		return v
	}
	if c.replaced {
		if replacements := v.targets.where(func(t *target) bool { return !c.initial.has(t) }); len(replacements) > 0 {
			v.targets = replacements
		}
	}
	if c.owner != nil && c.owner.retained && c.owner != w.frame {
		v.causes = v.causes.with(w.cause(Captured, c.name, token.NoPos))
		v.refs = v.refs.with(c)
		w.retain(v)
	}
	return w.read(v, at)
}

// read adds to a value the writes of the run to the memory that it comes from.
func (w *walker) read(v value, at token.Pos) value {
	for _, ref := range v.refs {
		if ref.root().shared {
			w.noteRead(ref, at)
		}
		if ref.written != nil && (ref.root().shared || ref.root().owner != w.frame) {
			v.causes = v.causes.with(ref.written)
		}
	}
	return v
}

// loadField reads the i-th field of a value of a type.
func (w *walker) loadField(base value, owner types.Type, i int, at token.Pos) value {
	c := w.field(owner, i)
	if c == nil {
		return w.element(base)
	}
	v := value{causes: base.causes.union(c.causes), targets: w.seenIn(c), refs: c.refs.with(c).union(base.heldIn(c)), holds: base.holds}
	if !w.phase.running() {
		v.refs = v.refs.union(base.refs)
		return v
	}
	for _, ref := range base.refs {
		if ref.outlivesStep() {
			v.refs = v.refs.with(w.part(ref, c))
		}
	}
	if base.targets.has(w.opaque) || base.targets.has(w.engine) {
		v.targets = v.targets.with(w.opaque)
	}
	if c.omitted {
		c.loaded = true
		v.causes = v.causes.with(w.cause(Omitted, c.name, token.NoPos))
	}
	if c.omitted && w.phase == judging {
		judged := w.causeHere(Judged, c.name, at)
		judged.cell = c
		v.causes = v.causes.with(judged)
	}
	return w.read(v, at)
}

// element returns what a container holds.
func (a *analysis) element(container value) value {
	container = a.other(container)
	container.refs = container.refs.union(container.heldIn(nil))
	return container
}

// other returns a value that is made from one that may be the event being handled, and so is not that event.
func (a *analysis) other(v value) value {
	if v.targets.has(a.event) {
		v.targets = v.targets.where(func(t *target) bool { return t != a.event }).with(a.engine)
	}
	v.truth = 0
	return v
}

// heldIn returns the references in a field of a value, or with no field, in its elements.
func (v value) heldIn(field *cell) (refs set[*cell]) {
	for _, h := range v.holds {
		if h.field == field {
			refs = append(refs, h.ref)
		}
	}
	return setOf(refs)
}

// holding returns a struct with a value in a field, or with no field, a container with it as an element.
func (a *analysis) holding(field *cell, v value) value {
	holder := value{holds: v.holds}
	if field == nil {
		holder = a.other(v)
		holder.refs = nil
	}
	added := make([]*hold, 0, len(v.refs))
	for _, ref := range v.refs {
		key := [2]*cell{field, ref}
		if a.holds[key] == nil {
			a.holds[key] = &hold{a.nextID(), field, ref}
		}
		added = append(added, a.holds[key])
	}
	holder.holds = holder.holds.union(setOf(added))
	return holder
}

// storeField puts a value in a field, in every struct of its type.
func (w *walker) storeField(c *cell, v value) {
	stored := w.fit(w.other(v), c.field.Type())
	stored.holds = nil
	stored.causes = stored.causes.where(func(c *cause) bool { return c != w.input })
	stored.refs = stored.refs.where(func(ref *cell) bool { return ref.root().shared })
	w.shares = w.shares || len(stored.refs) > 0 && w.phase.running()
	// The memo itself watches the shared memory that a state points to, and knows which struct does.
	if !c.omitted || !w.phase.running() {
		stored.refs = nil
	}
	w.retain(stored)
	w.store(c, stored)
	if w.phase == handling {
		w.raise(&c.handled)
	}
}

// retain notes that the closures among a value's targets may be kept from one step to the next.
func (w *walker) retain(v value) {
	for _, t := range v.targets {
		f := t.env
		if t.receiver != nil {
			f = t.receiver.owner
		}
		for ; f != nil && f.phase.running(); f = f.env {
			w.raise(&f.retained)
		}
	}
}

// follow reads a path of embedded fields, and returns the value and the type at its end.
func (w *walker) follow(v value, t types.Type, path []int, at token.Pos) (value, types.Type) {
	for _, i := range path {
		fields := structOf(t)
		if fields == nil {
			break
		}
		v = w.fit(w.loadField(v, t, i, at), fields.Field(i).Type())
		t = fields.Field(i).Type()
	}
	return v, t
}

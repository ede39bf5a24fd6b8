package flow

import (
	"go/ast"
	"go/types"
	"slices"
)

// assign interprets an assignment of a value to an expression.
func (w *walker) assign(left ast.Expr, v value, how write) {
	how.pos = left.Pos()
	switch left := ast.Unparen(left).(type) {
	case *ast.Ident:
		w.assignName(left, v, how)
	case *ast.SelectorExpr:
		if selection := w.info.Selections[left]; selection != nil {
			w.assignField(left, selection, v, how)
		} else {
			w.assignName(left.Sel, v, how)
		}
	case *ast.IndexExpr:
		key := w.eval(left.Index)
		how.key = left.Index
		w.mutate(w.eval(left.X), v.join(key), how)
	case *ast.StarExpr:
		w.overwrite(w.eval(left.X), v, how)
	}
}

func (w *walker) assignName(name *ast.Ident, v value, how write) {
	variable, ok := w.info.ObjectOf(name).(*types.Var)
	if !ok || w.isLibrary(variable) {
		return
	}
	if w.startsVersion(name, variable) {
		w.current[variable] = w.local(variable, name.Pos())
	}
	c := w.variable(variable)
	declaring := w.info.Defs[name] != nil
	switch {
	case c.owner == w.frame:
		v = v.dependingOn(w.localControl())
	case c.owner == nil && declaring:
		grow(w.analysis, &c.initial, w.fit(v, variable.Type()).targets)
	default:
		w.effects++
		v = v.dependingOn(w.control())
		how.scalar = !w.shapeOf(variable.Type()).refers
		w.noteWrite(c, v, how)
		if c.owner == nil && !w.phase.running() && how.plain && holdsOne(variable.Type()) {
			w.raise(&c.replaced)
		}
	}
	if c.shared && w.phase.running() { // whoever reads it depends on the write, and need not be told on what that depends
		v = value{targets: v.targets}
	}
	w.bind(c, variable.Type(), v)
}

// holdsOne reports whether a type holds one function or one value of an interface.
func holdsOne(t types.Type) bool {
	_, isFunc := t.Underlying().(*types.Signature)
	return isFunc || types.IsInterface(t)
}

// startsVersion reports whether an assignment makes all earlier values of a variable
// unreachable, as one in the very block of its declaration does. It then gets a new cell.
func (w *walker) startsVersion(name *ast.Ident, v *types.Var) bool {
	return w.info.Uses[name] != nil && v.Parent() == w.scope && w.scope != nil &&
		v.Kind() != types.ResultVar && !w.function.Package.Captured(v)
}

func (w *walker) assignField(left *ast.SelectorExpr, selection *types.Selection, v value, how write) {
	path := selection.Index()
	base, owner := w.follow(w.eval(left.X), selection.Recv(), path[:len(path)-1], left.Pos())
	c := w.field(owner, path[len(path)-1])
	if c == nil {
		w.mutate(base, v, how)
		return
	}
	// To change a struct in a local variable is to change that variable, and no other struct of its type.
	if holder := w.localStruct(left); holder != nil {
		w.store(holder, w.holding(c, v).dependingOn(w.localControl()))
		w.storeField(c, v)
		return
	}
	w.writeField(base, c, v, how)
}

// localStruct returns the frame's own variable of which an expression is a part, or nil.
func (w *walker) localStruct(e ast.Expr) *cell {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if selection := w.info.Selections[e]; selection != nil && (!selection.Indirect() || w.isFresh(e.X)) {
			return w.localStruct(e.X)
		}
	case *ast.Ident:
		if v, ok := w.info.Uses[e].(*types.Var); ok && v.Kind() != types.PackageVar && w.variable(v).owner == w.frame {
			return w.variable(v)
		}
	}
	return nil
}

// isFresh reports whether an expression is a local variable that only ever points to a struct that the function makes.
func (w *walker) isFresh(e ast.Expr) bool {
	v, _ := w.accessPath(e)
	name, _ := e.(*ast.Ident)
	// Only a call that depends on something gains by it.
	if len(w.inherited) == 0 || name == nil || v == nil || v.Kind() != types.LocalVar || w.function.Package.Captured(v) {
		return false
	}
	fresh := false
	for n := range ast.Preorder(w.function.Body) {
		assignment, ok := n.(*ast.AssignStmt)
		for i := 0; ok && i < len(assignment.Lhs); i++ {
			if left, isName := assignment.Lhs[i].(*ast.Ident); isName && w.info.ObjectOf(left) == v {
				if i >= len(assignment.Rhs) || !isAllocation(assignment.Rhs[i]) {
					return false
				}
				fresh = fresh || w.info.Defs[left] != nil
			}
		}
	}
	return fresh
}

func isAllocation(e ast.Expr) bool {
	address, ok := e.(*ast.UnaryExpr)
	if !ok {
		return false
	}
	_, literal := address.X.(*ast.CompositeLit)
	return literal
}

// writeField assigns to a field of the struct that base refers to.
func (w *walker) writeField(base value, c *cell, v value, how write) {
	w.effects++
	base.refs = base.refs.where(func(ref *cell) bool { return w.mayHold(ref.root(), c) })
	v = v.dependingOn(w.control())
	how.scalar = !w.shapeOf(c.field.Type()).refers
	for _, ref := range base.refs {
		if ref.outlivesStep() && !ref.copied {
			w.noteWrite(w.part(ref, c), v, how)
		}
	}
	if w.onlyShared(base) {
		v = value{targets: v.targets}
	} else {
		v = v.dependingOn(base.causes)
		w.noteEffect(base)
	}
	w.storeField(c, v)
}

// mayHold reports whether a variable can lead to a struct with some field. A value that has
// been through an interface may refer to variables of other types.
func (a *analysis) mayHold(variable, field *cell) bool {
	return slices.ContainsFunc(variable.targets, func(t *target) bool {
		return t.callable() || t.typ != nil && slices.ContainsFunc(a.holdingOf(t).fields, func(c *cell) bool { return c == field || c.omitted })
	})
}

// onlyShared reports whether a value refers to memory that outlives the run, and so
// not to a state. What a run writes there reaches readers as the cause of that write.
func (w *walker) onlyShared(base value) bool {
	return w.phase.running() && len(base.refs.where(func(ref *cell) bool { return ref.root().shared && !ref.copied })) > 0
}

// mutate puts a value into a container.
func (w *walker) mutate(container, v value, how write) {
	w.shares = w.shares || w.onlyShared(v)
	v = w.holding(nil, v)
	v.truth = mayBeEither
	if len(container.refs) == 0 || slices.ContainsFunc(container.refs, func(ref *cell) bool { return ref.owner != w.frame || ref.parameter }) {
		w.effects++
	}
	container.refs = container.refs.where(func(ref *cell) bool { return !ref.root().sealed })
	if w.onlyShared(container) {
		for _, ref := range container.refs {
			w.noteWrite(ref, v, how)
			w.store(ref, value{targets: v.targets, truth: v.truth})
		}
		return
	}
	w.noteEffect(container)
	for _, ref := range container.refs {
		switch {
		case ref.field != nil:
			w.storeField(ref, v.dependingOn(w.control()))
		case ref.owner == w.frame:
			w.store(ref, v.dependingOn(w.localControl()))
		default:
			w.noteWrite(ref, v, how)
			w.store(ref, v.dependingOn(w.control()))
		}
	}
}

// overwrite replaces all that a pointer points to.
func (w *walker) overwrite(pointer, v value, how write) {
	w.mutate(pointer, v, how)
	for _, t := range pointer.targets {
		if t.typ == nil {
			continue
		}
		for _, c := range w.fieldsOf(t.typ) {
			w.writeField(pointer, c, value{causes: v.causes}, how)
		}
	}
}

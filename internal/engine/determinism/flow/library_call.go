package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// libraryVariable reads a package-level variable of a library.
func (w *walker) libraryVariable(v *types.Var, at token.Pos) value {
	name := qualifiedName(v)
	c, _ := w.declared(v)
	c.shared = true
	c.released = true
	read := value{targets: set[*target]{w.opaque}, refs: set[*cell]{c}}
	if kind := sourceKind(name); kind != 0 { // it is a stream, so it matters when it is read and not when it is named
		read.causes = set[*cause]{w.causeHere(kind, name, at)}
	}
	return read
}

func position(site ast.Node) token.Pos {
	if site == nil {
		return token.NoPos
	}
	return site.Pos()
}

// callLibrary calls a function that has no source here. A receiver is the first argument.
func (w *walker) callLibrary(site ast.Node, f *types.Func, args []value) []value {
	b := w.behaviourOf(f)
	results := make([]value, f.Signature().Results().Len())
	switch {
	case f.Pkg() != nil && IsEngine(f.Pkg().Path()) && !w.phase.running():
		return w.declare(results, args)
	case w.phase == judging && (b.name == "fmt.Errorf" || b.name == "errors.New"): // its text only explains a violation
		return []value{{targets: set[*target]{w.opaque}}}
	case b.silent:
		if w.stampsWriter(site, b) {
			w.mutate(args[0], value{causes: w.source(Clock, b.name, position(site))}, write{pos: position(site), synchronized: true})
		}
		if f.Name() == "Time" { // a timer of metrics runs what it measures
			w.callBack(site, f.Signature(), nil, value{}, args)
		}
		return slices.Repeat([]value{{targets: set[*target]{w.opaque}}}, len(results))
	case b.name == roamcheck+"/spec.Storage":
		return w.storage(args[1])
	case b.name == "sync.Once.Do":
		w.doOnce(site, args[0], args[1])
		return nil
	case b.unordered && !w.orderless[site]:
		w.noteOrder(MapOrder, b.name, position(site))
	}

	result := w.element(joinAll(args)).detached()
	for _, arg := range args {
		result.causes = result.causes.union(w.deepCauses(arg))
	}
	var read set[*cause]
	if b.source != 0 {
		read = w.source(b.source, b.name, position(site))
	}
	if strings.HasPrefix(b.name, "math/rand") && len(b.changes) > 0 && w.onlyShared(args[0]) && w.function.Package.Released {
		read = w.source(Random, b.name, position(site)) // a library's own generator is no cache
	}
	result = result.dependingOn(read)
	if w.phase == setUp { // a key that is drawn before the run stays the same during it
		result.causes = nil
	}
	result.targets = result.targets.with(w.opaque)
	w.under(result.causes, func() { result = result.join(w.callBack(site, f.Signature(), b.hooks(), result, args)) })
	if b.name == "reflect.Value.Call" {
		result = result.join(w.callByReflection(site, result))
	}
	for _, i := range b.changes {
		if i < len(args) {
			w.change(site, b, args, i, result)
		}
	}

	for i := range results {
		results[i] = result
		if b.infallible && f.Signature().Results().At(i).Type().String() == "error" {
			results[i].causes = nil
		}
	}
	if b.wraps && len(results) > 0 {
		results[0].refs = joinAll(args).refs
	}
	return results
}

// stampsWriter reports whether a call makes a logger that writes the time to its first argument, which may be part of a state.
func (w *walker) stampsWriter(site ast.Node, b *behaviour) bool {
	call, ok := site.(*ast.CallExpr)
	if !ok || !w.phase.running() || len(call.Args) < 2 {
		return false
	}
	options := w.info.Types[call.Args[len(call.Args)-1]]
	if b.name == "log.New" {
		return options.Value == nil || options.Value.String() != "0"
	}
	return strings.HasPrefix(b.name, "log/slog.New") && options.IsNil()
}

// change lets a library's function write to one of its arguments.
func (w *walker) change(site ast.Node, b *behaviour, args []value, i int, written value) {
	w.effects++
	how := write{pos: position(site), synchronized: b.synchronized, plain: strings.Contains(b.name, "Store")}
	if call, ok := site.(*ast.CallExpr); ok && strings.HasPrefix(b.name, "sync.Map.") && len(call.Args) == 2 {
		how.key = call.Args[0]
		how.stored = call.Args[1]
	}
	if b.decodes {
		w.overwrite(args[i], written, how)
	} else {
		w.mutate(args[i], written, how)
	}
}

// callBack calls what a library was given: functions, the methods of the interfaces
// that it asks for, and the hooks of a value of any type. It returns all their results.
func (w *walker) callBack(site ast.Node, signature *types.Signature, hooks []string, passed value, args []value) (results value) {
	first := max(len(args)-signature.Params().Len(), 0) // a receiver's methods are the library's own
	for i, arg := range args[first:] {
		parameter := coreType(signature.Params().At(i).Type())
		if variadic, ok := parameter.(*types.Slice); ok && signature.Variadic() && i == signature.Params().Len()-1 {
			parameter = coreType(variadic.Elem())
		}
		switch parameter := parameter.(type) {
		case *types.Signature:
			arg.targets = arg.targets.where(func(t *target) bool { return t != w.opaque && t != w.engine })
			given := slices.Repeat([]value{passed}, parameter.Params().Len())
			if parameter.Params().Len() == 1 && isFunc(parameter.Params().At(0).Type()) {
				results = results.join(w.collect(site, arg, parameter))
			} else {
				results = results.join(joinAll(w.callValue(site, arg, parameter, given)))
			}
		case *types.Interface:
			if parameter.NumMethods() > 0 {
				results = results.join(w.callMethods(site, methodNames(parameter), passed, arg))
			} else {
				results = results.join(w.callMethods(site, hooks, passed, arg))
				results = results.join(w.callMethods(site, hooks, passed, w.exportedBy(arg)))
			}
		}
	}
	return results.detached()
}

func isFunc(t types.Type) bool {
	_, ok := coreType(t).(*types.Signature)
	return ok
}

func methodNames(of *types.Interface) (names []string) {
	for method := range of.Methods() {
		names = append(names, method.Name())
	}
	return names
}

// exportedBy returns what the exported fields of a value hold, however deep.
func (w *walker) exportedBy(v value) value {
	exported := value{causes: v.causes}
	for pending := slices.Clone(v.targets); len(pending) > 0; pending = pending[1:] {
		if pending[0].typ == nil {
			continue
		}
		for _, c := range w.fieldsOf(pending[0].typ) {
			w.spend(1)
			if c.field.Exported() || c.field.Embedded() {
				held := c.targets.union(w.shapeOf(c.field.Type()).own)
				pending = append(pending, held.where(func(t *target) bool { return !exported.targets.has(t) })...)
				exported.targets = exported.targets.union(held)
			}
		}
	}
	return exported
}

// callMethods calls those of some methods that an argument may have.
func (w *walker) callMethods(site ast.Node, names []string, passed, arg value) (results value) {
	for _, t := range arg.targets {
		if t.typ != nil {
			results = results.join(w.callNamed(site, t, names, arg, passed))
		}
	}
	return results
}

// callNamed calls those of some methods that a type has, with one value for all their arguments.
func (w *walker) callNamed(site ast.Node, t *target, names []string, receiver, passed value) (results value) {
	for _, name := range names {
		if method := w.method(t, nil, name); method != nil {
			f := method.Obj().(*types.Func)
			given := slices.Repeat([]value{passed}, f.Signature().Params().Len())
			results = results.join(joinAll(w.callOn(site, t, f, receiver, given)))
		}
	}
	return results
}

// callByReflection calls every function that a value may be, and every exported method that it may have.
func (w *walker) callByReflection(site ast.Node, v value) (results value) {
	for _, t := range v.targets {
		if t.callable() {
			results = results.join(joinAll(w.invoke(site, t, slices.Repeat([]value{v}, w.arity(t)))))
		} else if t.typ != nil {
			results = results.join(w.callNamed(site, t, exportedMethods(t.typ), v, v))
		}
	}
	return results.detached()
}

func exportedMethods(t types.Type) (names []string) {
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			names = append(names, method.Obj().Name())
		}
	}
	return names
}

// callUnknown calls a function that a library has made.
func (w *walker) callUnknown(site ast.Node, signature *types.Signature, f value, args []value) []value {
	result := w.element(f.join(joinAll(args))).detached()
	result = result.join(w.callBack(site, signature, slices.Concat(encodingHooks, decodingHooks), result, args))
	return slices.Repeat([]value{result}, signature.Results().Len())
}

// doOnce interprets sync.Once.Do.
func (w *walker) doOnce(site ast.Node, once, f value) {
	outer := w.initialization
	if tested := once.refs.where(func(ref *cell) bool { return ref.root().shared }); len(tested) > 0 && w.phase.running() {
		w.initialization = w.initializationAt(site, tested, true)
	}
	w.callValue(site, f, types.NewSignatureType(nil, nil, nil, nil, nil, false), nil)
	w.initialization = outer
}

// declare interprets a call of roamcheck before a run. What Build passes in such a call is the model's code.
func (w *walker) declare(results, args []value) []value {
	given := joinAll(args).detached()
	if w.phase == building {
		grow(w.analysis, &w.callbacks, given.targets.where(func(t *target) bool { return t.callable() && !w.builds.has(t) }))
	}
	given.targets = given.targets.with(w.opaque)
	return slices.Repeat([]value{given}, len(results))
}

// isEffect reports whether a method of an interface may be one of a Context.
func isEffect(method *types.Func) bool {
	return slices.Contains([]string{"Send", "Emit", "SetTimer", "CancelTimer", "Choose", "Storage", "Sync", "Self", "From", "Restarted"}, method.Name())
}

// callContext interprets a method of the engine's Context.
func (w *walker) callContext(method *types.Func, args []value) []value {
	switch method.Name() {
	case "Self", "From", "Restarted":
	case "Storage":
		return w.storage(joinAll(args))
	case "SetTimer":
		if len(args) == 2 {
			grow(w.analysis, &w.delays, args[0].causes)
			args = args[1:]
		}
		fallthrough
	default:
		w.observe(joinAll(args))
	}
	return w.fromEngine(method.Signature().Results().Len())
}

// storage returns the pointer to a node's stable storage, given its first value.
func (w *walker) storage(initial value) []value {
	w.store(w.disk, initial.detached())
	return []value{w.fromEngine(1)[0].join(value{causes: w.disk.causes, targets: w.disk.targets, refs: set[*cell]{w.disk}})}
}

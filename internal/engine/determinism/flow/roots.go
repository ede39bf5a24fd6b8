package flow

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/determinism/source"
)

// A root is a frame that the engine calls.
type root struct {
	actor string // the name of the type whose method it is, or the role of a callback
	frame *frame
}

// actorMethods are those by which the engine runs a node, a client or a monitor.
var actorMethods = []string{"Handle", "Observe", "Calls", "Reorder"}

// planSetUp finds the functions that have run, or are running, when the engine is called.
func (a *analysis) planSetUp() {
	for _, path := range a.program.Roots() {
		a.planInit(path)
	}
	var stack []*source.Func
	for _, at := range a.Stack {
		for _, f := range must(a.program.Find(at)) {
			if roleOf(f.Signature) != Others { // it only begins on the same line as the one that is running
				continue
			}
			stack = append(stack, f)
			a.reached[f] = max(a.reached[f], at.Line)
			if f != f.Declaration && a.reached[f.Declaration] == 0 { // as in a subtest, whose parent is on another goroutine
				a.reached[f.Declaration] = f.Package.Line(f.Node.End())
			}
		}
	}
	// Each running function is entered from outside only if those before it are not seen to call it.
	for _, f := range stack {
		if a.contexts[f.Declaration] == 0 {
			a.planMakers(f.Declaration, map[*source.Func]bool{})
			a.repeat(a.setUp)
		}
		if a.contexts[f] == 0 {
			a.plan(f)
			a.repeat(a.setUp)
		}
	}
	a.repeat(a.setUp)
}

// plan adds a function to those of the set-up that no interpreted code calls.
func (a *analysis) plan(f *source.Func) {
	if !slices.Contains(a.entries, f) {
		a.entries = append(a.entries, f)
		a.changed = true
	}
}

// planInit plans a package's init functions, and its TestMain.
func (a *analysis) planInit(path string) {
	if a.initialized[path] {
		return
	}
	a.initialized[path] = true
	for _, f := range must(a.program.Package(path)).Funcs {
		if f.Object != nil && f.Signature.Recv() == nil && (f.Object.Name() == "init" || f.Object.Name() == "TestMain") {
			a.plan(f)
		}
	}
}

// planMakers plans a declaration whose caller is not on the stack. If it takes
// arguments that matter, all the code that mentions it is planned too.
func (a *analysis) planMakers(declaration *source.Func, seen map[*source.Func]bool) {
	if seen[declaration] {
		return
	}
	seen[declaration] = true
	mentioned := false
	if needsArguments(declaration) {
		candidates := slices.Clone(declaration.Package.Funcs)
		for _, path := range a.program.Roots() {
			candidates = append(candidates, must(a.program.Package(path)).Funcs...)
		}
		for _, f := range candidates {
			if f == f.Declaration && f != declaration && f.Mentions(declaration) {
				mentioned = true
				a.planMakers(f, seen)
			}
		}
	}
	if !mentioned {
		a.plan(declaration)
	}
}

// needsArguments reports whether a function takes more than the handle of a test.
func needsArguments(f *source.Func) bool {
	if f.Signature == nil {
		return false
	}
	return f.Signature.Recv() != nil || slices.ContainsFunc(slices.Collect(f.Signature.Params().Variables()), func(v *types.Var) bool {
		return !slices.Contains([]string{"*testing.T", "*testing.B", "*testing.F", "*testing.M", "testing.TB"}, v.Type().String())
	})
}

// outside returns a walker for calls that come from the engine.
func (a *analysis) outside(p phase) *walker {
	return &walker{analysis: a, frame: &frame{phase: p}}
}

func (a *analysis) setUp() {
	for i := 0; i < len(a.entries); i++ { // entries are added on the way
		f := a.entries[i]
		if f == f.Declaration {
			a.outside(setUp).enter(nil, f, nil, nil)
			continue
		}
		for _, closure := range a.closuresOf(f) {
			a.outside(setUp).enter(nil, f, closure.env, nil)
		}
	}
}

// closuresOf returns the closures that have been made of a literal.
func (a *analysis) closuresOf(literal *source.Func) (closures set[*target]) {
	for _, t := range a.targets {
		if t.literal == literal {
			closures = closures.with(t)
		}
	}
	return closures
}

// noteBuild records a function that has been made, if it is the model's Build.
func (a *analysis) noteBuild(t *target) {
	if slices.Contains(a.build, t.literal) || t.receiver != nil && a.Build.Bound() && a.Build.Names(t.function) {
		grow(a, &a.builds, set[*target]{t})
	}
}

// notePassed records which closures of Build are given to a call that is still running.
// A helper that makes two models makes two closures, and this tells which of them is meant.
func (w *walker) notePassed(call *ast.CallExpr, args []value) {
	if w.isRunning(call) {
		grow(w.analysis, &w.passed, joinAll(args).targets.where(w.builds.has))
	}
}

// isRunning reports whether a call is one of those that have led to the engine. A call from outside counts as such.
func (w *walker) isRunning(call ast.Node) bool {
	if w.function == nil {
		return w.phase == setUp
	}
	if e, ok := call.(*ast.CallExpr); ok && w.until > 0 {
		return w.function.Package.Line(e.Lparen) == w.until
	}
	return false
}

func (a *analysis) buildTargets() set[*target] {
	switch f := a.build[0]; {
	case len(a.passed) > 0:
		return a.passed
	case f.Object != nil && f.Signature.Recv() == nil:
		return a.builds.with(a.funcTarget(f.Object))
	}
	return a.builds
}

func (a *analysis) runBuild() {
	for _, build := range a.buildTargets() {
		if a.signatureOf(build).Params().Len() == 1 {
			a.outside(building).invoke(nil, build, []value{{}})
		}
	}
}

// fromEngine returns arguments as the engine passes them.
func (a *analysis) fromEngine(n int) []value {
	return slices.Repeat([]value{{causes: set[*cause]{a.input}, targets: set[*target]{a.engine}}}, n)
}

// runCallbacks calls all that Build has declared. A function that one of them returns is called in its turn.
func (a *analysis) runCallbacks() {
	for _, callback := range a.callbacks {
		role := roleOf(a.signatureOf(callback))
		w := a.outside(constructing)
		if role == Predicates {
			w = a.outside(judging)
		}
		result := joinAll(w.invoke(nil, callback, a.fromEngine(a.signatureOf(callback).Params().Len())))
		result.causes = withoutWording(result.causes) // a predicate's error only explains a violation
		w.observe(result)
		grow(a, &a.actors, result.targets.where(a.isActor))
		a.addRoots(role, w)
	}
}

// These stand in a report, in place of an actor's type, for the functions that Build has declared.
const (
	Constructors = "(constructors)" // those of nodes
	Predicates   = "(predicates)"   // those that read a state
	Others       = "(others)"       // the rest, which the engine's own clients and monitors call
)

func roleOf(callback *types.Signature) string {
	if callback.Params().Len() > 0 {
		switch source.TypeName(callback.Params().At(0).Type()) {
		case "Context":
			return Constructors
		case "State", "Local", "Occasion":
			return Predicates
		}
	}
	return Others
}

func (a *analysis) isActor(t *target) bool {
	return t.typ != nil && a.mayHaveSeen(t) && slices.ContainsFunc(actorMethods, func(name string) bool {
		return a.method(t, nil, name) != nil
	})
}

func (a *analysis) runActors() {
	for _, actor := range a.actors {
		w := a.outside(handling)
		self := value{causes: set[*cause]{a.input}, targets: a.escaped.where((*target).callable).with(actor)}
		for _, name := range actorMethods {
			method := a.method(actor, nil, name)
			if method == nil {
				continue
			}
			args := a.fromEngine(method.Obj().(*types.Func).Signature().Params().Len())
			if name == "Handle" && len(args) == 2 {
				args[1].targets = set[*target]{a.event}
			}
			w.observe(joinAll(w.callSelected(nil, method, self, args)))
		}
		a.addRoots(source.TypeName(actor.typ), w)
	}
	// What handlers write to an actor or its storage is in the state, whether or not anything reads it.
	a.outside(handling).observe(a.disk.join(value{targets: a.actors}))
}

func (a *analysis) addRoots(actor string, w *walker) {
	a.roots = append(a.roots, root{actor, w.frame})
}

// observe notes that behaviour depends on a value, with all that it holds, and on the walker's getting here.
func (w *walker) observe(v value) {
	if !w.phase.running() {
		return
	}
	w.effects++
	grow(w.analysis, &w.observed, w.deepCauses(v).union(w.control()))
	grow(w.analysis, &w.escaped, v.targets.where(func(t *target) bool { return t.typ != nil || t.callable() }))
	w.revokeInitialization()
}

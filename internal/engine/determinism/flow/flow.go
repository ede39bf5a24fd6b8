// Package flow finds out from a model's source what its behaviour depends on.
//
// It interprets the code on abstract values: first the test or program that made
// the model, then Build, and then every function that Build has handed to package
// spec, with the methods of the nodes, clients and monitors that those return. So it
// sees only what this model can reach. A value carries its causes, such as a reading of
// the clock, through assignments, calls and conditions. A cause counts only if it gets
// into a state, an effect or the answer of a predicate.
//
// What is known only grows, and the interpretation is repeated until it stops growing.
// The standard library is not read but described, in library.go.
package flow

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/determinism/source"
)

// A Request names a model.
type Request struct {
	Build source.Location
	// Stack holds the functions that were running when the engine was called, the outermost first.
	Stack []source.Location
	// Omit names the fields that are left out of the state, besides those with a tag.
	Omit []string
	// Crashes says that a node can crash between two sends, so that their order matters.
	Crashes bool
	// Seen, if set, narrows the analysis to what the states of a search have held.
	Seen *Seen
}

// A phase is a part of a model's life.
type phase uint8

const (
	setUp        phase = iota // the initializers of packages, and the test or program
	building                  // Build
	constructing              // the functions that Build has declared, but for predicates
	judging                   // the predicates
	handling                  // the methods of actors
)

// running reports whether the phase is part of a run.
func (p phase) running() bool { return p >= constructing }

// An analysis is the interpretation of one model.
type analysis struct {
	Request
	precision
	program *source.Program

	lastID     id
	round      int
	effortLeft int
	changed    bool

	frames    map[frameKey]*frame
	contexts  map[*source.Func]int // how many frames each function has
	cells     map[string]*cell     // fields and package-level variables, by key
	cellOf    map[*types.Var]*cell // the same, to spare the keys
	targets   map[any]*target
	shapes    map[types.Type]*shape
	causes    map[causeKey]*cause
	callees   map[*types.Func]*source.Func
	libraries map[types.Object]bool
	methods   map[methodKey]*types.Selection
	holdings  map[*target]*holding

	// instances holds the types that each type parameter stands for, by its key.
	instances       map[string][]types.Type
	holds           map[[2]*cell]*hold
	behaviours      map[*types.Func]*behaviour
	initializations map[ast.Node]*initialization
	// impure holds the calls that may change something, and orderless those whose caller ignores the order of their result.
	impure, orderless map[ast.Node]bool

	// input is the cause of all that a run hands to the user's code.
	input *cause
	// methodValues holds the receivers of the method values that a run makes.
	methodValues *frame
	// disk stands for the stable storage of every node.
	disk *cell
	// These targets stand for what has no source: a value that a library made, one
	// that the engine made, such as a Context, and the very event that is being handled.
	opaque, engine, event *target

	entries   []*source.Func       // those of the set-up that are called from outside
	reached   map[*source.Func]int // the line that each running function has got to
	builds    set[*target]         // the closures of Build that have been made
	passed    set[*target]         // those of them that the running calls were given
	callbacks set[*target]         // the functions that Build has declared
	actors    set[*target]         // the types that those return
	escaped   set[*target]         // what the user's code has handed to the engine, which may hand it back

	build       []*source.Func
	initialized map[string]bool

	observed      set[*cause] // the causes on which behaviour depends
	delays        set[*cause] // those on which the delays of timers depend
	excusedCauses set[*cause] // those that a comment on a call has stopped
	judged        set[*cell]  // the memory outside the state that predicates read
	racy          bool
	roots         []root
}

// failure is what the analysis panics with when it cannot go on.
type failure struct{ error }

func must[T any](v T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return v
}

// A precision says how closely one attempt follows the code.
type precision struct {
	// setUpDepth is how many calls deep the set-up is followed into published modules.
	setUpDepth int
	// maxContexts is how many frames a function gets before all further calls share one.
	maxContexts int
}

// precisions lists the attempts in their order. The first reads the constructors of published modules, but no
// database driver or browser. The second is for a test that does much beside its model. The rest mix up the
// calls of a function, which may blame code that is harmless, but hides no cause.
var precisions = []precision{
	{setUpDepth: 4, maxContexts: 200},
	{setUpDepth: 0, maxContexts: 200},
	{setUpDepth: 0, maxContexts: 8},
	{setUpDepth: 0, maxContexts: 0},
}

// Analyze interprets a model. It gives up as soon as the program is stopped.
func Analyze(program *source.Program, request Request) (*Report, error) {
	return analyzeWithin(program, request, maxEffort)
}

// analyzeWithin returns the most precise report that takes no more than some effort.
func analyzeWithin(program *source.Program, request Request, effort int) (*Report, error) {
	for _, p := range precisions {
		report, err := attempt(program, request, p, effort)
		if !errors.Is(err, ErrTooLarge) {
			return report, err
		}
	}
	return nil, ErrTooLarge
}

func attempt(program *source.Program, request Request, p precision, effort int) (report *Report, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default: // a later Go may have syntax or types that are unknown here
			err = fmt.Errorf("it could not be followed: %v", r)
		}
	}()
	a := newAnalysis(program, request)
	a.precision = p
	a.effortLeft = effort
	a.solve()
	return a.report(), nil
}

const (
	// maxEffort is the most work of one attempt, and takes about a second.
	maxEffort        = 30_000_000
	workOfExpression = 4
)

// ErrTooLarge says that even the least precise attempt took too much work. Trying again would not help.
var ErrTooLarge = errors.New("it is too large to follow")

// spend counts work, in units of one member of a set.
func (a *analysis) spend(work int) {
	a.effortLeft -= work
	if a.effortLeft < 0 {
		panic(failure{ErrTooLarge})
	}
}

func newAnalysis(program *source.Program, request Request) *analysis {
	a := &analysis{
		Request: request, program: program,
		frames: map[frameKey]*frame{}, contexts: map[*source.Func]int{},
		cells: map[string]*cell{}, cellOf: map[*types.Var]*cell{},
		targets: map[any]*target{}, shapes: map[types.Type]*shape{}, causes: map[causeKey]*cause{},
		callees: map[*types.Func]*source.Func{}, libraries: map[types.Object]bool{},
		methods: map[methodKey]*types.Selection{}, holdings: map[*target]*holding{}, initialized: map[string]bool{},
		behaviours: map[*types.Func]*behaviour{}, initializations: map[ast.Node]*initialization{},
		reached: map[*source.Func]int{}, instances: map[string][]types.Type{}, holds: map[[2]*cell]*hold{},
		impure: map[ast.Node]bool{}, orderless: map[ast.Node]bool{},
	}
	a.input = a.cause(input, "", token.NoPos)
	a.methodValues = &frame{phase: handling, variables: map[token.Pos]*cell{}}
	a.disk = &cell{id: a.nextID()}
	a.opaque = a.target("opaque", target{})
	a.engine = a.target("engine", target{})
	a.event = a.target("event", target{})
	return a
}

// solve interprets the phases in their order, each until nothing changes. The order
// matters because a run is judged by what the test has replaced before it.
func (a *analysis) solve() {
	a.build = slices.DeleteFunc(must(a.program.Find(a.Build)), func(f *source.Func) bool {
		// Another function may begin on the same line.
		return f.Signature.Params().Len() != 1 || source.TypeName(f.Signature.Params().At(0).Type()) != "System"
	})
	if len(a.build) == 0 {
		panic(failure{errors.New("the model's Build function is not in it")})
	}
	a.planSetUp()
	if len(a.buildTargets()) == 0 {
		a.planMakers(a.build[0].Declaration, map[*source.Func]bool{})
	}
	a.repeat(a.setUp, a.runBuild)
	if len(a.callbacks) == 0 {
		panic(failure{errors.New("the functions that the model declares were not found")})
	}
	a.repeat(a.setUp, a.runBuild, a.runCallbacks, a.runActors, a.judgeTables)
}

func (a *analysis) repeat(parts ...func()) {
	for a.changed = true; a.changed; {
		a.changed = false
		a.round++
		a.roots = nil
		for _, part := range parts {
			part()
		}
	}
}

func (a *analysis) nextID() id {
	a.lastID++
	return a.lastID
}

// target interns a target by a key.
func (a *analysis) target(key any, t target) *target {
	if a.targets[key] == nil {
		made := t
		made.id = a.nextID()
		a.targets[key] = &made
	}
	return a.targets[key]
}

// grow adds to a set, and notes if that was news.
func grow[T numbered](a *analysis, s *set[T], more set[T]) {
	if !s.covers(more) {
		*s = s.union(more)
		a.changed = true
	}
}

// raise sets a flag, and notes if that was news.
func (a *analysis) raise(flag *bool) {
	a.changed = a.changed || !*flag
	*flag = true
}

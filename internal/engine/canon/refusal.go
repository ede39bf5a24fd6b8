package canon

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// A Refusal names the parts of a value that have no canonical form.
type Refusal struct {
	text  string // if it is not about parts
	parts []refusedPart
}

type refusedPart struct {
	what  string
	path  string
	inner string // the path from the first interface below the top
	field string // the one on the path that is best left out, as "Type.field"
}

// FromInterface returns the refusal with paths that start at the first interface below
// the top. That is the user's own value, if the top is a wrapper of the engine's.
func (r *Refusal) FromInterface() *Refusal {
	parts := slices.Clone(r.parts)
	for i := range parts {
		parts[i].path = cmp.Or(parts[i].inner, parts[i].path)
	}
	return &Refusal{r.text, parts}
}

// with returns a refusal of the parts of both. The first may be nil.
func (r *Refusal) with(other *Refusal) *Refusal {
	if r == nil {
		return other
	}
	both := &Refusal{r.text, slices.Clone(r.parts)}
	for _, part := range other.parts {
		both.add(part)
	}
	return both
}

// add names a part, unless to leave out the field of an earlier one would cure it too.
func (r *Refusal) add(part refusedPart) {
	if !slices.ContainsFunc(r.parts, func(old refusedPart) bool { return old.field == part.field && old.what == part.what }) {
		r.parts = append(r.parts, part)
	}
}

func (r *Refusal) Error() string {
	if r.text != "" {
		return r.text
	}
	var causes, fields []string
	for _, part := range r.parts {
		causes = append(causes, part.path+" is "+part.what)
		if quoted := strconv.Quote(part.field); part.field != "" && !slices.Contains(fields, quoted) {
			fields = append(fields, quoted)
		}
	}
	text := strings.Join(causes, ", and ") + ", which cannot be part of a state"
	if len(fields) == 0 {
		return text
	}
	return fmt.Sprintf("%s; if a field never changes or never affects behaviour, tag it with `roamcheck:\"-\"`, or leave it out with Omit(%s)", text, strings.Join(fields, ", "))
}

// A refusedValue is something with no canonical form that an encoder has met.
type refusedValue struct {
	plan   *plan
	target unsafe.Pointer // of a func or map; nil stands for every value of the type but zero
	what   string
}

func (e *Encoder) refuse(p *plan, target unsafe.Pointer, what string) {
	if refused := (refusedValue{p, target, what}); !e.Whole && (len(e.refused) == 0 || e.refused[len(e.refused)-1] != refused) {
		e.refused = append(e.refused, refused)
	}
}

func (e *Encoder) refusal() *Refusal {
	switch ambiguity := e.Schema.ambiguity.Load(); {
	case e.Whole:
		return nil
	case ambiguity != nil:
		return ambiguity
	case len(e.refused) == 0:
		return e.included
	}
	f := pathFinder{Encoder: e, seen: map[region]bool{}}
	f.search(anyPlan, unsafe.Pointer(&e.root))
	slices.SortStableFunc(f.found.parts, func(a, b refusedPart) int { return strings.Compare(a.path, b.path) })
	return &f.found
}

// A pathFinder walks a value again, to find the ways to what an encoder has refused.
// So the encoder itself need keep no path.
type pathFinder struct {
	*Encoder
	seen  map[region]bool
	path  []pathStep
	found Refusal
}

// A pathStep leads into an interface, a field or an element.
type pathStep struct {
	boxed string       // the name of the type in the interface
	owner reflect.Type // of the field
	text  string
}

func (f *pathFinder) below(step pathStep, p *plan, addr unsafe.Pointer) {
	f.path = append(f.path, step)
	f.search(p, addr)
	f.path = f.path[:len(f.path)-1]
}

func (f *pathFinder) search(p *plan, addr unsafe.Pointer) {
	if !p.has(pointers) {
		return
	}
	for _, r := range f.refused {
		if r.plan == p && !isZero(addr, p.size) && (r.target == nil || r.target == pointerAt(addr)) {
			f.report(r.what)
			return
		}
	}
	switch p.shape {
	case structShape:
		for _, field := range p.fields {
			f.below(pathStep{owner: p.typ, text: "." + field.name}, field.plan, unsafe.Add(addr, field.offset))
		}
	case arrayShape:
		f.searchElements(p.elem, addr, p.length)
	case interfaceShape:
		if inner, at := f.plans.unbox(f.Schema, p, addr); inner != nil {
			f.below(pathStep{boxed: TypeName(p.at(addr).Interface())}, inner, at)
		}
	case syncMapShape:
		f.search(f.Schema.plan(anyMapType), unsafe.Pointer(plainMap(addr)))
	case pointerShape, sliceShape, mapShape:
		if r := regionAt(p, addr); r.start != nil && !f.seen[r] {
			f.seen[r] = true
			f.searchTarget(r)
		}
	}
}

func (f *pathFinder) searchTarget(r region) {
	switch p := r.plan; p.shape {
	case pointerShape:
		f.search(p.elem, r.start)
	case sliceShape:
		f.searchElements(p.elem, r.start, r.length)
	default:
		l := f.lists.list(p, r.start)
		for _, i := range l.order {
			f.below(pathStep{text: "[…]"}, p.key, l.key(i))
			f.below(pathStep{text: "[…]"}, p.elem, l.value(i))
		}
		f.lists.put(l)
	}
}

func (f *pathFinder) searchElements(elem *plan, first unsafe.Pointer, n int) {
	for i := range n {
		f.below(pathStep{text: fmt.Sprintf("[%d]", i)}, elem, elem.index(first, i))
	}
}

// report adds the current path. The field to leave out is the last that is not the standard library's.
func (f *pathFinder) report(what string) {
	part := refusedPart{what: what, path: f.path[0].boxed}
	for _, step := range f.path[1:] {
		part.path += step.text
		if part.inner == "" {
			part.inner = step.boxed
		} else {
			part.inner += step.text
		}
		if step.owner != nil && step.owner.Name() != "" && !isStandard(step.owner.PkgPath()) {
			part.field = typeName(step.owner) + step.text
		}
	}
	f.found.add(part)
}

// isStandard tells the packages of the standard library whose types hold channels, funcs and the like.
func isStandard(pkg string) bool {
	top, _, _ := strings.Cut(pkg, "/")
	return slices.Contains([]string{"bufio", "context", "crypto", "database", "encoding", "internal", "io", "net", "os", "reflect", "sync", "text", "time"}, top)
}

package canon

import (
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// A func value points to a closure: the address of its code, and then what it has captured.
// Nothing describes that part. But a declared function captures nothing, as do many literals, and
// the method value of a pointer captures just the pointer. So those can be part of a state.
type methodClosure struct {
	code     uintptr
	receiver unsafe.Pointer
}

// code is what is known of all the func values that have one function's code.
type code struct {
	tag       uint64 // stands for it in an encoding
	stateless bool   // the tag says all
	receiver  string // the name of T, if it is a method value of a *T
}

var (
	codes       sync.Map // uintptr to *code
	closureName = regexp.MustCompile(`\.func\d+|-fm$|^reflect\.`)
	methodName  = regexp.MustCompile(`^(.*)\.\(\*([^\[)]+).*\)\.[^.]+-fm$`)
)

func codeOf(closure unsafe.Pointer) *code {
	pc := *(*uintptr)(closure)
	if known, found := codes.Load(pc); found {
		return known.(*code)
	}
	name := runtime.FuncForPC(pc).Name()
	// The compiler lays out the closure of a literal that captures nothing among the program's constants.
	c := &code{tag: tagFor(name, pc), stateless: !closureName.MatchString(name) || isStatic(closure)}
	if match := methodName.FindStringSubmatch(name); match != nil {
		c.receiver = match[2]
		if match[1] == "testing" || slices.Contains(loggingPackages, match[1]) {
			c = &code{tag: c.tag, stateless: true} // t.Logf is no more state than t is
		}
	}
	codes.Store(pc, c)
	return c
}

// A method is a method value that a walk has met.
type method struct {
	plan    *plan
	closure *methodClosure
}

func (e *Encoder) function(p *plan, addr unsafe.Pointer) {
	closure := pointerAt(addr)
	e.flag(closure != nil)
	if closure == nil {
		return
	}
	c := codeOf(closure)
	e.tag(c.tag)
	switch {
	case c.stateless:
	case e.ByAddress && e.leftOutDepth > 0:
		e.Number(int(uintptr(closure)))
	case c.receiver != "":
		e.methods = append(e.methods, method{p, (*methodClosure)(closure)})
	default:
		e.refuse(p, closure, "a func that captures variables")
	}
}

// receivers encodes where in the value the receiver of each method value is.
func (e *Encoder) receivers() {
	for _, m := range e.methods {
		e.irregular = true
		i, offset := e.regions.receiver(m.closure)
		if i < 0 {
			e.refuse(m.plan, unsafe.Pointer(m.closure), "a func bound to a receiver outside the value")
		}
		e.Number(i)
		e.Number(int(offset))
	}
	e.methods = e.methods[:0]
}

// receiver returns the number of a region that holds the whole receiver of a method
// value, and the receiver's place in it. The number is negative if there is none.
func (s *regionSet) receiver(m *methodClosure) (number int, offset uintptr) {
	name := codeOf(unsafe.Pointer(m)).receiver
	number = slices.IndexFunc(s.list, func(r region) bool {
		offset = uintptr(m.receiver) - uintptr(r.start)
		return r.contains(m.receiver) && r.plan.shape != mapShape && holds(r.plan.elem.typ, offset%r.plan.elem.size, name)
	})
	if number < 0 {
		return number, 0
	}
	return number, offset
}

// holds reports whether a value of a named type lies at an offset in a value of the type t.
func holds(t reflect.Type, offset uintptr, name string) bool {
	switch {
	case offset == 0 && typeName(t) == name:
		return true
	case t.Kind() == reflect.Array:
		return holds(t.Elem(), offset%t.Elem().Size(), name)
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			if offset-f.Offset < f.Type.Size() {
				return holds(f.Type, offset-f.Offset, name)
			}
		}
	}
	return false
}

// function gives a method value a closure of its own, which bindMethods completes.
func (c *Copier) function(to, from unsafe.Pointer) {
	closure := pointerAt(from)
	if closure != nil && codeOf(closure).receiver != "" {
		own := new(*(*methodClosure)(closure))
		c.methods = append(c.methods, own)
		*(**methodClosure)(to) = own
	}
}

// bindMethods binds each copied method value to the copy of its receiver.
func (c *Copier) bindMethods() {
	for _, m := range c.methods {
		if i, offset := c.regions.receiver(m); i >= 0 {
			m.receiver = unsafe.Add(c.copies[i], offset)
		}
	}
}

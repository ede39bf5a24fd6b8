package canon

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/roamcheck/roamcheck/internal/plumbing/valuetree"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A style says what a description is for.
type style struct {
	longest   int  // the most elements of a list
	open      bool // go on below String methods, and give an embedded struct's fields to its owner
	bare      bool // pass over the user's String methods
	bareAtTop bool // pass over only that of the outermost value
	typed     bool // tell apart the types in interfaces, and nil from empty
	format1   bool // write bytes, counters and map keys as format 1 did
}

// These limits keep printing linear, and its stack small.
const (
	maxRepeated = 1000 // values described again because two references lead to them
	maxDepth    = 1000 // of values in values
	// A map has no end to keep, so it is kept whole up to this many times the length of a list.
	mapAllowance  = 8
	previewValues = 64 // of a map's key or value, which decide its place
)

// A visit is the target of a pointer, map or slice.
type visit struct {
	at     unsafe.Pointer
	typ    reflect.Type
	length int
}

// A walk is the state of one description.
type walk struct {
	Printer
	style
	entered   map[visit]bool // true until it is left
	depth     int
	nesting   int  // the structs, lists and maps that are open
	repeating int  // open visits that are not the first to their target
	repeated  int  // values described during such visits, or in a preview
	preview   bool // only the start is wanted, and maps are not opened
}

func text(s string) *step.Value { return &step.Value{Text: s} }

// readable returns v in a form whose unexported fields can be used.
func readable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	}
	held := reflect.New(v.Type()).Elem()
	held.Set(v)
	return held
}

func (w *walk) value(v reflect.Value) *step.Value {
	if w.repeating > 0 || w.preview {
		w.repeated++
	}
	if w.depth == maxDepth || w.exhausted() {
		return text("…")
	}
	w.depth++
	defer func() { w.depth-- }()
	v = readable(v)
	if w.Special != nil {
		if special := w.Special(v); special != nil && (!w.format1 || special.Kind == step.NodeValue || v.CanInt()) {
			return special
		}
	}
	if isLogger(v.Type()) {
		return text(TypeName(v.Interface()))
	}
	if held := heldBy(v); held.IsValid() && !w.format1 {
		return w.value(held)
	}
	label, labelled := w.label(v)
	if !labelled {
		return w.content(v)
	}
	if _, isError := v.Interface().(error); w.open && !isError && !foreign(v.Type()) {
		if inside := w.content(v); len(inside.Items) > 0 {
			inside.Text = cmp.Or(label, `""`)
			return inside
		}
	}
	return &step.Value{Type: TypeName(v.Interface()), Text: label}
}

// heldBy returns the content of a standard container whose fields do not show it, or the zero Value.
func heldBy(v reflect.Value) (held reflect.Value) {
	if v.Kind() != reflect.Struct {
		return held
	}
	switch t := v.Type(); {
	case t == reflect.TypeFor[sync.Map]():
		return reflect.ValueOf(maps.Collect(v.Addr().Interface().(*sync.Map).Range))
	case t.PkgPath() == "sync/atomic" && v.Addr().MethodByName("Load").IsValid():
		return v.Addr().MethodByName("Load").Call(nil)[0]
	case t.PkgPath() == "unique" && !v.IsZero():
		return v.MethodByName("Value").Call(nil)[0]
	}
	return held
}

// exhausted reports whether a preview is long enough.
func (w *walk) exhausted() bool { return w.preview && w.repeated > previewValues }

// label returns the text that a value's String or Error method gives it.
func (w *walk) label(v reflect.Value) (string, bool) {
	if v.Type().NumMethod() == 0 || v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer && v.IsNil() {
		return "", false
	}
	switch v.Interface().(type) {
	case fmt.Stringer, error:
	default:
		return "", false
	}
	if (w.bare || w.bareAtTop && w.nesting == 0) && !foreign(v.Type()) {
		return "", false
	}
	if !w.format1 && v.MethodByName("ProtoReflect").IsValid() { // its text differs between builds, on purpose
		return "", false
	}
	label := fmt.Sprint(v.Interface()) // fmt survives a method that panics
	if w.format1 {
		return label, true
	}
	if w.Reword != nil {
		label = w.Reword(label)
	}
	return strings.ToValidUTF8(label, "\uFFFD"), true
}

// specPath is the import path of package spec.
var specPath = strings.TrimSuffix(reflect.TypeFor[step.Value]().PkgPath(), "/step")

// selfDescribing lists the first path elements of the standard packages whose
// String methods say all there is to know. Their fields hold caches and pointers to globals.
var selfDescribing = []string{
	"bytes", "context", "encoding", "errors", "fmt", "io", "log", "math",
	"net", "os", "reflect", "regexp", "strconv", "strings", "syscall", "time",
}

// foreign reports whether a type's String method is not the user's to change.
func foreign(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	first, _, _ := strings.Cut(t.PkgPath(), "/")
	return t.PkgPath() == specPath || slices.Contains(selfDescribing, first)
}

// content describes a value without regard to its methods.
func (w *walk) content(v reflect.Value) *step.Value {
	switch v.Kind() {
	case reflect.Interface:
		return w.boxed(v)
	case reflect.Pointer, reflect.Map, reflect.Slice:
		return w.reference(v)
	case reflect.Array:
		return w.elements(v)
	case reflect.Struct:
		return w.structure(v)
	case reflect.Bool:
		return &step.Value{Kind: step.BoolValue, Text: strconv.FormatBool(v.Bool())}
	case reflect.String:
		if !utf8.ValidString(v.String()) { // JSON could not hold it
			return text(strconv.Quote(v.String()))
		}
		return &step.Value{Kind: step.StringValue, Text: v.String()}
	case reflect.Float32, reflect.Float64:
		return text(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
	case reflect.Complex64, reflect.Complex128:
		return text(strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits()))
	}
	switch {
	case v.CanInt():
		return &step.Value{Kind: step.IntValue, Text: strconv.FormatInt(v.Int(), 10)}
	case v.CanUint():
		return &step.Value{Kind: step.IntValue, Text: strconv.FormatUint(v.Uint(), 10)}
	}
	return text(v.Kind().String())
}

func (w *walk) boxed(v reflect.Value) *step.Value {
	switch {
	case v.IsNil():
		return text("nil")
	case w.typed:
		return &step.Value{Kind: step.StructValue, Items: []step.Item{{Key: v.Elem().Type().String(), Value: w.value(v.Elem())}}}
	}
	content := w.value(v.Elem())
	content.Boxed = w.nesting > 0 && v.Elem().Kind() == reflect.Struct && content.Kind == step.StructValue
	return content
}

// reference describes what a pointer, map or slice refers to, unless that would go round in a circle or repeat too much.
func (w *walk) reference(v reflect.Value) *step.Value {
	if v.IsNil() && (v.Kind() == reflect.Pointer || w.typed) {
		return text("nil")
	}
	key := visit{at: v.UnsafePointer(), typ: v.Type()}
	if v.Kind() != reflect.Pointer {
		key.length = v.Len()
		if key.length == 0 {
			return w.target(v)
		}
	}
	open, again := w.entered[key]
	switch {
	case open:
		return text("(cycle)")
	case again && w.repeated >= maxRepeated:
		return text("(as above)")
	case again:
		w.repeating++
		defer func() { w.repeating-- }()
	case w.entered == nil:
		w.entered = map[visit]bool{}
	}
	w.entered[key] = true
	described := w.target(v)
	w.entered[key] = false
	return described
}

func (w *walk) target(v reflect.Value) *step.Value {
	switch v.Kind() {
	case reflect.Pointer:
		return w.value(v.Elem())
	case reflect.Map:
		return w.entries(v)
	}
	return w.elements(v)
}

// item describes a value inside a struct, list or map.
func (w *walk) item(key string, v reflect.Value) step.Item {
	w.nesting++
	defer func() { w.nesting-- }()
	return step.Item{Key: key, Value: w.value(v)}
}

func (w *walk) elements(v reflect.Value) *step.Value {
	if v.Type().Elem() == reflect.TypeFor[byte]() && v.Len() > 0 && !w.format1 {
		return w.bytes(v.Bytes())
	}
	list := &step.Value{Kind: step.ListValue}
	first := max(v.Len()-w.longest, 0)
	for i := first; i < v.Len() && !w.exhausted(); i++ {
		list.Items = append(list.Items, w.item("", v.Index(i)))
	}
	if first > 0 { // as a map, the elements that are kept have their own indexes
		list.Kind = step.MapValue
		for i := range list.Items {
			list.Items[i].Key = strconv.Itoa(first + i)
		}
		list.Items = append(list.Items, step.Item{Key: "…", Value: text(fmt.Sprintf("%d earlier elements", first))})
	}
	return list
}

// bytes writes text as text, and other data in hexadecimal.
func (w *walk) bytes(data []byte) *step.Value {
	const bytesPerItem = 16
	var rest string
	if len(data)/bytesPerItem > w.longest {
		rest = fmt.Sprintf("… (%d bytes)", len(data))
		data = data[:w.longest*bytesPerItem]
	}
	unreadable := func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) }
	if strings.ContainsFunc(string(data), unreadable) {
		return text(fmt.Sprintf("%#x%s", data, rest))
	}
	return text(fmt.Sprintf("[]byte(%q)%s", data, rest))
}

// entries describes a map. It sorts before it describes, since the description of
// an entry depends on what came before it.
func (w *walk) entries(v reflect.Value) *step.Value {
	if w.preview || v.Len()/mapAllowance > w.longest {
		return text(fmt.Sprintf("{%d entries}", v.Len()))
	}
	type entry struct {
		key, value reflect.Value
		start      string
	}
	var entries []entry
	for key, value := range v.Seq2() {
		entries = append(entries, entry{key, value, w.start(key)})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.start == b.start:
			return strings.Compare(w.start(a.value), w.start(b.value))
		case w.format1:
			return strings.Compare(a.start+":", b.start+":")
		}
		return valuetree.CompareKeys(a.start, b.start)
	})
	described := &step.Value{Kind: step.MapValue}
	for _, e := range entries {
		described.Items = append(described.Items, w.item(w.item("", e.key).Value.String(), e.value))
	}
	return w.distinct(described)
}

// start returns the beginning of a value's text.
func (w *walk) start(v reflect.Value) string {
	preview := walk{Printer: w.Printer, style: w.style, nesting: 1, preview: true}
	return preview.value(v).String()
}

func (w *walk) structure(v reflect.Value) *step.Value {
	described, merged := &step.Value{Kind: step.StructValue, Type: typeName(v.Type())}, false
	for f, value := range v.Fields() {
		if w.hides(v.Type(), f) || !w.open && value.Kind() == reflect.Interface && value.IsNil() {
			continue
		}
		item := w.item(f.Name, value)
		if w.open && f.Anonymous && item.Value.Kind == step.StructValue {
			described.Items = append(described.Items, item.Value.Items...)
			merged = true
		} else {
			described.Items = append(described.Items, item)
		}
	}
	if merged {
		return w.distinct(described)
	}
	return described
}

func (w *walk) hides(owner reflect.Type, f reflect.StructField) bool {
	return w.Schema.omits(owner, f) || f.Type.PkgPath() == "sync" && (w.format1 || f.Type != reflect.TypeFor[sync.Map]()) || f.Name == "_"
}

// distinct numbers the keys that occur again, so that a path leads to one item.
func (w *walk) distinct(v *step.Value) *step.Value {
	if !w.open {
		return v
	}
	seen := make(map[string]int, len(v.Items))
	for i, item := range v.Items {
		seen[item.Key]++
		if n := seen[item.Key]; n > 1 {
			v.Items[i].Key = fmt.Sprintf("%s (%d)", item.Key, n)
		}
	}
	return v
}

package semantics

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/roamcheck/roamcheck/internal/engine/canon"
)

// A Freezer turns the user's values into Values and back. It is for one goroutine at a time.
//
// A Value is a deep copy, but for constants: pointers to package-level variables, and
// sentinels such as io.EOF, which programs compare by address. Without a table, every
// pointer to an error counts as a sentinel. With one, an error that each run of a step
// makes anew must count by its content, so [Freezer.LearnSentinels] tells the two apart.
type Freezer struct {
	encoder canon.Encoder
	whole   canon.Encoder // it sees the fields that are left out
	owner   canon.Encoder // of the node whose timers are being settled
	decoder canon.Decoder
	copier  canon.Copier
	table   *ValueTable // nil if values are not interned
	recent  [512]recentValue
	// constant holds plain values that have come twice in the same box, as constants do. They need no look at their contents.
	constant [64]*Value
	omitted  []string   // the fields that the table has been told of
	sorts    *sortCache // made when it is first needed

	isSentinel func(unsafe.Pointer) bool // the method noteCandidate, bound once
	candidates canon.Shared              // the pointers of the last call that may be sentinels
}

// NewFreezer returns a freezer that interns values in the table, unless that is nil.
func NewFreezer(s *System, table *ValueTable) *Freezer {
	schema := s.Printer.Schema
	f := &Freezer{
		encoder: canon.Encoder{Schema: schema}, whole: canon.Encoder{Schema: schema, Whole: true},
		owner: canon.Encoder{Schema: schema}, decoder: canon.Decoder{Schema: schema},
		copier: canon.Copier{Schema: schema, Sentinels: true}, table: table,
	}
	f.isSentinel = f.noteCandidate
	return f
}

// Freeze implements [Runner].
func (f *Freezer) Freeze(v any) *Value {
	if v == nil {
		return nil
	}
	box := canon.BoxOf(v)
	constant := &f.constant[box.Hash()%uint(len(f.constant))]
	if *constant != nil && canon.BoxOf((*constant).v) == box {
		return *constant
	}
	image, plain := f.copier.Plain(v)
	if !plain {
		return f.freeze(v, false)
	}
	recent := &f.recent[image.Hash()%uint(len(f.recent))]
	if recent.image != image {
		*recent = recentValue{image, f.freeze(v, true)}
	} else if canon.BoxOf(recent.frozen.v) == box {
		*constant = recent.frozen
	}
	return recent.frozen
}

// A recentValue is a plain value that was frozen. Most come again and again.
type recentValue struct {
	image  canon.Image
	frozen *Value
}

func (f *Freezer) freeze(v any, plain bool) *Value {
	switch {
	case f.table != nil:
		return f.intern(v, plain)
	case plain:
		return &Value{v: v, plain: true}
	}
	return &Value{v: f.copier.Copy(v, nil)}
}

func (f *Freezer) intern(v any, plain bool) *Value {
	f.encoder.IsSentinel = f.isSentinel
	f.Encode(&f.encoder, v)
	spare, whole := f.encoder.Spare(nil), ""
	if f.encoder.Hidden {
		whole = f.Whole(v)
	}
	known, found := f.table.byKey.Get(f.table.keyOf(f.encoder.View(), spare, whole))
	if !found {
		frozen := f.encoded(v, plain, f.table.lastID.Add(1), whole)
		known, _ = f.table.byKey.Add(f.table.keyOf(frozen.key, frozen.snapshot.Spare(), whole), frozen)
	}
	if spare != known.snapshot.Spare() || whole != known.whole {
		f.table.addLookalike(lookalikeKey{known, spare, whole}, func() *Value { return f.encoded(v, plain, known.id, whole) })
	}
	return known
}

// Whole returns the encoding of v with the fields that are left out.
func (f *Freezer) Whole(v any) string {
	f.Encode(&f.whole, v)
	return string(f.whole.Bytes)
}

// encoded returns the Value of v, which f.encoder has just encoded.
func (f *Freezer) encoded(v any, plain bool, id int32, whole string) *Value {
	e := &f.encoder
	snapshot := e.Snapshot(nil)
	frozen := &Value{v: v, plain: plain, maps: e.Maps, id: id, forms: &forms{
		key: snapshot.Key(), ranks: slices.Clone(e.Ranks),
		snapshot: snapshot, constants: slices.Clone(e.Constants), whole: whole, attached: !e.Copyable(),
	}}
	frozen.v = f.thaw(frozen)
	return frozen
}

// thaw returns a private copy of a value. It leaves alone the copy that predicates read, which
// they may change by locking it or by filling a cache.
func (f *Freezer) thaw(v *Value) any {
	switch {
	case v == nil:
		return nil
	case v.plain:
		return v.v
	case v.id == 0:
		return f.copier.Copy(v.v, nil)
	}
	return f.decoder.Decode(v.snapshot)
}

// Rewrite freezes the copy that a copier makes of an interned value.
func (f *Freezer) Rewrite(v *Value, copier *canon.Copier) *Value {
	if v == nil {
		return nil
	}
	return f.Freeze(copier.Copy(f.thaw(v), v.constants))
}

// noteCandidate reports whether p is known to be a sentinel, and otherwise notes it.
func (f *Freezer) noteCandidate(p unsafe.Pointer) bool {
	if f.table.isSentinel(p) {
		return true
	}
	f.candidates = append(f.candidates, p)
	return false
}

// LearnSentinels is for after the first run of a new step. If that run froze a pointer that may be
// a sentinel, it calls rerun, and takes those that both runs froze for sentinels. It then
// returns true: the step must start again, since its values may now be others.
func (f *Freezer) LearnSentinels(rerun func()) bool {
	if len(f.candidates) == 0 {
		return false
	}
	first := slices.Clone(f.candidates)
	rerun()
	for _, p := range f.candidates {
		if slices.Contains(first, p) {
			f.table.sentinels.Store(p, nil)
		}
	}
	return true
}

// Compare implements [Runner].
func (f *Freezer) Compare(a, b *Value) int {
	if a == b {
		return 0
	}
	return strings.Compare(f.key(a), f.key(b))
}

func (f *Freezer) key(v *Value) string {
	if v.forms == nil || v.key == "" {
		f.findKey(v)
	}
	return v.key
}

// findKey is apart so that key is inlined.
func (f *Freezer) findKey(v *Value) { v.known().key = f.keyOf(v.v) }

// keyOf returns the encoding of v, in which every sentinel counts by its content.
func (f *Freezer) keyOf(v any) string {
	f.encoder.IsSentinel = nil
	f.Encode(&f.encoder, v)
	return string(f.encoder.Bytes)
}

// Encode has e encode v. It panics with a Defect if v has no canonical form.
func (f *Freezer) Encode(e *canon.Encoder, v any) {
	if err := e.Encode(v); err != nil {
		if _, wrapped := v.(Actor); wrapped {
			refusal, _ := errors.AsType[*canon.Refusal](err)
			err = refusal.FromInterface()
		}
		panic(&Defect{Text: err.Error(), Refused: true})
	}
	for _, name := range e.Omitted {
		if f.table != nil && !slices.Contains(f.omitted, name) {
			f.omitted = append(f.omitted, name)
			f.table.omit(name)
		}
	}
}

// Omits reports whether this freezer has met a field that is left out.
func (f *Freezer) Omits() bool { return len(f.omitted) > 0 }

// RefusalAtStart names all that cannot be part of the system's first state, or returns nil.
// A memo stops at the first node that it refuses, so this boots live ones.
func (s *System) RefusalAtStart() *Defect {
	w := s.WorldFor(WellBehaved)
	if w.Boot(Replaying(nil)) != nil {
		return nil
	}
	return Catch(func() { w.Key() })
}

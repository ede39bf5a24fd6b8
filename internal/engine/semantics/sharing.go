package semantics

import (
	"slices"
	"unsafe"

	"github.com/roamcheck/roamcheck/internal/engine/canon"
)

// A message is a copy. The tests here catch the ways in which a handler could tell, or could reach another node through one.

// A loan is a message that was sent, and that the actor can still reach and change.
type loan struct {
	original any
	snapshot *Value
}

// sharing is for the end of a call. It says what the actor has changed that is not its own, or returns "".
// The sender is what senderOf returned before the call.
func (c *Call) sharing(actor Actor, event *Value, sender string) string {
	f := c.Freezer
	for _, l := range c.lent {
		if !f.still(l.original, l.snapshot) {
			return "changed the message " + canon.TypeName(l.original) + " after sending it"
		}
		if l.snapshot.id != 0 && l.snapshot.attached {
			l.snapshot.sender.CompareAndSwap(nil, new(actor))
		}
	}
	if event.HasConstants() && !f.still(f.thaw(event), event) {
		return "got a pointer to a package-level variable or a sentinel, and what it points to has changed; send a copy of it"
	}
	if sender != "" && sender != f.senderOf(event) {
		return "changed the node that sent the message, through a field that is left out; send a reply in its place"
	}
	return ""
}

// senderOf encodes the actor that the fields left out of an interned message may lead to, if there is one.
func (f *Freezer) senderOf(message *Value) string {
	if message.sender.Load() == nil {
		return ""
	}
	return f.keyOf(*message.sender.Load())
}

// still reports whether v has the content that was frozen.
func (f *Freezer) still(v any, frozen *Value) bool {
	if frozen.id == 0 && f.copier.Same(v, frozen.v) {
		return true
	}
	key := f.key(frozen)
	f.encoder.IsSentinel = nil
	if frozen.HasConstants() { // the table may have learnt of more since
		f.encoder.IsSentinel = func(p unsafe.Pointer) bool { return slices.Contains(frozen.constants, p) }
	}
	f.Encode(&f.encoder, v)
	return f.encoder.View() == key
}

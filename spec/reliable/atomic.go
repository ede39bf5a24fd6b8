// Package reliable holds two building blocks for nodes that crash: steps that
// write before they speak, and channels that deliver each message exactly once.
// Both are ordinary node code, so a check of a model checks them too.
package reliable

import "github.com/roamcheck/roamcheck/spec"

// Atomically runs a step, syncs the node's storage, and only then lets out the
// step's messages and outputs. So a crash never takes back what others have
// seen. The step need not call Sync, and must not change what it has sent.
func Atomically(ctx spec.Context, step func(spec.Context)) {
	t := transaction{Context: ctx}
	step(&t)
	ctx.Sync()
	for _, release := range t.held {
		release()
	}
}

type transaction struct {
	spec.Context
	held []func()
}

func (*transaction) Sync() {}

func (t *transaction) Send(to spec.ID, message spec.Event) {
	t.held = append(t.held, func() { t.Context.Send(to, message) })
}

func (t *transaction) Emit(output spec.Event) {
	t.held = append(t.held, func() { t.Context.Emit(output) })
}

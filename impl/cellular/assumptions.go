package cellular

import "github.com/roamcheck/roamcheck/spec"

func leaves(o spec.Occasion) bool { return o.Kind == spec.Move || o.Kind == spec.Disconnect }

// busy reports whether a host is in its critical section, or has yet to say that it is done.
func busy(host spec.Local) bool {
	r, ok := inside[interface{ owes() bool }](host.Node())
	return host.Holding() || ok && r.owes()
}

// What freedom from starvation rests on. Unless one of these says otherwise, a
// host may move for ever, and one that disconnects comes back.
var (
	waiterSettles = spec.Assumption{
		Text: "the waiting host stays in one cell in the end", Pace: spec.Finite,
		When: func(o spec.Occasion) bool { return o.Waiter && leaves(o) },
	}
	allSettle = spec.Assumption{Text: "every host stays in one cell in the end", Pace: spec.Finite, When: leaves}

	idleMayStayAway = mayStayAway("an idle host", func(o spec.Occasion) bool { return !o.Node.Waiting() && !busy(o.Node) })
	restMayStayAway = mayStayAway("any other host that does not hold the lock", func(o spec.Occasion) bool { return !o.Waiter && !busy(o.Node) })
	allMayStayAway  = mayStayAway("any other host, even one that holds the lock,", func(o spec.Occasion) bool { return !o.Waiter })
)

func mayStayAway(who string, is func(spec.Occasion) bool) spec.Assumption {
	return spec.Assumption{
		Text: who + " may stay disconnected for ever", Pace: spec.Optional,
		When: func(o spec.Occasion) bool { return o.Kind == spec.Reconnect && is(o) },
	}
}

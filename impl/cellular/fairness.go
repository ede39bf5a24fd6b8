package cellular

import "github.com/roamcheck/roamcheck/spec"

// A scheme limits how often a host may have the token. Under one, the token
// counts its traversals and a host is served only while its own count is lower.
type scheme string

const (
	noScheme     scheme = "none"
	perTraversal scheme = "per-traversal" // a loan brings the host's count up to the token's
	cumulative   scheme = "cumulative"    // a loan adds one to it
)

// origin is what the token and every host count from. Any start will do. With one that
// is clear of the lowest counter, a search does not tell early traversals from late ones.
func (s scheme) origin(ctx spec.Context, ring span) spec.Counter {
	if s == noScheme {
		return spec.Counter{}
	}
	return spec.CounterOf(ring.first).Next(ctx).Next(ctx)
}

// nextTraversal is the token's count when it comes to the first ring node.
func (s scheme) nextTraversal(ctx spec.Context, traversal spec.Counter) spec.Counter {
	if s == noScheme {
		return traversal
	}
	return traversal.Next(ctx)
}

func (s scheme) admits(accesses, traversal spec.Counter) bool {
	return s == noScheme || accesses.Less(traversal)
}

// charge is a host's count after a loan.
func (s scheme) charge(ctx spec.Context, accesses, traversal spec.Counter) spec.Counter {
	if s == cumulative {
		return accesses.Next(ctx)
	}
	return traversal
}

// bounds returns how many loans others can get while a request is queued, and
// how many one host can get in a traversal, on a ring whose hosts can move.
func (s scheme) bounds(ring, hosts int) (overtaken, perHost int) {
	switch s {
	case perTraversal:
		return (hosts - 1) * min(2, ring), 1
	case cumulative:
		return (hosts - 1) * (2*ring - 1), ring
	}
	return (hosts - 1) * ring, ring
}

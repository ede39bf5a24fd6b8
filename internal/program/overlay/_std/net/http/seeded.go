package http

import (
	"sync"
	"syscall"
)

type seededUse struct {
	transport *Transport
	process   int
}

// seededOwners holds the first process to use each transport, and seededClones the transport of each other use.
var seededOwners, seededClones sync.Map

// ofProcess keeps nodes that share a transport, such as DefaultTransport, from sharing connections.
func (t *Transport) ofProcess() *Transport {
	use := seededUse{t, syscall.SeededProcess()}
	if owner, _ := seededOwners.LoadOrStore(t, use.process); owner == use.process || t == nil {
		return t
	}
	clone, found := seededClones.Load(use)
	if !found {
		clone, _ = seededClones.LoadOrStore(use, t.Clone())
	}
	return clone.(*Transport)
}

var seededMuxes syscall.SeededLocal[ServeMux]

func (mux *ServeMux) ofProcess() *ServeMux {
	if mux != &defaultServeMux {
		return mux
	}
	return seededMuxes.Get(mux, func(own *ServeMux) { own.copyRoutes(&mux.tree) })
}

func (mux *ServeMux) copyRoutes(n *routingNode) {
	if n == nil {
		return
	}
	if n.pattern != nil {
		mux.tree.addPattern(n.pattern, n.handler)
		mux.index.addPattern(n.pattern)
	}
	for _, child := range n.children.eachPair {
		mux.copyRoutes(child)
	}
	mux.copyRoutes(n.multiChild)
	mux.copyRoutes(n.emptyChild)
}

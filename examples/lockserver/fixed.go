package main

import "github.com/roamcheck/roamcheck/spec"

// A fixedServer makes the holder wait like anyone else: its Acquire may have
// overtaken its Release.
type fixedServer struct{ server }

func (s *fixedServer) Handle(ctx spec.Context, event spec.Event) {
	if event == (spec.Acquire{}) && s.holder == ctx.From() {
		s.waiting = append(s.waiting, ctx.From())
	} else {
		s.server.Handle(ctx, event)
	}
}

var fixedLock = spec.Model{Name: "fixed-lock", Build: func(s *spec.System) {
	id := s.Node("server", func(spec.Context) spec.Node { return &fixedServer{server{holder: spec.None}} })
	nodes := s.Int("nodes", spec.Size{Check: 3, Fuzz: 20, Min: 1})
	s.Allow(spec.Request, spec.Endless, spec.Endless)
	s.Lock(s.Nodes("n", nodes, func(spec.Context) spec.Node { return &proxy{server: id} }))
	s.Routed(spec.Unordered)
}}

package automata

// A Scale picks the defaults of a model's parameters.
type Scale int

// The scales: small enough to search, and large for random runs.
const (
	Small Scale = iota
	Large
)

// Compile is set by package spec, whose API thus names no [System]. Call it through package engine.
var Compile func(model any, scale Scale, settings map[string]string) (*System, error)

package automata

// BudgetName is the parameter that limits a kind of step in every model, or "" if the kind has none.
func BudgetName(k Kind) string {
	return [NumKinds]string{
		Request: "requests", Move: "moves", Disconnect: "disconnects", Doze: "dozes", NodeFail: "node-failures",
		LinkFail: "link-failures", Drop: "drops", Duplicate: "duplicates", Pause: "pauses",
	}[k]
}

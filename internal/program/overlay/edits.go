package overlay

// An edit changes every match of a pattern in one file of the standard library.
// No edit adds a line, so that stack traces keep Go's own line numbers.
type edit struct {
	file, pattern, replacement string
	// only names the one release of Go that needs the edit, if not all do.
	only string
}

func replace(file, pattern, replacement string) edit {
	return edit{file: file, pattern: pattern, replacement: replacement}
}

func after(file, pattern, code string) edit { return replace(file, pattern, "${0}; "+code) }

// enter puts code at the start of the functions whose receiver and name match.
func enter(file, function, code string) edit {
	return replace(file, `(?m)^func `+function+`(\[.*?\])?\(.*?\{`, "${0} "+code+";")
}

// skip makes functions return at once, with the given results.
func skip(file, function, results string) edit {
	return enter(file, function, "if true { return "+results+" }")
}

// instead makes functions that have no results run other code.
func instead(file, function, code string) edit {
	return enter(file, function, "if true { "+code+"; return }")
}

func imports(file, declaration string) edit {
	return after(file, `(?m)^package \w+`, "import "+declaration)
}

func (e edit) in(release string) edit {
	e.only = release
	return e
}

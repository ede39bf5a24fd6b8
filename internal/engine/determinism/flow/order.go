package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Most loops over a map count, copy, collect and sort, or look for any match. This
// file recognizes those, so that their steps need not be tested. It may say no to a
// harmless loop, which only costs time, but must never say yes to another.

// A loop is a range over a map whose body is being examined.
type loop struct {
	*walker
	statement *ast.RangeStmt
	key       types.Object

	// updates says how each variable or field from outside the loop is changed. Turns
	// commute if each is changed in one way only, and is not otherwise mentioned.
	updates map[types.Object]string
	// accounted holds the mentions that belong to those changes.
	accounted map[*ast.Ident]bool
	// exit describes how the loop may be left early. There can be only one way.
	exit  string
	calls bool // it calls a function, which may read what is not local
	sends bool
	// worded says that it may return an error whose text tells which turn made it.
	worded bool
}

// judgeOrder records a loop over a map, unless it has the same result in every order. Its body must have been walked.
func (w *walker) judgeOrder(s *ast.RangeStmt) {
	l := &loop{walker: w, statement: s, updates: map[types.Object]string{}, accounted: map[*ast.Ident]bool{}}
	switch {
	case !l.orderFree():
		w.noteOrder(MapOrder, "range", s.Pos())
	case l.worded:
		c := w.cause(MapOrder, "range", s.Pos())
		w.orders = append(w.orders, order{cause: c, events: w.events, wording: true})
		w.store(w.results[len(w.results)-1], value{causes: set[*cause]{c}})
	}
}

// withoutWording drops the causes on which only the text of an error depends.
func withoutWording(causes set[*cause]) set[*cause] {
	return causes.where(func(c *cause) bool { return c.kind != MapOrder })
}

func (l *loop) orderFree() bool {
	s := l.statement
	if s.Key != nil && s.Tok != token.DEFINE {
		return false
	}
	if name, ok := s.Key.(*ast.Ident); ok && !l.isCall(s.X, "maps.Values") {
		l.key = l.info.Defs[name]
	}
	if !l.commutes(s.Body.List) || l.exit != "" && (len(l.updates) > 0 || l.sends) {
		return false
	}
	for n := range ast.Preorder(s) {
		if name, ok := n.(*ast.Ident); ok && l.updates[l.info.Uses[name]] != "" && !l.accounted[name] {
			return false
		}
	}
	for updated := range l.updates {
		if l.calls && !l.isPrivate(updated) {
			return false
		}
	}
	return true
}

// isPrivate reports whether only the function itself can see a variable.
func (l *loop) isPrivate(object types.Object) bool {
	v, ok := object.(*types.Var)
	return ok && (v.Kind() == types.LocalVar || v.Kind() == types.ResultVar) && !l.function.Package.Captured(v)
}

func (l *loop) commutes(list []ast.Stmt) bool {
	if n := len(list); n > 0 && l.leavesLoop(list[n-1]) {
		return l.exits(list)
	}
	for i := 0; i < len(list); i++ {
		if i+1 < len(list) && (l.fillsNext(list[i], list[i+1]) || l.fillsNext(list[i+1], list[i])) {
			i++
		} else if !l.commutesOne(list[i]) {
			return false
		}
	}
	return true
}

func (l *loop) commutesOne(s ast.Stmt) bool {
	switch s := s.(type) {
	case nil:
		return true
	case *ast.BlockStmt:
		return l.commutes(s.List)
	case *ast.BranchStmt:
		return s.Tok == token.CONTINUE && s.Label == nil
	case *ast.IfStmt:
		return l.keepsExtreme(s) || l.commutesOne(s.Init) && l.pure(s.Cond) && l.commutes(s.Body.List) && l.commutesOne(s.Else)
	case *ast.RangeStmt:
		return s.Tok == token.DEFINE && l.pure(s.X) && !contains(s, token.BREAK) && l.commutes(s.Body.List)
	case *ast.IncDecStmt:
		return l.update(s.X, "+")
	case *ast.AssignStmt:
		return l.assigns(s)
	case *ast.ExprStmt:
		return l.effect(s.X)
	}
	return false
}

func (l *loop) leavesLoop(s ast.Stmt) bool {
	branch, _ := s.(*ast.BranchStmt)
	_, returns := s.(*ast.ReturnStmt)
	return returns || branch != nil && branch.Tok == token.BREAK && branch.Label == nil
}

// exits accepts a block that ends the loop with constants alone, so that it is the same whichever turn gets there.
func (l *loop) exits(list []ast.Stmt) bool {
	how := "break"
	for _, s := range list[:len(list)-1] {
		assignment, ok := s.(*ast.AssignStmt)
		if !ok || len(assignment.Lhs) != 1 || assignment.Tok != token.ASSIGN || l.constant(assignment.Rhs[0]) == "" {
			return false
		}
		if _, isName := assignment.Lhs[0].(*ast.Ident); !isName {
			return false
		}
		how += " " + types.ExprString(assignment.Lhs[0]) + "=" + l.constant(assignment.Rhs[0])
	}
	if returning, ok := list[len(list)-1].(*ast.ReturnStmt); ok {
		how += " return"
		for i, result := range returning.Results {
			switch {
			case i == len(l.results)-1 && (l.isCall(result, "fmt.Errorf") || l.isCall(result, "errors.New")) && l.pure(result):
				l.worded = true
				how += " an error"
			case l.constant(result) == "":
				return false
			default:
				how += " " + l.constant(result)
			}
		}
	}
	same := l.exit == "" || l.exit == how
	l.exit = how
	return same
}

// constant returns the text of a constant, of nil or of an empty struct, or else "".
func (l *loop) constant(e ast.Expr) string {
	typed := l.info.Types[e]
	if typed.Value != nil {
		return typed.Value.ExactString()
	}
	literal, _ := e.(*ast.CompositeLit)
	if typed.IsNil() || literal != nil && len(literal.Elts) == 0 && structOf(typed.Type) != nil {
		return types.ExprString(e)
	}
	return ""
}

// commuting names the assignments to an integer whose order does not matter, among those of one name.
var commuting = map[token.Token]string{
	token.ADD_ASSIGN: "+", token.SUB_ASSIGN: "+", token.OR_ASSIGN: "|", token.AND_ASSIGN: "&", token.XOR_ASSIGN: "^",
}

func (l *loop) assigns(s *ast.AssignStmt) bool {
	if !slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool { return !l.isOwn(e) }) {
		return l.pure(s.Rhs...)
	}
	left, right := s.Lhs[0], s.Rhs[0]
	if len(s.Lhs) > 1 || !l.pure(right) {
		return false
	}
	if s.Tok != token.ASSIGN {
		operation := commuting[s.Tok]
		basic, _ := coreType(l.info.TypeOf(left)).(*types.Basic)
		return operation != "" && basic != nil && basic.Info()&types.IsInteger != 0 && l.update(left, operation)
	}
	if index, ok := left.(*ast.IndexExpr); ok && l.isKey(index.Index) {
		if _, computed := index.X.(*ast.CallExpr); computed {
			return len(l.statement.Body.List) == 1 && l.statement.Body.List[0] == s && l.constant(right) != "" && l.pure(left)
		}
		return l.update(left, "at the key")
	}
	if l.constant(right) != "" {
		return l.update(left, "="+l.constant(right))
	}
	call, _ := right.(*ast.CallExpr)
	if call == nil || !l.info.Types[call.Fun].IsBuiltin() || len(call.Args) == 0 || types.ExprString(call.Args[0]) != types.ExprString(left) {
		return false
	}
	switch name := types.ExprString(call.Fun); name {
	case "min", "max":
		return l.update(left, name) && l.update(call.Args[0], name)
	case "append":
		return l.sortedNext(left) && l.update(left, name) && l.update(call.Args[0], name)
	}
	return false
}

// isOwn reports whether an expression is a variable of one turn, other than the key.
func (l *loop) isOwn(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	if !ok || name.Name == "_" {
		return ok
	}
	object := l.info.ObjectOf(name)
	return object != nil && object != l.key && object.Pos() > l.statement.Pos() && object.Pos() < l.statement.End()
}

func (l *loop) isKey(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && l.key != nil && l.info.Uses[name] == l.key
}

// update records that a place is changed in some way, and reports whether that is the only way so far.
func (l *loop) update(place ast.Expr, how string) bool {
	if l.isOwn(place) {
		return true
	}
	if !l.pure(place) {
		return false
	}
	for {
		index, ok := place.(*ast.IndexExpr)
		if !ok {
			break
		}
		place = index.X
	}
	name, _ := place.(*ast.Ident)
	if selector, ok := place.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	if name == nil || l.info.Uses[name] == l.key {
		return false
	}
	object := l.info.Uses[name]
	same := l.updates[object] == "" || l.updates[object] == how
	l.updates[object] = how
	l.accounted[name] = true
	return same
}

// keepsExtreme accepts `if v > best { best = v }`.
func (l *loop) keepsExtreme(s *ast.IfStmt) bool {
	test, _ := s.Cond.(*ast.BinaryExpr)
	if test == nil || s.Init != nil || s.Else != nil || len(s.Body.List) != 1 {
		return false
	}
	assignment, _ := s.Body.List[0].(*ast.AssignStmt)
	how := map[token.Token]string{token.GTR: "max", token.GEQ: "max", token.LSS: "min", token.LEQ: "min"}[test.Op]
	return assignment != nil && assignment.Tok == token.ASSIGN && len(assignment.Lhs) == 1 && how != "" && l.pure(test.X) &&
		types.ExprString(test.X) == types.ExprString(assignment.Rhs[0]) && types.ExprString(test.Y) == types.ExprString(assignment.Lhs[0]) &&
		l.update(test.Y, how) && l.update(assignment.Lhs[0], how)
}

// fillsNext accepts `sorted[i] = v` beside `i++`, for a slice that is then sorted.
func (l *loop) fillsNext(fill, advance ast.Stmt) bool {
	assignment, _ := fill.(*ast.AssignStmt)
	step, _ := advance.(*ast.IncDecStmt)
	if assignment == nil || step == nil || assignment.Tok != token.ASSIGN || len(assignment.Lhs) != 1 {
		return false
	}
	index, _ := assignment.Lhs[0].(*ast.IndexExpr)
	how := "fills at " + l.program.Site(fill.Pos())
	return index != nil && types.ExprString(index.Index) == types.ExprString(step.X) && l.pure(assignment.Rhs[0]) &&
		l.sortedNext(index.X) && l.update(index.X, how) && l.update(index.Index, how) && l.update(step.X, how)
}

// sortedNext reports whether the first thing done with a local slice after the loop is always to sort it.
func (l *loop) sortedNext(slice ast.Expr) bool {
	name, _ := slice.(*ast.Ident)
	if name == nil || !l.isPrivate(l.info.Uses[name]) {
		return false
	}
	sorted, decided := false, false
	ast.PreorderStack(l.function.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		next, ok := n.(*ast.Ident)
		if ok && !decided && next.Pos() > l.statement.End() && l.info.Uses[next] == l.info.Uses[name] {
			decided = true
			// The stack ends in a block around the loop, a statement and a call.
			call, _ := stack[len(stack)-1].(*ast.CallExpr)
			sorted = call != nil && sorts().MatchString(l.calleeName(call)) && len(stack) >= 3 && stack[len(stack)-3].Pos() < l.statement.Pos()
		}
		return !decided
	})
	return sorted
}

// effect accepts a statement that is a call: a deletion, a send to the key, or one that changes nothing.
func (l *loop) effect(e ast.Expr) bool {
	call, _ := e.(*ast.CallExpr)
	if call == nil || len(call.Args) != 2 {
		return l.pure(e)
	}
	if l.info.Types[call.Fun].IsBuiltin() && types.ExprString(call.Fun) == "delete" && l.isKey(call.Args[1]) {
		// To delete the current entry of the map itself changes no other turn.
		if types.ExprString(call.Args[0]) == types.ExprString(l.statement.X) && !l.update(l.statement.X, "at the key") {
			return false
		}
		return l.update(call.Args[0], "at the key")
	}
	// The engine puts sends to different nodes in an order of its own, unless a crash can come between them.
	send, _ := call.Fun.(*ast.SelectorExpr)
	if send != nil && !l.Crashes && send.Sel.Name == "Send" && l.isKey(call.Args[0]) && slices.Equal(l.eval(send.X).targets, set[*target]{l.engine}) {
		l.sends = true
		return l.pure(call.Args[1])
	}
	return l.pure(e)
}

// pure reports whether evaluating the expressions changes nothing.
func (l *loop) pure(expressions ...ast.Expr) bool {
	for _, e := range expressions {
		for n := range ast.Preorder(e) {
			switch n := n.(type) {
			case *ast.CallExpr:
				typed := l.info.Types[n.Fun]
				l.calls = l.calls || !typed.IsType() && !typed.IsBuiltin() && !l.isCall(n, roamcheck+"/spec.Context.Self")
				if l.impure[n] {
					return false
				}
			case *ast.UnaryExpr:
				if n.Op == token.ARROW {
					return false
				}
			}
		}
	}
	return true
}

func (w *walker) isCall(e ast.Expr, name string) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && w.calleeName(call) == name
}

// calleeName returns the qualified name of the function that a call names, or "".
func (w *walker) calleeName(call *ast.CallExpr) string {
	selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok || w.info.Uses[selector.Sel] == nil {
		return ""
	}
	return qualifiedName(w.info.Uses[selector.Sel])
}

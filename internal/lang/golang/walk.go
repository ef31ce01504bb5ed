package golang

import (
	"go/ast"
	"go/token"
	"strconv"
	"strings"

	"winnow/internal/lang"
)

var isPredeclared = lang.Words(`_ any bool byte comparable complex64 complex128 error false float32 float64 int int8
	int16 int32 int64 nil rune string true uint uint8 uint16 uint32 uint64 uintptr append cap len make new`)

// A walker is the state of the walk over one declaration.
type walker struct {
	symbol int32
	locals []local
	// innermost maps a name to its latest entry in locals, plus one.
	innermost map[string]int
	// initializing is set in a package variable's initialiser, outside function literals.
	initializing bool
	// loading is set inside a call that runs when the package loads.
	loading   bool
	usesIota  bool
	handovers []selectorUse
}

// A local is a name declared inside a function, with its type or first value.
type local struct {
	name    string
	from    ast.Expr
	shadows int
}

func (x *extractor) enterScope() int { return len(x.locals) }

func (x *extractor) leaveScope(mark int) {
	for i := len(x.locals) - 1; i >= mark; i-- {
		x.innermost[x.locals[i].name] = x.locals[i].shadows
	}
	x.locals = x.locals[:mark]
}

func (x *extractor) declareLocal(name ast.Expr, from ast.Expr) {
	if ident, ok := name.(*ast.Ident); ok {
		if x.innermost == nil {
			x.innermost = map[string]int{}
		}
		x.locals = append(x.locals, local{ident.Name, from, x.innermost[ident.Name]})
		x.innermost[ident.Name] = len(x.locals)
	}
}

func (x *extractor) local(name string) *local {
	if at := x.innermost[name]; at > 0 {
		return &x.locals[at-1]
	}
	return nil
}

// declareFields walks the types of a list of parameters, then declares them.
func (x *extractor) declareFields(lists ...*ast.FieldList) {
	for _, list := range lists {
		if list != nil {
			x.walk(list)
		}
	}
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			for _, name := range field.Names {
				x.declareLocal(name, field.Type)
			}
		}
	}
}

func (x *extractor) walkFunction(receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) {
	mark := x.enterScope()
	x.declareFields(signature.TypeParams)
	x.declareFields(receiver, signature.Params, signature.Results)
	if body != nil {
		x.walk(body)
	}
	x.leaveScope(mark)
}

func (x *extractor) walk(node ast.Node) {
	if node != nil {
		ast.Walk(x, node)
	}
}

func (x *extractor) walkScope(body []ast.Stmt, before ...ast.Node) {
	mark := x.enterScope()
	for _, node := range before {
		x.walk(node)
	}
	for _, statement := range body {
		x.walk(statement)
	}
	x.leaveScope(mark)
}

func (x *extractor) use(ref lang.Ref) {
	x.Add(x.symbol, ref)
	if x.loading {
		x.Add(lang.LoadSymbol, ref)
	}
}

// Visit records what a node uses. It returns nil where it has walked the
// children itself.
func (x *extractor) Visit(node ast.Node) ast.Visitor {
	switch n := node.(type) {
	case *ast.Ident:
		x.identifier(n.Name, lang.Used)
	case *ast.SelectorExpr:
		x.selector(n)
	case *ast.BasicLit:
		if n.Kind == token.STRING {
			x.literal(n.Value)
		}
	case *ast.CallExpr:
		x.call(n)
	case *ast.CompositeLit:
		x.composite(n)
	case *ast.FuncLit:
		initializing := x.initializing
		x.initializing = false
		x.walkFunction(nil, n.Type, n.Body)
		x.initializing = initializing
	case *ast.Field:
		x.walk(n.Type)
	case *ast.CommentGroup, *ast.BranchStmt:
	case ast.Stmt:
		if !x.statement(n) {
			return x
		}
	case *ast.ValueSpec:
		x.walk(n.Type)
		from := n.Type
		for _, value := range n.Values {
			x.walk(value)
			from = value
		}
		for _, name := range n.Names {
			x.declareLocal(name, from)
		}
	case *ast.TypeSpec:
		x.declareLocal(n.Name, n.Type)
		x.walk(n.Type)
	default:
		return x
	}
	return nil
}

// statement walks a statement that opens a scope or declares a name, and
// reports whether it was one.
func (x *extractor) statement(node ast.Stmt) bool {
	switch n := node.(type) {
	case *ast.BlockStmt:
		x.walkScope(n.List)
	case *ast.IfStmt:
		x.walkScope(nil, n.Init, n.Cond, n.Body, n.Else)
	case *ast.ForStmt:
		x.walkScope(nil, n.Init, n.Cond, n.Post, n.Body)
	case *ast.SwitchStmt:
		x.walkScope(n.Body.List, n.Init, n.Tag)
	case *ast.TypeSwitchStmt:
		x.walkScope(n.Body.List, n.Init, n.Assign)
	case *ast.CommClause:
		x.walkScope(n.Body, n.Comm)
	case *ast.CaseClause:
		for _, value := range n.List {
			x.walk(value)
		}
		x.walkScope(n.Body)
	case *ast.LabeledStmt:
		x.walk(n.Stmt)
	case *ast.RangeStmt:
		if n.Tok != token.DEFINE {
			return false
		}
		x.walk(n.X)
		mark := x.enterScope()
		x.declareLocal(n.Key, nil)
		x.declareLocal(n.Value, n.X)
		x.walk(n.Body)
		x.leaveScope(mark)
	case *ast.AssignStmt:
		if n.Tok != token.DEFINE {
			if field, ok := n.Lhs[0].(*ast.SelectorExpr); ok {
				x.expose(field.X, n.Rhs)
			}
			x.noteHandover(n.Lhs)
			return false
		}
		for _, value := range n.Rhs {
			x.walk(value)
		}
		for i, name := range n.Lhs {
			x.declareLocal(name, n.Rhs[min(i, len(n.Rhs)-1)])
		}
	default:
		return false
	}
	return true
}

// noteHandover notes the package variables that a test assigns to.
func (x *extractor) noteHandover(targets []ast.Expr) {
	if x.Symbols[x.symbol].Flags&lang.Test == 0 {
		return
	}
	for _, target := range targets {
		if name, ok := target.(*ast.Ident); ok && name.Name != "_" && x.local(name.Name) == nil {
			x.handovers = append(x.handovers, selectorUse{x.symbol, name.Name})
		}
	}
}

// linkHandovers makes a variable of a test file depend on the tests that
// assign to it, since a later test may read what they leave there.
func (x *extractor) linkHandovers() {
	for _, handover := range x.handovers {
		if variable, ok := x.Lookup(handover.name); ok {
			x.Add(variable, lang.Ref{Kind: lang.Local, Index: handover.symbol})
		}
	}
}

func (x *extractor) composite(n *ast.CompositeLit) {
	x.expose(n.Type, n.Elts)
	x.walk(n.Type)
	use := lang.Keyed
	switch n.Type.(type) {
	case *ast.MapType, *ast.ArrayType:
		use = lang.Used
	}
	for _, element := range n.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if key, ok := pair.Key.(*ast.Ident); ok {
				x.identifier(key.Name, use)
				element = pair.Value
			}
		}
		x.walk(element)
	}
}

func (x *extractor) identifier(name string, use lang.Use) {
	switch {
	case x.innermost[name] > 0 || isPredeclared(name):
	case name == "iota":
		x.usesIota = true
	default:
		x.use(lang.Ref{Kind: lang.Scoped, Name: name, Use: use})
		if ast.IsExported(name) {
			for _, index := range x.dotted {
				x.use(lang.Ref{Kind: lang.Imported, Index: index, Name: name})
			}
		}
	}
}

func (x *extractor) selector(n *ast.SelectorExpr) {
	name := n.Sel.Name
	if root, ok := n.X.(*ast.Ident); ok && x.innermost[root.Name] == 0 {
		if q := x.qualifiers[root.Name]; q != nil {
			q.used = true
			x.use(lang.Ref{Kind: lang.Imported, Index: q.index, Name: name})
			x.markStandard(x.Imports[q.index].Spec, name)
			return
		}
		x.unmatched = append(x.unmatched, selectorUse{x.symbol, name})
		if x.loading {
			x.unmatched = append(x.unmatched, selectorUse{lang.LoadSymbol, name})
		}
	}
	x.walk(n.X)
	x.use(lang.Ref{Kind: lang.Member, Name: name})
}

func (x *extractor) literal(quoted string) {
	value := quoted[1:max(1, len(quoted)-1)]
	if strings.Contains(value, "{{") {
		x.AddTemplateMembers(x.symbol, value)
	}
	if len(value) > 300 {
		return
	}
	if quoted[0] == '"' && strings.Contains(value, `\`) {
		value, _ = strconv.Unquote(quoted)
	}
	x.text(value)
}

func (x *extractor) text(value string) {
	x.AddText(x.symbol, value)
	if x.loading {
		x.AddText(lang.LoadSymbol, value)
	}
}

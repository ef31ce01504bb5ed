package golang

import (
	"go/ast"
	"go/token"
	"regexp/syntax"
	"strconv"
	"strings"

	"winnow/internal/lang"
)

// Calls that only build a value: they run nothing and cannot panic.
var isConstructor = lang.Words(`errors.New fmt.Errorf fmt.Sprintf reflect.TypeOf reflect.TypeFor time.Duration
	sync.OnceFunc sync.OnceValue sync.OnceValues unsafe.Sizeof unsafe.Offsetof bytes.NewBufferString container/list.New
	context.Background fmt.Sprint math/big.NewInt strings.Join strings.NewReader
	strings.ToLower strings.ToUpper strings.TrimSpace`)

// maxHops bounds how far a value is followed back through local variables.
const maxHops = 8

func (x *extractor) call(n *ast.CallExpr) {
	if x.initializing && !x.loading && x.runsCode(n) {
		x.loading = true
		defer func() { x.loading = false }()
		if x.Hashing {
			x.Mix(lang.LoadSymbol, x.hashTokens(n.Pos(), n.End()))
		}
	}
	if selector, ok := n.Fun.(*ast.SelectorExpr); ok {
		if _, _, isQualified := x.qualified(selector); !isQualified {
			x.Called = append(x.Called, selector.Sel.Name)
		}
	}
	x.markCall(n)
	x.expose(n.Fun, n.Args)
	x.walk(n.Fun)
	if x.joinsPath(n) {
		return
	}
	for _, arg := range n.Args {
		x.walk(arg)
	}
}

// joinsPath walks the arguments of filepath.Join, if n is a call of it, and
// takes them as one path rather than as the names of several folders.
func (x *extractor) joinsPath(n *ast.CallExpr) bool {
	if selector, ok := n.Fun.(*ast.SelectorExpr); !ok || selector.Sel.Name != "Join" || !strings.HasPrefix(x.fullName(selector), "path") {
		return false
	}
	parts := make([]string, len(n.Args))
	for i, arg := range n.Args {
		parts[i] = x.pattern(arg)
		if _, isLiteral := arg.(*ast.BasicLit); !isLiteral {
			x.walk(arg)
		}
	}
	// A computed part may be any number of folders, so it ends one path.
	for i, run := range strings.Split("/"+strings.Join(parts, "/")+"/", "/*/") {
		// What follows a computed part need not lie beside the code.
		if run = strings.Trim(run, "/"); i > 0 && strings.HasPrefix(run, "testdata/") {
			run = "*/" + run
		}
		x.text(run)
	}
	return true
}

// runsCode reports whether a call is more than a conversion or a constructor.
func (x *extractor) runsCode(n *ast.CallExpr) bool {
	function := n.Fun
	if generic, ok := function.(*ast.IndexExpr); ok {
		function = generic.X
	}
	switch f := ast.Unparen(function).(type) {
	case *ast.Ident:
		// A type that is declared further on counts as a function.
		symbol, known := x.Lookup(f.Name)
		return !isPredeclared(f.Name) && (!known || x.Symbols[symbol].Kind != lang.Type)
	case *ast.StarExpr:
		return len(n.Args) != 1 || typeName(n.Args[0]) != "nil"
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.InterfaceType, *ast.FuncType:
		return false
	}
	name := x.fullName(function)
	if name == "regexp.MustCompile" && len(n.Args) == 1 {
		if literal, ok := n.Args[0].(*ast.BasicLit); ok {
			_, err := syntax.Parse(x.pattern(literal), syntax.Perl)
			return err != nil
		}
	}
	if name == "strings.NewReplacer" {
		return len(n.Args)%2 == 1
	}
	return !isConstructor(name)
}

// fullName returns "net/http.Get" for http.Get, and "" for what is not imported.
func (x *extractor) fullName(expr ast.Expr) string {
	if index, name, ok := x.qualified(expr); ok {
		return x.Imports[index].Spec + "." + name
	}
	return ""
}

// markCall notes calls whose target no name in the source gives away.
func (x *extractor) markCall(n *ast.CallExpr) {
	selector, ok := n.Fun.(*ast.SelectorExpr)
	if !ok {
		return
	}
	switch name := selector.Sel.Name; name {
	case "MethodByName":
		if len(n.Args) == 1 {
			x.AddComputedMember(x.symbol, x.pattern(n.Args[0]))
		}
	case "NumMethod":
		x.use(lang.Ref{Kind: lang.Member, Name: "*"})
	case "ParseFiles", "ParseGlob", "ParseFS", "ReadFile":
		// A template in a file may call any method of its data.
		if x.importsTemplates() {
			x.use(lang.Ref{Kind: lang.Member, Name: "*"})
		}
	case "Command", "CommandContext":
		if index, _, ok := x.qualified(selector); ok && x.Imports[index].Spec == "os/exec" {
			args := n.Args
			if name == "CommandContext" && len(args) > 0 {
				args = args[1:]
			}
			x.command(args)
		}
	}
}

func (x *extractor) command(args []ast.Expr) {
	if len(args) > 0 && x.isOwnBinary(args[0], maxHops) {
		x.use(lang.Ref{Kind: lang.Anything, Name: lang.ReachUnit})
		return
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = x.pattern(arg)
	}
	x.AddCommand(x.symbol, words)
	if x.loading {
		x.AddCommand(lang.LoadSymbol, words)
	}
}

func (x *extractor) isOwnBinary(expr ast.Expr, hops int) bool {
	switch e := expr.(type) {
	case *ast.IndexExpr:
		_, name, _ := x.qualified(e.X)
		first, ok := e.Index.(*ast.BasicLit)
		return name == "Args" && ok && first.Value == "0"
	case *ast.CallExpr:
		_, name, _ := x.qualified(e.Fun)
		return name == "Executable"
	case *ast.Ident:
		from := x.local(e.Name)
		return from != nil && hops > 0 && x.isOwnBinary(from.from, hops-1)
	}
	return false
}

// markStandard notes the parts of the standard library that reach beyond
// what their caller names.
func (x *extractor) markStandard(importPath, name string) {
	switch importPath {
	case "os", "io/fs", "io/ioutil", "path/filepath", "syscall", "os/exec":
		switch name {
		case "ReadDir", "Walk", "WalkDir", "Glob", "DirFS", "CopyFS":
			x.use(lang.Ref{Kind: lang.Lists})
		case "StartProcess", "Exec", "ForkExec":
			x.use(lang.Ref{Kind: lang.Anything, Name: lang.ReachProcess})
		}
	case "net/http", "net":
		switch name {
		case "Get", "Post", "PostForm", "Head", "NewRequest", "NewRequestWithContext", "Dial", "DialTimeout":
			x.use(lang.Ref{Kind: lang.Anything, Name: lang.ReachNetwork})
		}
	case "plugin":
		x.use(lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	case "github.com/rogpeppe/go-internal/testscript":
		x.use(lang.Ref{Kind: lang.Anything, Name: lang.ReachProcess})
	}
}

// pattern returns a string expression with "*" for each computed part.
func (x *extractor) pattern(expr ast.Expr) string {
	switch e := expr.(type) {
	case *ast.BasicLit:
		if value, err := strconv.Unquote(e.Value); err == nil {
			return value
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return x.pattern(e.X) + x.pattern(e.Y)
		}
	}
	return "*"
}

// expose notes that values are handed to receiver, if that may be another
// module's function, type or object.
func (x *extractor) expose(receiver ast.Expr, values []ast.Expr) {
	if len(values) == 0 {
		return
	}
	via, ok := x.foreignRoot(receiver)
	if !ok {
		return
	}
	for _, value := range values {
		if ref, ok := x.holds(value); ok {
			ref.Use, ref.Via = lang.Exposed, via
			x.use(ref)
		}
	}
}

// inner returns the operand that decides where an expression's value or type
// comes from.
func (x *extractor) inner(expr ast.Expr) ast.Expr {
	switch e := expr.(type) {
	case *ast.Ident:
		if from := x.local(e.Name); from != nil {
			return from.from
		}
	case *ast.CallExpr:
		if typeName(e.Fun) == "new" && len(e.Args) == 1 {
			return e.Args[0]
		}
		return e.Fun
	case *ast.CompositeLit:
		return e.Type
	case *ast.KeyValueExpr:
		return e.Value
	case *ast.UnaryExpr:
		return e.X
	case *ast.StarExpr:
		return e.X
	case *ast.ParenExpr:
		return e.X
	case *ast.IndexExpr:
		return e.X
	case *ast.IndexListExpr:
		return e.X
	case *ast.ArrayType:
		return e.Elt
	}
	return nil
}

// foreignRoot returns the import that an expression or type stems from, if
// that may call back into the project.
func (x *extractor) foreignRoot(expr ast.Expr) (int32, bool) {
	for hops := 0; expr != nil && hops < 2*maxHops; hops++ {
		if index, _, ok := x.qualified(expr); ok {
			return index, mayCallBack(x.Imports[index].Spec)
		}
		if selector, ok := expr.(*ast.SelectorExpr); ok {
			expr = selector.X
		} else {
			expr = x.inner(expr)
		}
	}
	return 0, false
}

// holds returns the type, constructor or variable that a value comes from.
func (x *extractor) holds(expr ast.Expr) (lang.Ref, bool) {
	for hops := 0; expr != nil && hops < 2*maxHops; hops++ {
		if index, name, ok := x.qualified(expr); ok {
			return lang.Ref{Kind: lang.Imported, Index: index, Name: name}, true
		}
		if ident, ok := expr.(*ast.Ident); ok && x.local(ident.Name) == nil && !isPredeclared(ident.Name) {
			return lang.Ref{Kind: lang.Scoped, Name: ident.Name}, true
		}
		expr = x.inner(expr)
	}
	return lang.Ref{}, false
}

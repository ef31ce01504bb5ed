package golearn

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// A unit describes a package, and is compiled into it. It lists functions and
// variables in the order of their flags and addresses.
type unit struct {
	// Files lists those in which every function has a flag.
	Files     []string
	Functions []function
	Variables []variable
}

type function struct {
	// File is a position in Files, or -1.
	File, Line int
	// Names holds the keys of the package variables that it may name.
	Names []string `json:",omitempty"`
}

type variable struct {
	// Key is the name if that is exported, and else starts with the package's path.
	Key    string
	InTest bool `json:",omitzero"`
}

// A source is a file that the compiler was given.
type source struct {
	// at is its position among the compiler's files.
	at int
	// origin is the user's file. It differs from path if cover or cgo wrote this one.
	path, origin string
	text         []byte
	set          *token.FileSet
	tree         *ast.File
	// inserts holds text to add, by offset.
	inserts map[int]string
}

// readSource returns nil for a file that is wholly generated, or not wanted.
func readSource(file, work string, wanted func(origin string) bool) (*source, error) {
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	generated := filepath.Dir(path) == work
	if generated && !strings.HasSuffix(path, ".cover.go") && !strings.HasSuffix(path, ".cgo1.go") || !generated && !wanted(path) {
		return nil, nil
	}
	s := &source{path: path, origin: path, set: token.NewFileSet(), inserts: map[int]string{}}
	if s.text, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	s.text = bytes.TrimPrefix(s.text, []byte("\ufeff"))
	if s.tree, err = parser.ParseFile(s.set, path, s.text, 0); err != nil {
		return nil, err
	}
	if generated {
		if s.origin = s.set.Position(s.tree.Package).Filename; !wanted(s.origin) {
			return nil, nil
		}
	}
	return s, nil
}

// lineOf returns a line of the user's file, whatever that file's own directives call it.
func (s *source) lineOf(pos token.Pos) int { return s.set.PositionFor(pos, s.path != s.origin).Line }

// hasTrueLines is false if the user's //line directives are mixed with those of a tool.
func (s *source) hasTrueLines() bool {
	if s.path == s.origin {
		return true
	}
	text, err := os.ReadFile(s.origin)
	return err == nil && !bytes.Contains(text, []byte("//line ")) && !bytes.Contains(text, []byte("/*line "))
}

// prepend puts a statement first in a body, on the line of its brace.
func (s *source) prepend(body *ast.BlockStmt, statement string) {
	s.inserts[s.set.File(body.Lbrace).Offset(body.Lbrace)+1] = statement + ";"
}

func (s *source) rewritten() []byte {
	text, from := []byte("//line "+s.path+":1:1\n"), 0
	for _, offset := range slices.Sorted(maps.Keys(s.inserts)) {
		text, from = append(append(text, s.text[from:offset]...), s.inserts[offset]...), offset
	}
	return append(text, s.text[from:]...)
}

// addHooks uses up the hooks, each of which must find its function.
func addHooks(files []*source, hooks map[string]string) error {
	for _, s := range files {
		for _, decl := range s.tree.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || f.Body == nil {
				continue
			}
			name := f.Name.Name
			if f.Recv != nil {
				if pointer, ok := f.Recv.List[0].Type.(*ast.StarExpr); ok {
					name = fmt.Sprint(pointer.X, ".", name)
				}
			}
			if hook, ok := hooks[name]; ok {
				s.prepend(f.Body, hook)
				delete(hooks, name)
			}
		}
	}
	if len(hooks) > 0 {
		return fmt.Errorf("this Go has no %v", slices.Collect(maps.Keys(hooks)))
	}
	return nil
}

// addFlags makes each function set a flag, and returns a file that declares them.
// A plain store to a variable of its own adds least to the cost by which the
// compiler decides on inlining, and so on what a test allocates.
func addFlags(files []*source, path string, race bool) ([]byte, error) {
	var u unit
	keys, specs := map[string]string{}, map[any]bool{}
	var declared, flags, addresses strings.Builder
	for _, s := range files {
		for spec := range variablesOf(s.tree) {
			specs[spec] = true
			for _, name := range spec.Names {
				if name.Name == "_" {
					continue
				}
				if keys[name.Name] = name.Name; !name.IsExported() {
					keys[name.Name] = path + "." + name.Name
				}
				u.Variables = append(u.Variables, variable{Key: keys[name.Name], InTest: strings.HasSuffix(s.origin, "_test.go")})
				fmt.Fprintf(&addresses, "&%s,", name.Name)
			}
		}
	}
	for _, s := range files {
		file := -1
		// Nothing tells when a function in assembly runs.
		if s.hasTrueLines() && !slices.ContainsFunc(s.tree.Decls, hasNoBody) {
			file, u.Files = len(u.Files), append(u.Files, s.origin)
		}
		ast.Inspect(s.tree, func(node ast.Node) bool {
			if body := bodyOf(node); body != nil {
				flag := fmt.Sprint("_winnow", len(u.Functions))
				if s.prepend(body, flag+"=1"); race {
					s.prepend(body, "_winnowSet(&"+flag+")")
				}
				fmt.Fprintf(&declared, "var %s uint8\n", flag)
				fmt.Fprintf(&flags, "&%s,", flag)
				u.Functions = append(u.Functions, function{File: file, Line: s.lineOf(body.Lbrace), Names: namesIn(body, keys, specs)})
			}
			return true
		})
	}
	description, err := json.Marshal(u)
	return fmt.Appendf(nil, registration, files[0].tree.Name.Name, &declared, description, &flags, &addresses), err
}

// registration needs no other package, so it links even if the hooks are missing.
const registration = `package %s

import _ "unsafe"

%s
//go:norace
func _winnowSet(flag *uint8) { *flag = 1 }

//go:linkname _winnowUnits winnow.units
var _winnowUnits []interface{}

func init() { _winnowUnits = []interface{}{_winnowUnits, %q, []*uint8{%s}, []interface{}{%s}} }
`

func variablesOf(file *ast.File) iter.Seq[*ast.ValueSpec] {
	return func(yield func(*ast.ValueSpec) bool) {
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
				for _, spec := range group.Specs {
					if !yield(spec.(*ast.ValueSpec)) {
						return
					}
				}
			}
		}
	}
}

func hasNoBody(decl ast.Decl) bool {
	f, ok := decl.(*ast.FuncDecl)
	return ok && f.Body == nil
}

func bodyOf(node ast.Node) *ast.BlockStmt {
	switch f := node.(type) {
	case *ast.FuncDecl:
		return f.Body
	case *ast.FuncLit:
		return f.Body
	}
	return nil
}

// namesIn returns the keys of the package's variables that a body names, and the
// names that may be those of another package's.
func namesIn(body *ast.BlockStmt, keys map[string]string, specs map[any]bool) (names []string) {
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); ok && x.Obj == nil && keys[x.Name] == "" {
				names = append(names, node.Sel.Name)
			}
			ast.Inspect(node.X, visit)
			return false
		case *ast.Ident:
			// The parser has resolved the names that the file itself declares.
			if key := keys[node.Name]; key != "" && (node.Obj == nil || specs[node.Obj.Decl]) {
				names = append(names, key)
			} else if node.Obj == nil && node.IsExported() {
				names = append(names, node.Name)
			}
		}
		return true
	}
	ast.Inspect(body, visit)
	slices.Sort(names)
	return slices.Compact(names)
}

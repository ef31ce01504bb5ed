package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strconv"
	"strings"
)

// A goPackage is what go list says of a package, or of its variant for a test.
type goPackage struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	DepOnly         bool
	Error           *struct{ Err string }

	checked *types.Package
}

// A goChecker type-checks from source, so that nothing is compiled.
type goChecker struct {
	*graph
	fset     *token.FileSet
	packages map[string]*goPackage
	parsed   map[string]*ast.File
}

// goOracle ties each file of the packages that match the patterns to the files
// that declare the names it uses.
func goOracle(g *graph, patterns []string) error {
	list := command(g.root, append([]string{"go", "list", "-e", "-deps", "-test", "-json=ImportPath,Dir,GoFiles,ImportMap,DepOnly,Error"}, patterns...)...)
	list.Env = append(list.Env, "GOPROXY=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0")
	out, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w; run `go mod download` in the checkout", err)
	}
	c := goChecker{g, token.NewFileSet(), map[string]*goPackage{}, map[string]*ast.File{}}
	var wanted []*goPackage
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := new(goPackage)
		if err := decoder.Decode(p); err != nil {
			return fmt.Errorf("read go list's output: %w", err)
		}
		c.packages[p.ImportPath] = p
		if p.Error != nil {
			g.warn(p.ImportPath + ": " + p.Error.Err)
		}
		// A test's main package is generated.
		if !p.DepOnly && !strings.HasSuffix(p.ImportPath, ".test") {
			wanted = append(wanted, p)
		}
	}
	for _, p := range wanted {
		c.check(p)
	}
	return nil
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func (c *goChecker) check(p *goPackage) *types.Package {
	if p.checked != nil {
		return p.checked
	}
	path, _, _ := strings.Cut(p.ImportPath, " ")
	// Set first, so that a cycle of imports ends.
	p.checked = types.NewPackage(path, "")
	var files []*ast.File
	for _, name := range p.GoFiles {
		if file := c.parse(filepath.Join(p.Dir, name)); file != nil {
			files = append(files, file)
		}
	}
	config := types.Config{
		IgnoreFuncBodies: p.DepOnly,
		Error: func(err error) {
			if !p.DepOnly {
				c.warn(err.Error())
			}
		},
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if path == "unsafe" {
				return types.Unsafe, nil
			}
			if imported := c.packages[cmp.Or(p.ImportMap[path], path)]; imported != nil {
				return c.check(imported), nil
			}
			return nil, fmt.Errorf("go list did not find %s", path)
		}),
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	_ = types.NewChecker(&config, c.fset, p.checked, info).Files(files) // Error has had each
	if !p.DepOnly {
		c.record(files, info)
	}
	return p.checked
}

func (c *goChecker) parse(path string) *ast.File {
	file, ok := c.parsed[path]
	if !ok {
		var err error
		if file, err = parser.ParseFile(c.fset, path, nil, parser.SkipObjectResolution); err != nil {
			c.warn(err.Error())
		}
		c.parsed[path] = file
	}
	return file
}

func (c *goChecker) record(files []*ast.File, info *types.Info) {
	for _, file := range files {
		c.see(c.fileAt(file.FileStart))
		c.recordBlankImports(file)
	}
	for name, object := range info.Uses {
		if object.Pkg() == nil || !object.Pos().IsValid() {
			continue
		}
		from, to := c.fileAt(name.Pos()), c.fileAt(object.Pos())
		if object.Parent() == object.Pkg().Scope() {
			c.add(from, to, object.Name())
		} else {
			c.addMember(from, to, object.Name())
		}
	}
}

// recordBlankImports ties a file to all of each package that it imports only to have it loaded.
func (c *goChecker) recordBlankImports(file *ast.File) {
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if p := c.packages[path]; p != nil && spec.Name != nil && spec.Name.Name == "_" {
			for _, name := range p.GoFiles {
				c.add(c.fileAt(file.FileStart), filepath.Join(p.Dir, name), "_ "+spec.Path.Value)
			}
		}
	}
}

// fileAt pays no heed to //line comments.
func (c *goChecker) fileAt(pos token.Pos) string { return c.fset.File(pos).Name() }

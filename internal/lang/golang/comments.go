package golang

import (
	"go/ast"
	"go/build/constraint"
	"go/scanner"
	"go/token"
	"sort"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
)

// This file reads the comments that change what a program does, and hashes
// code without the others.

// hashDecl folds a declaration into its symbol. The range from..to is the part
// that other code is compiled against.
func (x *extractor) hashDecl(symbol int32, doc *ast.CommentGroup, node ast.Node, from, to token.Pos) {
	if !x.Hashing {
		return
	}
	shape := x.hashTokens(from, to)
	x.Mix(symbol, shape)
	x.MixBody(symbol, x.hashTokens(node.Pos(), node.End()))
	x.Symbols[symbol].Shape = lang.Fold(x.Symbols[symbol].Shape, shape)
	for _, line := range directives(doc) {
		x.MixText(symbol, line)
	}
}

func (x *extractor) hashTokens(from, to token.Pos) uint64 {
	start, end := x.lines.Offset(from), x.lines.Offset(to)
	src := []byte(x.src[start:max(start, end)])
	var scan scanner.Scanner
	scan.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, 0)
	tokens := make([]byte, 0, len(src))
	separator := token.ILLEGAL
	for {
		_, tok, literal := scan.Scan()
		// A separator before a closing bracket comes and goes with the layout.
		if separator != token.ILLEGAL && tok != token.RBRACE && tok != token.RPAREN && tok != token.RBRACK && tok != token.EOF {
			tokens = append(tokens, byte(separator))
		}
		separator = token.ILLEGAL
		switch tok {
		case token.EOF:
			return xxh3.Hash(tokens)
		case token.COMMA, token.SEMICOLON:
			separator = tok
		default:
			tokens = append(append(append(tokens, byte(tok)), literal...), 0)
		}
	}
}

func directives(group *ast.CommentGroup) []string {
	if group == nil {
		return nil
	}
	var lines []string
	for _, comment := range group.List {
		text := comment.Text
		if strings.HasPrefix(text, "//go:") && !strings.HasPrefix(text, "//go:generate") ||
			strings.HasPrefix(text, "//export ") || strings.HasPrefix(text, "//line ") || strings.HasPrefix(text, "// +build ") {
			lines = append(lines, strings.TrimSpace(text))
		}
	}
	return lines
}

// readDirectives handles the directives that concern more than the
// declaration they stand on.
func (x *extractor) readDirectives() {
	for _, group := range x.file.Comments {
		for _, line := range directives(group) {
			words := strings.Fields(line)
			switch words[0] {
			case "//go:noinline", "//go:nosplit", "//go:noescape", "//go:norace", "//go:fix":
				continue
			case "//go:embed":
				// The variable holds its patterns. Here they only have to compile.
				x.Symbols[lang.LoadSymbol].Shape = lang.Fold(x.Symbols[lang.LoadSymbol].Shape, xxh3.HashString(line))
				continue
			case "//go:build":
				x.Flags |= lang.Constrained
				expr, err := constraint.Parse(line)
				if err == nil && group.Pos() < x.file.Package {
					x.Constraint = expr.String()
				}
				if x.Constraint == "ignore" {
					x.Flags |= lang.Standalone
				}
			case "//export", "//go:linkname", "//go:wasmexport":
				x.linkByName(words[1:])
			}
			x.MixText(lang.LoadSymbol, line)
		}
	}
}

// linkByName handles a function that is called from where no Go name says so.
func (x *extractor) linkByName(names []string) {
	if len(names) == 0 {
		return
	}
	symbol, ok := x.Lookup(names[0])
	if !ok {
		return
	}
	if len(names) == 1 || x.hasBody(names[0]) {
		x.AtLoad(symbol)
	} else if dot := strings.LastIndexByte(names[1], '.'); dot > 0 {
		remote := x.Import(lang.Import{Spec: names[1][:dot]})
		x.Add(symbol, lang.Ref{Kind: lang.Imported, Index: remote, Name: names[1][dot+1:]})
	}
}

func (x *extractor) hasBody(name string) bool {
	for _, decl := range x.file.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok && function.Recv == nil && function.Name.Name == name {
			return function.Body != nil
		}
	}
	return false
}

// commentsBetween finds directives that the parser attaches to nothing, because
// a blank line follows them.
func (x *extractor) commentsBetween(from, to token.Pos) []*ast.CommentGroup {
	comments := x.file.Comments
	first := func(pos token.Pos) int {
		return sort.Search(len(comments), func(i int) bool { return comments[i].Pos() >= pos })
	}
	return comments[first(min(from, to)):first(to)]
}

func (x *extractor) embeds(symbol int32, doc *ast.CommentGroup) {
	for _, line := range directives(doc) {
		x.MixText(symbol, line)
		rest, ok := strings.CutPrefix(line, "//go:embed")
		for rest = strings.TrimSpace(rest); ok && rest != ""; rest = strings.TrimSpace(rest) {
			pattern := strings.Fields(rest)[0]
			if quoted, err := strconv.QuotedPrefix(rest); err == nil {
				pattern = quoted
			}
			rest = rest[len(pattern):]
			if plain, err := strconv.Unquote(pattern); err == nil {
				pattern = plain
			}
			x.Add(symbol, lang.Ref{Kind: lang.Imported, Index: x.Import(lang.Import{Kind: lang.Embed, Spec: pattern})})
			if x.importsTemplates() {
				x.Add(symbol, lang.Ref{Kind: lang.Member, Name: "*"})
			}
		}
	}
}

// isRunnableExample reports whether go test runs the function and checks its
// output, and makes that output part of the symbol.
func (x *extractor) isRunnableExample(decl *ast.FuncDecl) bool {
	if !hasTestPrefix(decl.Name.Name, "Example") || decl.Body == nil {
		return false
	}
	comments := x.file.Comments
	last := sort.Search(len(comments), func(i int) bool { return comments[i].Pos() > decl.End() }) - 1
	for last >= 0 && comments[last].End() > decl.End() {
		last--
	}
	if last < 0 || comments[last].Pos() < decl.Body.Pos() {
		return false
	}
	output := comments[last].Text()
	start := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(output)), "unordered ")
	if !strings.HasPrefix(start, "output:") {
		return false
	}
	x.MixText(x.symbol, output)
	return true
}

var isPlatform = lang.Words(`386 aix amd64 android arm arm64 darwin dragonfly freebsd illumos ios js linux loong64 mips mips64
	mips64le mipsle netbsd openbsd plan9 ppc64 ppc64le riscv64 s390x solaris wasip1 wasm windows zos`)

// hasPlatformSuffix reports whether a file's name is a build constraint.
func hasPlatformSuffix(path string) bool {
	name := strings.TrimSuffix(strings.TrimSuffix(path, ".go"), "_test")
	return isPlatform(name[strings.LastIndexByte(name, '_')+1:])
}

// Package flat is what the extractors and resolvers of the Flat languages share:
// those in which a name is found by a search of some spaces, and not through the
// bindings of one module.
//
// A Reader needs to be told only where declarations start and end. It takes every
// name inside one for a use, and every token for part of its hash, so a construct
// that an extractor does not know can only add dependencies.
package flat

import (
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// A Dialect says what the nodes of a grammar are, by their kinds.
type Dialect struct {
	Grammar *syntax.Grammar
	// IsName is for leaves that may name a declaration, and IsMember for those that can only name a member.
	IsName, IsMember func(kind string) bool
	// IsString is for literals, whose text counts to the last space. Names in them, as in an interpolation, are uses.
	IsString func(kind string) bool
	// IsBody, if set, is for the bodies of functions, between braces. What the grammar cannot read in
	// one concerns that function alone. It suits a language whose compiler reports real errors.
	IsBody func(kind string) bool
}

// A Reader collects the facts of one file.
type Reader struct {
	*lang.Builder
	// Visit, if set, is shown each node that is taken. If it reports true, it has recorded
	// what the node and all below it use. Their tokens are hashed all the same.
	Visit func(symbol int32, n syntax.Node) bool

	dialect  *Dialect
	hasError bool
	aliases  map[string][]lang.Ref
}

// NewReader returns a reader for source that has no grammar. It cannot take nodes.
func NewReader(hash bool) *Reader {
	return &Reader{Builder: lang.NewBuilder(hash), aliases: map[string][]lang.Ref{}}
}

// Read parses a file, and calls read to say what its declarations are.
func (d *Dialect) Read(src string, hash bool, read func(r *Reader, root syntax.Node)) *lang.File {
	return d.ReadAs(src, src, hash, read)
}

// ReadAs is Read for source of which shape is a copy that the grammar takes, as for syntax.ParseAs.
func (d *Dialect) ReadAs(shape, src string, hash bool, read func(r *Reader, root syntax.Node)) *lang.File {
	tree, err := d.Grammar.ParseAs(shape, src)
	if err != nil {
		return lang.Unparsed()
	}
	r := NewReader(hash)
	r.dialect, r.hasError = d, tree.HasError
	read(r, tree.Root())
	return r.Finish()
}

// Top declares a symbol that is found by the last part of its name, which dots divide.
func (r *Reader) Top(name string, kind lang.SymbolKind, n syntax.Node) int32 {
	first, last := n.Lines()
	return r.Declare(name, kind, first, last)
}

// Member declares a method, or with kind Type a nested type. It is reached with its owner
// and its name. Owner is the whole name of a nested type, and the last part of any other's.
// A method with no owner, such as an extension, is reached by its name wherever its file is loaded.
func (r *Reader) Member(owner, name string, kind lang.SymbolKind, n syntax.Node) int32 {
	at := r.Top(lang.Join(owner, name), kind, n)
	r.Symbols[at].Owner = owner
	return at
}

// Test makes a symbol part of the test that has a title.
func (r *Reader) Test(symbol int32, title string) {
	r.Symbols[symbol].Flags |= lang.Test
	r.Symbols[symbol].Title, r.Flags = title, r.Flags|lang.HasTests
}

// Alias makes a name in this file stand for one in an import.
func (r *Reader) Alias(local string, imp lang.Import, name string) {
	r.aliases[local] = append(r.aliases[local], lang.Ref{Kind: lang.Imported, Index: r.Import(imp), Name: name})
}

// Site records an import statement for the map, and returns its import.
func (r *Reader) Site(imp lang.Import, line int, names ...string) int32 {
	site := lang.Site{Import: imp, Line: line}
	for _, name := range names {
		site.Names = append(site.Names, lang.Taken{Name: name})
	}
	r.Sites = append(r.Sites, site)
	return r.Import(imp)
}

// Refer records a use of a name that is not a member: what its aliases stand for, and
// whatever is so called in the spaces that the file sees.
func (r *Reader) Refer(symbol int32, name string, use lang.Use) {
	for _, ref := range r.aliases[name] {
		ref.Use = use
		r.Add(symbol, ref)
	}
	r.Add(symbol, lang.Ref{Kind: lang.Scoped, Use: use, Name: name})
}

// UseMember records a use of a member of any object.
func (r *Reader) UseMember(symbol int32, name string) {
	r.Add(symbol, lang.Ref{Kind: lang.Member, Name: name})
}

// UseName records a use of a name that may be of either sort.
func (r *Reader) UseName(symbol int32, name string) {
	r.Refer(symbol, name, lang.Used)
	r.UseMember(symbol, name)
}

// Derive records a base of a type. Unless that is surely the project's, outside code may
// call the type's methods. Known is set if the file itself declares it.
func (r *Reader) Derive(symbol int32, base string, known bool) {
	if r.Refer(symbol, base, lang.Extends); !known {
		r.Add(symbol, lang.Ref{Kind: lang.Opens, Index: r.Import(lang.Import{Kind: lang.Base, Spec: base})})
	}
}

// UseText records what the content of a string may name: a file, or by reflection a declaration.
func (r *Reader) UseText(symbol int32, content string) {
	r.AddText(symbol, content)
	parts := strings.FieldsFunc(content, func(r rune) bool { return strings.ContainsRune(`.:#$\@`, r) })
	for _, part := range parts {
		if !lang.IsIdentifier(part) {
			return
		}
	}
	for _, part := range parts {
		r.UseName(symbol, part)
	}
}

// Take makes some nodes part of a symbol. If the grammar could not read one, it may hide
// other declarations, so the symbol is then reached wherever its file is loaded.
func (r *Reader) Take(symbol int32, nodes ...syntax.Node) { r.take(symbol, false, nodes) }

// TakeShape is Take for what other code is compiled against, such as a signature.
func (r *Reader) TakeShape(symbol int32, nodes ...syntax.Node) { r.take(symbol, true, nodes) }

// TakeAround is TakeShape for all children of a node but one, which may be none.
func (r *Reader) TakeAround(symbol int32, n, body syntax.Node) {
	r.checkSyntax(symbol, n, body)
	for child := range n.All() {
		if child != body {
			r.TakeShape(symbol, child)
		}
	}
}

// TakeFunction takes a declaration, of which all but the body is its shape.
func (r *Reader) TakeFunction(symbol int32, n, body syntax.Node) {
	r.TakeAround(symbol, n, body)
	r.Take(symbol, body)
}

func (r *Reader) take(symbol int32, isShape bool, nodes []syntax.Node) {
	for _, n := range nodes {
		if !n.Exists() || n.IsComment() {
			continue
		}
		if r.UseNode(symbol, n); r.Hashing {
			r.MixHash(symbol, r.hash(n), isShape)
		}
		r.checkSyntax(symbol, n, syntax.Node{})
	}
}

// MixHash folds a value into a symbol's hashes.
func (r *Reader) MixHash(symbol int32, value uint64, isShape bool) {
	if r.Mix(symbol, value); isShape {
		r.Symbols[symbol].Shape = lang.Fold(r.Symbols[symbol].Shape, value)
	}
}

// MixTokens makes a node part of a symbol's hash, and records none of its uses.
func (r *Reader) MixTokens(symbol int32, n syntax.Node) {
	if r.Hashing && n.Exists() {
		r.Mix(symbol, r.hash(n))
	}
}

// Check does for a node that is taken in parts what Take does if the grammar could not read it.
func (r *Reader) Check(symbol int32, n syntax.Node) { r.checkSyntax(symbol, n, syntax.Node{}) }

func (r *Reader) checkSyntax(symbol int32, n, except syntax.Node) {
	if !r.hasError || !n.HasError(except) {
		return
	}
	if r.dialect.IsBody != nil && r.dialect.IsBody(n.Kind()) && isClosed(n) {
		r.UseWords(symbol, n.Text())
	} else if r.Flags |= lang.Doubtful; symbol != lang.LoadSymbol {
		r.AtLoad(symbol)
	}
}

// UseWords records a use of each word in code that the grammar has not read.
func (r *Reader) UseWords(symbol int32, code string) {
	for word := range strings.FieldsFuncSeq(code, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		r.UseName(symbol, word)
	}
}

// isClosed reports whether a node's first brace is closed by its last, and by no other, whatever strings and comments hold.
func isClosed(n syntax.Node) bool {
	depth, text := 0, n.Text()
	for at := range len(text) {
		switch text[at] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth <= 0 {
			return at > 0 && at == len(text)-1
		}
	}
	return false
}

// UseNode records what a node uses, for a Visit that has dealt with its siblings.
func (r *Reader) UseNode(symbol int32, n syntax.Node) {
	if n.IsComment() || r.Visit != nil && r.Visit(symbol, n) {
		return
	}
	switch kind := n.Kind(); {
	case r.dialect.IsString(kind):
		r.UseText(symbol, r.Content(n))
	case r.dialect.IsMember(kind) && n.IsLeaf():
		r.UseMember(symbol, n.Text())
	case r.dialect.IsName(kind):
		r.UseName(symbol, n.Text())
	}
	r.UseBelow(symbol, n)
}

// UseBelow records what a node's children use, for a Visit that has dealt with the node itself.
func (r *Reader) UseBelow(symbol int32, n syntax.Node) {
	for child := range n.All() {
		r.UseNode(symbol, child)
	}
}

// Content returns a string literal without its quotes, and with "*" for each interpolation.
func (r *Reader) Content(n syntax.Node) string {
	var out strings.Builder
	text := n.Text()
	start, _ := n.Span()
	at := 0
	for child := range n.Children() {
		if from, to := child.Span(); strings.Contains(child.Kind(), "interpol") || r.dialect.IsName(child.Kind()) || !child.IsLeaf() && !strings.Contains(child.Kind(), "content") {
			out.WriteString(text[at:from-start] + "*")
			at = to - start
		}
	}
	content := out.String() + text[at:]
	if quote := strings.IndexAny(content, `"'`); quote >= 0 && quote <= 4 {
		content = strings.Trim(strings.TrimRight(content[quote:], "#"), content[quote:quote+1])
	}
	return strings.NewReplacer(`\\`, `\`, `$*`, `*`, `${*}`, `*`).Replace(content)
}

// hash covers a node's tokens and its structure, in which line ends may have a part.
func (r *Reader) hash(n syntax.Node) uint64 {
	if n.IsLeaf() || r.dialect.IsString(n.Kind()) {
		return xxh3.HashString(n.Text()) | 1
	}
	sum, text := xxh3.HashString(n.Kind()), n.Text()
	start, _ := n.Span()
	at := 0
	// A grammar may hide a token, which then lies between two children.
	between := func(end int) {
		if hidden := strings.TrimSpace(text[min(at, end):end]); hidden != "" {
			sum = lang.Fold(sum, xxh3.HashString(hidden))
		}
	}
	for child := range n.All() {
		from, to := child.Span()
		if between(from - start); !child.IsComment() {
			sum = lang.Fold(sum, r.hash(child))
		}
		at = max(at, to-start)
	}
	between(len(text))
	return sum
}

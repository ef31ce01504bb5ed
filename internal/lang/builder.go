package lang

import (
	"encoding/binary"
	"path"
	"strings"
	"sync"
	"unicode"

	"github.com/zeebo/xxh3"
)

// LoadSymbol is the index of every file's load symbol.
const LoadSymbol int32 = 0

// A Builder collects the facts of one file, without duplicates.
type Builder struct {
	File
	// Hashing is set if symbol hashes are wanted.
	Hashing bool

	symbols map[string]int32
	imports map[Import]int32
	seen    *refSet
}

// textRef keys a symbol's Texts in Builder.seen.
const textRef RefKind = 255

// NewBuilder returns a builder that holds the load symbol.
func NewBuilder(hash bool) *Builder {
	b := &Builder{Hashing: hash, symbols: map[string]int32{}, imports: map[Import]int32{}, seen: refSets.Get().(*refSet)}
	b.Declare(LoadName, Load, 1, 1)
	return b
}

// Unparsed returns the facts of a file whose content cannot be read as code.
func Unparsed() *File {
	b := NewBuilder(false)
	b.Flags = Broken | Opaque
	return b.Finish()
}

// Declare returns the symbol so named, adding it if it is new. Declarations
// of one name (overloads, platform variants) share a symbol.
func (b *Builder) Declare(name string, kind SymbolKind, line, endLine int) int32 {
	if at, ok := b.symbols[name]; ok {
		if kind == Type {
			b.Symbols[at].Kind = Type
		}
		b.Symbols[at].EndLine = max(b.Symbols[at].EndLine, endLine)
		return at
	}
	at := int32(len(b.Symbols))
	b.symbols[name] = at
	b.Symbols = append(b.Symbols, Symbol{Name: name, Kind: kind, Line: line, EndLine: endLine})
	return at
}

// Lookup returns the symbol so named.
func (b *Builder) Lookup(name string) (int32, bool) {
	at, ok := b.symbols[name]
	return at, ok
}

// Import returns the index of an import, adding it if it is new.
func (b *Builder) Import(imp Import) int32 {
	at, ok := b.imports[imp]
	if !ok {
		at = int32(len(b.Imports))
		b.imports[imp] = at
		b.Imports = append(b.Imports, imp)
	}
	return at
}

// Bind gives a name in the module's scope a meaning.
func (b *Builder) Bind(name string, ref Ref) { b.Bindings = append(b.Bindings, Binding{name, ref}) }

// Add records that a symbol depends on ref.
func (b *Builder) Add(symbol int32, ref Ref) {
	if b.seen.add(symbol, ref) {
		b.Symbols[symbol].Refs = append(b.Symbols[symbol].Refs, ref)
	}
}

// AtLoad records that loading the file reaches a symbol.
func (b *Builder) AtLoad(symbol int32) { b.Add(LoadSymbol, Ref{Kind: Local, Index: symbol}) }

// AddModule records that a symbol loads an import and may use all of it.
func (b *Builder) AddModule(symbol int32, imp Import) {
	at := b.Import(imp)
	b.Add(symbol, Ref{Kind: Loads, Index: at})
	b.Add(symbol, Ref{Kind: Imported, Index: at})
}

// AddText records what a string literal could name: a file, a folder or a
// script. Computed parts of the string are given as "*".
func (b *Builder) AddText(symbol int32, s string) {
	if len(s) > 300 || strings.Contains(s, "://") || !strings.ContainsFunc(s, unicode.IsLetter) && s != "*" {
		return
	}
	if strings.ContainsAny(s, "%{\\") {
		s = StarPlaceholders(s)
	}
	if !strings.ContainsAny(s, " \t\n") {
		b.addPath(symbol, s)
		return
	}
	// A sentence or a command line may hold paths, and a path may hold spaces.
	for word := range strings.FieldsSeq(s) {
		if word = strings.Trim(word, `"'(),:;`); hasExtension(word) || strings.Contains(word, "/") {
			b.addPath(symbol, word)
		}
	}
	if hasExtension(s) || strings.Count(s, " ") == 1 && len(s) < 30 {
		b.addPath(symbol, s)
	}
}

func (b *Builder) addPath(symbol int32, s string) {
	if strings.Trim(s, "*") == "" || strings.ContainsAny(s, "\n\t\"<>|;^") || !b.seen.add(symbol, Ref{Kind: textRef, Name: s}) {
		return
	}
	b.Symbols[symbol].Texts = append(b.Symbols[symbol].Texts, s)
	if IsScript(s) {
		b.AddModule(symbol, Import{Kind: Mention, Spec: s})
	} else if isTemplateExtension(path.Ext(s)) {
		// A template may read any member of the values it is given.
		b.Add(symbol, Ref{Kind: Member, Name: "*"})
	}
}

var isTemplateExtension = Words(`.ejs .gohtml .gotmpl .hbs .html .j2 .jinja .jinja2 .liquid .mako .mustache .njk .pug .tmpl .tpl`)

// IsScript reports whether s is the path of a file that an interpreter runs.
func IsScript(s string) bool {
	switch ext := path.Ext(s); ext {
	case ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts":
		name := path.Base(s)
		return name != ext && !strings.Contains(name, "*")
	}
	return false
}

func hasExtension(s string) bool {
	ext := path.Ext(s)
	return len(ext) > 1 && len(ext) <= 12 && !strings.ContainsFunc(ext[1:], func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '*'
	})
}

// StarPlaceholders turns "%s" and "{name}" into "*", and "\" into "/".
func StarPlaceholders(s string) string {
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		length := -1
		switch s[i] {
		case '\\':
			out.WriteByte('/')
			continue
		case '{':
			length = strings.IndexByte(s[i:], '}')
		case '%':
			if strings.HasPrefix(s[i:], "%(") {
				length = strings.Index(s[i:]+")", ")") + 1
			} else {
				length = strings.IndexFunc(s[i:], unicode.IsLetter)
			}
		}
		if length < 0 {
			out.WriteByte(s[i])
			continue
		}
		out.WriteByte('*')
		i += length
	}
	return out.String()
}

// Mix folds a value into a symbol's Hash and Face. Zero is no value, so the load
// symbol of a file that runs nothing keeps a zero Hash.
func (b *Builder) Mix(symbol int32, value uint64) {
	if b.MixBody(symbol, value); value != 0 {
		b.Symbols[symbol].Face = Fold(b.Symbols[symbol].Face, value)
	}
}

// MixBody is Mix for what matters only if a Sealed function runs.
func (b *Builder) MixBody(symbol int32, value uint64) {
	if value != 0 {
		b.Symbols[symbol].Hash = Fold(b.Symbols[symbol].Hash, value)
	}
}

// MixUses folds in what the names in a symbol stand for.
func (b *Builder) MixUses(symbol int32, value uint64) {
	if b.Symbols[symbol].IsSealed() {
		b.MixBody(symbol, value)
	} else {
		b.Mix(symbol, value)
	}
}

// MixText folds text into a symbol's Hash.
func (b *Builder) MixText(symbol int32, s string) {
	if b.Hashing {
		b.Mix(symbol, xxh3.HashString(s))
	}
}

// AddStep records that an import is loaded at this point of the file's load.
func (b *Builder) AddStep(index int32) {
	if b.Hashing {
		b.Steps = append(b.Steps, Step{index, Fold(b.Symbols[LoadSymbol].Hash, xxh3.HashString(b.Imports[index].Spec))})
	}
}

// Fold combines two hashes. Order matters.
func Fold(hash, value uint64) uint64 {
	var pair [16]byte
	binary.LittleEndian.PutUint64(pair[:], hash)
	binary.LittleEndian.PutUint64(pair[8:], value)
	return xxh3.Hash(pair[:])
}

// Finish returns the facts, to which nothing can be added after it. Each symbol's Hash then also covers which imports
// it uses, so that swapping one outside module for another changes it.
func (b *Builder) Finish() *File {
	b.seen.release()
	b.seen = nil
	if !b.Hashing {
		return &b.File
	}
	for at, symbol := range b.Symbols {
		var used uint64 // a sum, since the order of imports is layout
		for _, ref := range symbol.Refs {
			if ref.Kind == Imported && ref.Use != Exists {
				used += xxh3.HashString(b.Imports[ref.Index].Spec + " " + b.Imports[ref.Index].Name + " " + ref.Name)
			}
		}
		b.MixUses(int32(at), used)
	}
	return &b.File
}

// Words returns a test for membership in a list of words. The list is split
// on first use, which keeps the work out of process start.
func Words(list string) func(string) bool {
	type table struct {
		words map[string]bool
		// lengths has for each first byte a bit for each length. Most questions end there.
		lengths [256]uint32
	}
	get := sync.OnceValue(func() *table {
		t := &table{words: map[string]bool{}}
		for word := range strings.FieldsSeq(list) {
			t.words[word] = true
			t.lengths[word[0]] |= 1 << (len(word) % 32)
		}
		return t
	})
	return func(word string) bool {
		t := get()
		return word != "" && t.lengths[word[0]]&(1<<(len(word)%32)) != 0 && t.words[word]
	}
}

// Join joins the non-empty parts of a dotted path.
func Join(head, rest string) string {
	if head == "" || rest == "" {
		return head + rest
	}
	return head + "." + rest
}

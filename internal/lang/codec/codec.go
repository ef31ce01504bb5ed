// Package codec stores the facts of a file as one self-contained string, which
// a snapshot can carry over unread. Symbol hashes are left out.
//
// The string has four parts: the head, the texts, the sites and the symbols.
// The first three start with their length, and can be read without the rest.
package codec

import (
	"encoding/binary"
	"iter"
	"sync"

	"winnow/internal/lang"
)

type writer []byte

func (w *writer) number(n int) { *w = binary.AppendUvarint(*w, uint64(n)) }

func (w *writer) text(s string) {
	w.number(len(s))
	*w = append(*w, s...)
}

func (w *writer) bytes(data []byte) {
	w.number(len(data))
	*w = append(*w, data...)
}

// A names table stores each distinct name of the symbols part once.
type names struct {
	index map[string]int
	list  writer
}

func (n *names) of(name string) int {
	at, ok := n.index[name]
	if !ok {
		at = len(n.index)
		n.index[name] = at
		n.list.text(name)
	}
	return at
}

// A scratch is the memory that Encode works in.
type scratch struct{ out, part, names writer }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Encode returns the stored form of a file's facts.
func Encode(file *lang.File) string {
	room := scratches.Get().(*scratch)
	out, part := room.out[:0], room.part[:0]
	part.text(file.Package)
	part.text(file.Constraint)
	part.number(int(file.Flags))
	part.number(len(file.Imports))
	for _, imp := range file.Imports {
		part.imported(imp)
	}
	out.bytes(part)

	part = part[:0]
	for at := range file.Symbols {
		for _, text := range TextsOf(&file.Symbols[at]) {
			part.number(at)
			part.text(text)
		}
	}
	out.bytes(part)

	part = part[:0]
	part.sites(file)
	out.bytes(part)

	part = part[:0]
	table := names{index: make(map[string]int, 4*len(file.Symbols)), list: room.names[:0]}
	refs := 0
	part.number(len(file.Bindings))
	for _, binding := range file.Bindings {
		part.number(table.of(binding.Name))
		part.ref(binding.Ref, &table)
	}
	part.number(len(file.Symbols))
	for _, symbol := range file.Symbols {
		for _, n := range [...]int{
			table.of(symbol.Name), int(symbol.Kind), int(symbol.Flags), table.of(symbol.Owner), table.of(symbol.Title),
			symbol.Line, max(0, symbol.EndLine-symbol.Line), min(symbol.Header, len(symbol.Refs)), len(symbol.Refs),
		} {
			part.number(n)
		}
		for _, ref := range symbol.Refs {
			part.ref(ref, &table)
		}
		refs += len(symbol.Refs)
	}
	part.number(len(file.Called))
	for _, name := range file.Called {
		part.number(table.of(name))
	}
	out.number(refs)
	out.number(len(table.index))
	stored := string(out) + string(table.list) + string(part)
	*room = scratch{out, part, table.list}
	scratches.Put(room)
	return stored
}

func (w *writer) imported(imp lang.Import) {
	w.number(int(imp.Kind))
	w.text(imp.Spec)
	w.text(imp.Name)
}

func (w *writer) ref(ref lang.Ref, table *names) {
	w.number(int(ref.Kind) | int(ref.Use)<<4)
	w.number(table.of(ref.Name))
	if hasIndex(ref.Kind) {
		w.number(int(ref.Index))
	}
	if ref.Use == lang.Exposed {
		w.number(int(ref.Via) + 1)
	}
}

func hasIndex(kind lang.RefKind) bool {
	return kind == lang.Local || kind == lang.Imported || kind == lang.Loads || kind == lang.Opens
}

// A reader consumes a string that Encode made. The snapshot's checksum vouches
// for it.
type reader struct{ rest string }

func (r *reader) number() int {
	n := 0
	for shift := 0; ; shift += 7 {
		b := r.rest[0]
		r.rest = r.rest[1:]
		if n |= int(b&0x7F) << shift; b < 0x80 {
			return n
		}
	}
}

func (r *reader) text() string {
	length := r.number()
	s := r.rest[:length]
	r.rest = r.rest[length:]
	return s
}

func (r *reader) imported() lang.Import {
	return lang.Import{Kind: lang.ImportKind(r.number()), Spec: r.text(), Name: r.text()}
}

func (r *reader) ref(table []string) lang.Ref {
	tag := r.number()
	ref := lang.Ref{Kind: lang.RefKind(tag & 15), Use: lang.Use(tag >> 4), Name: table[r.number()]}
	if hasIndex(ref.Kind) {
		ref.Index = int32(r.number())
	}
	if ref.Use == lang.Exposed {
		ref.Via = int32(r.number() - 1)
	}
	return ref
}

// Front returns stored facts without their symbols. It serves all readers but Decode.
func Front(stored string) string {
	if stored == "" {
		return ""
	}
	r := reader{stored}
	r.text()
	r.text()
	r.text()
	return stored[:len(stored)-len(r.rest)]
}

// Head returns the head of stored facts.
func Head(stored string) *lang.Head {
	r := reader{(&reader{stored}).text()}
	head := &lang.Head{Package: r.text(), Constraint: r.text(), Flags: lang.FileFlags(r.number())}
	head.Imports = make([]lang.Import, r.number())
	for i := range head.Imports {
		head.Imports[i] = r.imported()
	}
	return head
}

// Listing stands among a symbol's texts for its Lists reference.
const Listing = ""

// TextsOf returns a symbol's Texts, with Listing if it lists a folder.
func TextsOf(symbol *lang.Symbol) []string {
	for _, ref := range symbol.Refs {
		if ref.Kind == lang.Lists {
			return append([]string{Listing}, symbol.Texts...)
		}
	}
	return symbol.Texts
}

// Texts yields what TextsOf gives for each symbol, with the symbol's index.
func Texts(stored string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		r := reader{stored}
		r.text()
		for r = (reader{r.text()}); r.rest != "" && yield(r.number(), r.text()); {
		}
	}
}

// Decode returns stored facts without their Texts and Sites. Its strings share stored.
func Decode(stored string) *lang.File {
	file := &lang.File{Head: *Head(stored)}
	r := reader{stored[len(Front(stored)):]}
	refs := make([]lang.Ref, r.number())
	table := make([]string, r.number())
	for i := range table {
		table[i] = r.text()
	}
	file.Bindings = make([]lang.Binding, r.number())
	for i := range file.Bindings {
		file.Bindings[i] = lang.Binding{Name: table[r.number()], Ref: r.ref(table)}
	}
	file.Symbols = make([]lang.Symbol, r.number())
	for i := range file.Symbols {
		symbol := &file.Symbols[i]
		symbol.Name, symbol.Kind, symbol.Flags = table[r.number()], lang.SymbolKind(r.number()), lang.SymbolFlags(r.number())
		symbol.Owner, symbol.Title, symbol.Line = table[r.number()], table[r.number()], r.number()
		symbol.EndLine, symbol.Header = symbol.Line+r.number(), r.number()
		count := r.number()
		symbol.Refs, refs = refs[:count:count], refs[count:]
		for j := range symbol.Refs {
			symbol.Refs[j] = r.ref(table)
		}
	}
	file.Called = make([]string, r.number())
	for i := range file.Called {
		file.Called[i] = table[r.number()]
	}
	return file
}

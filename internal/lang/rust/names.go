package rust

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"winnow/internal/lang"
)

// This file turns tokens into references.

// A passage is the tokens of part of a symbol. They are read once all that the file declares is known.
type passage struct {
	symbol int32
	tokens []token
	mod    []string
	// isLoose is set for code that is compiled somewhere else, where its names may mean anything.
	isLoose bool
}

var (
	isKeyword = lang.Words(`_ as async await break const continue dyn else enum extern false fn for if impl in let loop match mod move mut
		pub ref return Self static struct trait true type unsafe use where while`)
	isPrimitive = lang.Words(`bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize`)
	// These take expressions, so a bare name in them is no method's.
	isPlainMacro = lang.Words(`assert assert_eq assert_ne cfg concat dbg debug_assert debug_assert_eq debug_assert_ne env eprint eprintln format
		format_args include_bytes include_str matches panic print println stringify todo unimplemented unreachable vec write writeln`)
	// With these, code runs whose names are written nowhere.
	isUnfollowable = lang.Words(`concat_idents libloading paste pastey trybuild`)
)

func isUpper(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// isLikePrimitive reports whether a name is a primitive type's, or is formed like one, as u24 is. A module may have such a name too.
func isLikePrimitive(name string) bool {
	return isPrimitive(name) || len(name) > 1 && strings.Contains("fiu", name[:1]) && strings.Trim(name[1:], "0123456789") == ""
}

// itemAt returns the place in a path of the item that it names. What follows is that item's members.
func itemAt(path []string) int {
	if at := slices.IndexFunc(path, func(part string) bool { return isUpper(part) || isLikePrimitive(part) }); at >= 0 {
		return at
	}
	return len(path) - 1
}

func (e *extractor) readPassage(p passage) {
	e.passage = p
	s, inMacro := &stream{tokens: p.tokens}, p.isLoose
	for ; s.at < len(s.tokens); s.at++ {
		t, before := s.peek(0), s.peek(-1)
		switch {
		case t.isString:
			e.readString(t.text, before.is("=") && !s.peek(1).is(";"))
		case !t.isName(), isKeyword(t.text) && !t.isRaw && !s.peek(1).is("::"), before.is("fn") && !inMacro:
		case before.is("."):
			if inMacro || s.peek(1).is("(") || s.peek(1).is("::") {
				e.UseMember(p.symbol, t.text)
				e.callsMethods[p.symbol] = true
			}
		default:
			path := s.path()
			// It may follow a type, as in Vec::<T>::new, or stand for a method in a macro.
			if before.is("::") || before.is("$") && t.text != "crate" || inMacro && len(path) == 1 {
				for _, part := range path {
					e.UseMember(p.symbol, part)
				}
			}
			suffix := ""
			if s.peek(1).is("!") {
				suffix, inMacro = "!", inMacro || !isPlainMacro(path[len(path)-1])
			}
			e.usePath(p.symbol, fromFile(path, p.mod), suffix)
			e.readSpecial(s, path)
		}
	}
	e.passage = passage{}
}

// readString takes a string's paths and the names that it formats. In an attribute, it may name a function.
func (e *extractor) readString(text string, isSetting bool) {
	symbol := e.passage.symbol
	e.AddText(symbol, text)
	if strings.HasPrefix(text, "CARGO_BIN_EXE_") {
		e.runPrograms(ownPrograms)
	}
	if tokens := lex(text); isSetting && len(text) < 200 && len(tokens) > 0 && tokens[0].isName() && !strings.Contains(text, " ") {
		path := (&stream{tokens: tokens}).path()
		e.usePath(symbol, path, "")
		// serde's with names a module, of which it calls these.
		e.usePath(symbol, append(slices.Clip(path), "serialize"), "")
		e.usePath(symbol, append(slices.Clip(path), "deserialize"), "")
	}
	for _, after := range strings.Split(text, "{")[1:] {
		inside, _, _ := strings.Cut(after, "}")
		for _, name := range strings.FieldsFunc(inside, func(r rune) bool { return !isWordPart(r) }) {
			if isUpper(name) || len(e.items[name]) > 0 || len(e.aliases[name]) > 0 {
				e.usePath(symbol, []string{name}, "")
			}
		}
	}
}

// readSpecial is given a stream that stands on the last name of a path.
func (e *extractor) readSpecial(s *stream, path []string) {
	symbol, last := e.passage.symbol, path[len(path)-1]
	anything := func(reach string) { e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: reach}) }
	switch {
	case last == "include" && s.peek(1).is("!"), isUnfollowable(path[0]) && (len(path) > 1 || s.peek(1).is("!")):
		anything(lang.ReachProject)
	case last == "cargo_bin", last == "cargo_bin_cmd":
		e.runPrograms(allPrograms)
	case last == "current_exe":
		anything(lang.ReachProcess)
	case last == "new" && len(path) > 1 && path[len(path)-2] == "Command":
		if program := s.peek(2); program.isString && program.text != "cargo" && !strings.Contains(program.text, "/") {
			e.AddCommand(symbol, []string{program.text, "*"})
		} else if !program.is("env") || !strings.HasPrefix(s.peek(5).text, "CARGO_BIN_EXE_") {
			anything(lang.ReachProcess)
		}
	case last == "read_dir", last == "WalkDir", last == "glob":
		e.Add(symbol, lang.Ref{Kind: lang.Lists})
	}
	if strings.HasPrefix(last, "include") && s.peek(1).is("!") && s.peek(3).isString {
		e.Add(symbol, lang.Ref{Kind: lang.Imported, Index: e.Import(lang.Import{Kind: lang.Embed, Spec: s.peek(3).text})})
	}
}

func (e *extractor) runPrograms(spec string) {
	e.useIn(e.passage.symbol, lang.Import{Spec: spec}, "main")
}

func (e *extractor) useIn(symbol int32, imp lang.Import, name string) {
	e.Add(symbol, lang.Ref{Kind: lang.Imported, Index: e.Import(imp), Name: name})
}

// maxAliases ends a chain of imports that start with one another's names.
const maxAliases = 4

// usePath records a use of what a path names. The suffix is "!" for a macro.
func (e *extractor) usePath(symbol int32, path []string, suffix string) {
	e.follow(symbol, path, suffix, 0)
}

func (e *extractor) follow(symbol int32, path []string, suffix string, depth int) {
	head := path[0]
	e.named[head] = e.named[head] || e.passage.tokens != nil
	isImported := false
	for _, full := range e.aliases[head] {
		if depth < maxAliases && (len(full) > 1 || full[0] != head) && (full[0] != head || depth == 0) {
			e.follow(symbol, slices.Concat(full, path[1:]), suffix, depth+1)
			isImported = true
		}
	}
	item := itemAt(path)
	for _, member := range path[item+1:] {
		e.UseMember(symbol, member)
	}
	switch name := path[item]; {
	case item == 1 && head == "self":
		e.follow(symbol, path[1:], suffix, depth+1)
	// The import may be of a function or a macro that has a module's name.
	case item > 0 && (!isImported || e.mods[head]):
		// A macro may be passed on under its bare name.
		e.useIn(symbol, module(path[:item]), name)
		if suffix != "" {
			e.useIn(symbol, module(path[:item]), name+suffix)
		}
		if isLikePrimitive(name) && item+1 < len(path) {
			e.useIn(symbol, module(path[:item+1]), path[item+1])
		}
	case item > 0:
	case suffix != "":
		e.useIn(symbol, lang.Import{Spec: anywhere}, name+suffix)
	case name == "Self", isPrimitive(name) && len(path) == 1:
	default:
		if e.useBare(symbol, name, isImported); e.mods[name] && len(path) > 1 {
			e.useIn(symbol, module(path[:1]), path[1])
		}
	}
}

// useBare records a name that stands alone: an item of this file, or one that a glob brings in.
func (e *extractor) useBare(symbol int32, name string, isImported bool) {
	isSure, here := false, strings.Join(append(slices.Clip(e.passage.mod), ""), ".")
	for _, at := range e.items[name] {
		mod := strings.TrimSuffix(e.Symbols[at].Name, name)
		if e.passage.tokens != nil && !strings.HasPrefix(here, mod) {
			continue
		}
		if e.Symbols[at].Kind == lang.Type {
			e.Add(symbol, lang.Ref{Kind: lang.Scoped, Name: name})
		} else {
			e.Add(symbol, lang.Ref{Kind: lang.Local, Index: at})
		}
		isSure = isSure || mod == here
	}
	if e.passage.isLoose || e.isUnsure && !isSure {
		e.useIn(symbol, lang.Import{Spec: anywhere}, name)
	}
	if isSure || isImported && len(e.passage.mod) == 0 {
		return
	}
	for _, l := range e.leaves {
		if l.name == lang.Star && !isUpper(l.path[len(l.path)-1]) && !slices.Equal(l.path, []string{"self"}) {
			e.useIn(symbol, module(l.path), name)
		}
	}
}

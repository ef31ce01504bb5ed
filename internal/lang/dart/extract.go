// Package dart reads Dart source with a tokenizer, and resolves its directives.
//
// A test is compiled with all that it imports, and an error in any of that fails it. So a file
// counts as a whole: its load reaches all its declarations, and no name is followed.
package dart

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
)

// Language is Dart's row in the table of languages.
var Language = &lang.Language{
	Name: "dart", Title: "Dart", Claim: flat.Claims(".dart"), Extract: extract, NewResolver: newResolver, Public: flat.Public, Flat: true,
}

// ofPart is the Name of the import that a part directive makes.
const ofPart = "part"

type extractor struct{ *flat.Reader }

func extract(_, src string, hash bool) *lang.File {
	e := extractor{flat.NewReader(hash)}
	// This comment chooses the version of the language.
	for line := range strings.Lines(src) {
		if strings.HasPrefix(line, "//") && strings.Contains(line, "@dart") {
			e.MixText(lang.LoadSymbol, strings.TrimSpace(line))
		}
	}
	s := &scanner{src: src + "\n"}
	var tokens []token
	depth := 0
	for t, ok := s.next(); ok; t, ok = s.next() {
		tokens = append(tokens, t)
		if depth += nesting(t); depth < 0 {
			depth, s.isBroken = 0, true
		}
		if depth == 0 && (t.text == ";" || t.text == "}" && !isValue(tokens)) {
			e.declaration(tokens, s.inner)
			tokens, s.inner = tokens[:0], nil
		}
	}
	if s.count > lang.MaxTokens {
		return lang.Unparsed()
	}
	if len(tokens) > 0 {
		e.declaration(tokens, s.inner)
	}
	if s.isBroken || len(tokens) > 0 {
		e.Flags |= lang.Broken
		e.MixText(lang.LoadSymbol, src)
	}
	return e.Finish()
}

func nesting(t token) int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// isValue reports whether a declaration has an expression, and so goes on to a semicolon.
func isValue(tokens []token) bool {
	depth := 0
	for _, t := range tokens {
		if depth += nesting(t); depth == 0 && !t.isString && strings.Contains(t.text, "=") {
			return true
		}
	}
	return false
}

// withoutMetadata drops the annotations at the start of a declaration.
func withoutMetadata(tokens []token) []token {
	for len(tokens) > 2 && tokens[0].text == "@" {
		for tokens = tokens[2:]; len(tokens) > 2 && tokens[0].text == "."; {
			tokens = tokens[2:]
		}
		for depth := 0; len(tokens) > 1 && (depth > 0 || tokens[0].text == "("); tokens = tokens[1:] {
			depth += nesting(tokens[0])
		}
	}
	return tokens
}

func (e extractor) declaration(tokens, inner []token) {
	symbol, head := lang.LoadSymbol, withoutMetadata(tokens)
	if !e.directive(head) {
		if name, kind := nameOf(head); name != "" {
			symbol = e.Declare(name, kind, tokens[0].line, tokens[len(tokens)-1].line)
			if e.AtLoad(symbol); name == "main" {
				e.Flags |= lang.HasTests
			} else if name[0] != '_' {
				e.Symbols[symbol].Flags |= lang.Exported
			}
		}
		e.uses(symbol, tokens)
		e.uses(symbol, inner)
	}
	for _, t := range tokens {
		e.MixText(symbol, t.text)
	}
}

// directive records an import, an export or a part, with each of its conditional forms.
func (e extractor) directive(tokens []token) bool {
	word := tokens[0].text
	if len(tokens) < 2 || word != "import" && word != "export" && word != "part" && word != "library" || !tokens[1].isString {
		// The library of a part loads it, and nothing else can.
		return word == "library" || word == "part" && len(tokens) > 1 && tokens[1].text == "of"
	}
	depth := 0
	for at, t := range tokens {
		if depth += nesting(t); !t.isString || depth > 0 || tokens[at-1].isString {
			continue
		}
		imp := lang.Import{Spec: joined(tokens[at:])}
		if word == "part" {
			imp.Name = ofPart
		}
		e.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Loads, Index: e.Site(imp, t.line)})
		if at > 1 {
			e.Sites[len(e.Sites)-1].Flags = lang.Guarded
		}
	}
	return true
}

// joined returns the one string that adjacent literals make.
func joined(tokens []token) string {
	var out strings.Builder
	for ; len(tokens) > 0 && tokens[0].isString; tokens = tokens[1:] {
		out.WriteString(tokens[0].content)
	}
	return out.String()
}

var (
	isTypeWord = lang.Words(`class enum extension mixin`)
	isModifier = lang.Words(`Function class const external final late on type typedef var`)
)

// nameOf returns the name that a declaration gives, or "" if it has none.
func nameOf(tokens []token) (name string, kind lang.SymbolKind) {
	depth, isType := 0, false
	for at, t := range tokens {
		isWord := isWordByte(t.text[0]) && !t.isString
		switch {
		case depth > 0:
		case isType && (t.text == "on" || t.text[0] == '<'):
			return "", lang.Type
		case isWord && isModifier(t.text) && t.text != "class":
			name = ""
		case isWord && isTypeWord(t.text) && at+1 < len(tokens) && isWordByte(tokens[at+1].text[0]):
			isType = true
		case isWord && isType:
			return t.text, lang.Type
		case isWord && t.text != "async" && t.text != "sync":
			name = t.text
		case t.text == "(" && name != "", t.text == "{", t.text == "=>":
			return name, lang.Function
		case t.text[0] == '=', t.text == ";", t.text == ",":
			return name, lang.Value
		}
		if depth += nesting(t); !t.isString && t.text != "=>" {
			depth += strings.Count(t.text, "<") - strings.Count(t.text, ">")
		}
	}
	return name, lang.Value
}

// uses records the files and programs that some code names.
func (e extractor) uses(symbol int32, tokens []token) {
	for at, t := range tokens {
		switch rest := tokens[at+1:]; {
		case t.isString && (at == 0 || !tokens[at-1].isString):
			text := joined(tokens[at:])
			if e.AddText(symbol, text); strings.HasSuffix(text, ".dart") {
				// It may be run, in an isolate or a process.
				e.Add(symbol, lang.Ref{Kind: lang.Loads, Index: e.Import(lang.Import{Kind: lang.Mention, Spec: text[strings.LastIndexByte(text, ' ')+1:]})})
			}
		case len(rest) < 4:
		case t.text == "listSync", t.text == "list" && rest[0].text == "(":
			e.Add(symbol, lang.Ref{Kind: lang.Lists})
		case t.text == "spawnUri", t.text == "spawnHybridUri", t.text == "spawnHybridCode":
			if !namesScript(rest) {
				e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
			}
		case (t.text == "Process" || t.text == "TestProcess") && rest[0].text == "." && isStarting(rest[1].text):
			e.process(symbol, rest[2:])
		}
	}
}

var (
	isStarting = lang.Words(`run runSync start`)
	isSDK      = lang.Words(`dart executable flutter resolvedExecutable`)
)

// arguments returns the tokens up to the bracket that closes the first.
func arguments(tokens []token) []token {
	depth := 0
	for at, t := range tokens {
		if depth += nesting(t); depth <= 0 {
			return tokens[:at]
		}
	}
	return tokens
}

func namesScript(call []token) bool {
	return slices.ContainsFunc(arguments(call), func(t token) bool { return strings.HasSuffix(t.content, ".dart") })
}

func (e extractor) process(symbol int32, call []token) {
	isDart := slices.ContainsFunc(arguments(call), func(t token) bool { return isSDK(t.text) || isSDK(t.content) })
	switch {
	case isDart && namesScript(call), lang.LaunchOf([]string{call[1].content}).Plain:
	case isDart:
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	default:
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProcess})
	}
}

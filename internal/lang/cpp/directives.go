package cpp

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// This file reads includes and macros.

// angled is the Name of an include whose path is in angle brackets.
const angled = "<>"

func isInclude(d directive) bool {
	return d.name == "include" || d.name == "include_next" || d.name == "import" || d.name == "embed"
}

func (e *extractor) readDirectives() {
	for _, d := range e.directives {
		if isInclude(d) {
			e.lastInclude = d.line
		} else if (d.name == "define" || d.name == "undef") && len(d.tokens) > 0 {
			e.defined[d.tokens[0].text] = append(e.defined[d.tokens[0].text], d.line)
		}
	}
	afterMacro := false
	for _, d := range e.directives {
		switch {
		case len(d.tokens) == 0:
		case isInclude(d):
			e.include(d, afterMacro)
		case d.name == "define", d.name == "undef":
			afterMacro = true
			e.macro(d)
		case d.name == "pragma" && !isQuietPragma(d.tokens[0].text) && textAt(d.tokens, 1) != "diagnostic":
			// It holds for what follows, as with pack.
			e.takeDirective(lang.LoadSymbol, d)
			e.MixText(lang.LoadSymbol, e.token(d.at).text+" "+e.token(d.at+1).text)
		default:
			at := e.private(lang.ImportsName, span{})
			e.takeDirective(at, d)
		}
	}
}

var isQuietPragma = lang.Words(`endregion mark message once region warning`)

func (e *extractor) takeDirective(symbol int32, d directive) {
	e.takeBranch(symbol, d.when)
	e.MixText(symbol, d.name)
	for _, t := range d.tokens {
		e.MixText(symbol, t.text)
	}
}

func (e *extractor) include(d directive, afterMacro bool) {
	imp := lang.Import{Spec: strings.Trim(d.tokens[0].text, `"`)}
	switch {
	case d.tokens[0].text == "<":
		imp.Name = angled
		imp.Spec, _, _ = strings.Cut(d.rest[strings.IndexByte(d.rest, '<')+1:], ">")
	case d.tokens[0].kind != quoted:
		imp.Kind = lang.Pattern
		e.use(lang.LoadSymbol, d.tokens, 0)
	}
	if imp.Spec = strings.ReplaceAll(imp.Spec, `\`, "/"); d.name == "embed" {
		imp.Kind = lang.Embed
	}
	ref := lang.Ref{Kind: lang.Loads, Index: e.Site(imp, d.line)}
	if e.isConditional(d.when) {
		e.Sites[len(e.Sites)-1].Flags = lang.Guarded
	}
	e.Add(lang.LoadSymbol, ref)
	e.takeDirective(lang.LoadSymbol, d)
	e.usesFramework = e.usesFramework || isFrameworkHeader(imp.Spec)
	// With this file's macros it may define things, which other files then call.
	if ext := path.Ext(imp.Spec); isSource(e.extension) && (afterMacro && imp.Name != angled || isFragment(ext)) {
		at := e.private("<includes>", span{})
		e.Add(at, ref)
		e.starters = append(e.starters, starter{symbol: at})
	}
}

// isConditional reports whether a branch is within more than a header's guard.
func (e *extractor) isConditional(when int32) bool {
	return when > 1 || when == 1 && (isSource(e.extension) || len(e.defined[e.branches[1].tokens[0].text]) == 0)
}

func (e *extractor) macro(d directive) {
	name, body := d.tokens[0].text, d.tokens[1:]
	var parameters []string
	kind := lang.Value
	if strings.HasPrefix(d.rest, name+"(") {
		end := slices.IndexFunc(body, func(t token) bool { return t.text == ")" })
		for _, t := range body[:end+1] {
			parameters = append(parameters, t.text)
		}
		kind, parameters, body = lang.Function, append(parameters, "__VA_ARGS__"), body[end+1:]
	}
	symbol := e.Declare(name, kind, d.line, d.endLine)
	e.takeDirective(symbol, d)
	e.Mix(symbol, uint64(kind))
	e.share(symbol, true, d.line)
	e.takeReplacement(symbol, name, body, parameters)
	if isHeader(e.extension) && len(body) > 0 {
		e.Symbols[symbol].Flags |= lang.Exported
	}
	// A header from outside may ask for it.
	if d.line < e.lastInclude || strings.HasPrefix(name, "_") || strings.Contains(name, "_CONFIG_") {
		e.AtLoad(symbol)
	}
	// It may replace the name of a member.
	if !isCapitals(name) {
		at := e.Declare("<macro>."+name, lang.Method, d.line, d.endLine)
		e.Add(at, lang.Ref{Kind: lang.Local, Index: symbol})
	}
	if !isName(d.tokens[0]) {
		e.AtLoad(symbol)
	}
}

// takeReplacement records what the body of a macro uses.
func (e *extractor) takeReplacement(symbol int32, name string, body []token, parameters []string) {
	body = slices.Clone(body)
	for at, t := range body {
		if t.kind == word && slices.Contains(parameters, t.text) {
			body[at] = token{text: "*", kind: number}
		}
	}
	for at := 0; at < len(body); at++ {
		pieces := []string{body[at].text}
		for body[at].kind != mark && textAt(body, at+1) == "##" && at+2 < len(body) {
			at += 2
			pieces = append(pieces, body[at].text)
		}
		switch {
		case isJoiner(name) && (len(pieces) > 1 || isJoiner(body[at].text)):
			// What it makes is seen where it is used.
			e.UseName(symbol, body[at].text)
		case len(pieces) > 1:
			e.usePasted(symbol, pieces)
		default:
			e.use(symbol, body, at)
		}
	}
}

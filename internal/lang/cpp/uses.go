package cpp

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
)

// This file says what the tokens of a declaration use.

// take makes some code part of a symbol, with the conditions under which it is compiled.
// The tokens at some indexes declare a name, and are no use of it.
func (e *extractor) take(symbol int32, in span, declaring ...int) {
	when := int32(0)
	for at := in.from; at < in.to; at++ {
		if t := e.tokens[at]; t.when != when {
			when = t.when
			e.takeBranch(symbol, when)
		}
		if e.MixText(symbol, e.tokens[at].text); !slices.Contains(declaring, at) {
			e.use(symbol, e.tokens, at)
		}
	}
}

// takeShape is take for what other code is compiled against.
func (e *extractor) takeShape(symbol int32, in span, declaring ...int) {
	e.take(symbol, in, declaring...)
	for at := in.from; at < in.to && e.Hashing; at++ {
		e.Symbols[symbol].Shape = lang.Fold(e.Symbols[symbol].Shape, xxh3.HashString(e.tokens[at].text))
	}
}

func (e *extractor) takeBranch(symbol, when int32) {
	for e.MixText(symbol, "#"); when != 0; when = e.branches[when].outer {
		tokens := e.branches[when].tokens
		for at, t := range tokens {
			if e.MixText(symbol, t.text); t.kind == word && t.text != "defined" {
				e.use(symbol, tokens, at)
			}
		}
	}
}

func textAt(tokens []token, at int) string {
	if at < 0 || at >= len(tokens) {
		return ""
	}
	return tokens[at].text
}

func (e *extractor) use(symbol int32, tokens []token, at int) {
	switch t := tokens[at]; {
	case t.kind == quoted:
		e.useString(symbol, tokens, at)
	case t.kind == number:
		if suffix := strings.IndexByte(t.text, '_'); suffix >= 0 {
			e.Refer(symbol, t.text[suffix:], lang.Used)
		}
	case isName(t) && t.text != "main":
		e.useWord(symbol, tokens, at)
	}
}

func (e *extractor) useString(symbol int32, tokens []token, at int) {
	text := tokens[at].text
	if text[0] == '\'' {
		return
	}
	if text[0] != '"' {
		text = text[strings.IndexByte(text, '(')+1 : max(strings.IndexByte(text, '(')+1, strings.LastIndexByte(text, ')'))]
	}
	// A macro before it, as in DATA_DIR "/a.txt", is part of the string.
	if text = strings.Trim(text, `"`); at > 0 && isCapitals(tokens[at-1].text) && strings.HasPrefix(text, "/") {
		text = "*" + text
	}
	if e.AddText(symbol, text); slices.ContainsFunc(tokens[max(0, at-3):at], func(t token) bool { return isRenaming(t.text) }) {
		for name := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isLetter(byte(c)) && !isDigit(byte(c)) }) {
			e.UseName(symbol, name)
		}
	}
}

func (e *extractor) useWord(symbol int32, tokens []token, at int) {
	name, before := tokens[at].text, textAt(tokens, at-1)
	// Which definition of a macro holds depends on the place.
	if lines := e.defined[name]; len(lines) > 0 && e.Hashing {
		earlier, _ := slices.BinarySearch(lines, int(tokens[at].line))
		e.Mix(symbol, uint64(earlier))
	}
	if e.UseMember(symbol, name); (before == "." || before == "->") && !isCapitals(name) && textAt(tokens, at+1) != "::" {
		return
	}
	e.Refer(symbol, name, lang.Used)
	for method := range strings.FieldsSeq(hidden(name)) {
		e.UseMember(symbol, method)
	}
	switch isCall := textAt(tokens, at+1) == "("; {
	case name == "assert":
		e.UseName(symbol, "NDEBUG")
	case startsProcess(name) && (isCall || name == "QProcess"):
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProcess})
	case loadsCode(name):
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	case listsFolder(name):
		e.Add(symbol, lang.Ref{Kind: lang.Lists})
	case isCall && isJoiner(name):
		e.useJoined(symbol, tokens[at+2:])
	}
}

// isJoiner reports whether a macro is named like those that only paste their arguments together.
func isJoiner(name string) bool {
	if !isCapitals(name) {
		return false
	}
	for part := range strings.SplitSeq(name, "_") {
		if isJoining(strings.TrimRight(part, "0123456789")) {
			return true
		}
	}
	return false
}

var isJoining = lang.Words(`CAT CONCAT CONCATENATE GLUE JOIN PASTE TOKENPASTE XCAT XCONCAT`)

// useJoined records the name that a joiner makes of its arguments, with which some tokens start.
func (e *extractor) useJoined(symbol int32, tokens []token) {
	var pieces []string
	for _, t := range tokens {
		switch {
		case t.text == "__LINE__", t.text == "__COUNTER__":
			return
		case t.text == "(":
			pieces = append(pieces, "*")
		case t.text == ")":
			e.usePasted(symbol, pieces)
			return
		case isCapitals(t.text) && len(pieces) == 0 && !strings.HasSuffix(t.text, "_"), isCapitals(t.text) && len(pieces) > 0:
			pieces = append(pieces, "*")
		case t.kind != mark:
			pieces = append(pieces, t.text)
		}
	}
}

var isLiteralAffix = lang.Words(`F L LL U UL ULL f i64 l ll u u8 ui64 ul ull`)

// usePasted records the names that some pieces may make, of which "*" is any text.
func (e *extractor) usePasted(symbol int32, pieces []string) {
	pattern := strings.Join(pieces, "")
	prefix, _, isOpen := strings.Cut(pattern, "*")
	suffix := pattern[strings.LastIndexByte(pattern, '*')+1:]
	switch {
	case !isOpen:
		e.UseName(symbol, pattern)
	case isLiteralAffix(strings.Trim(pattern, "*")), isDigit(pattern[0]), strings.HasSuffix(pattern, "__LINE__"):
	case len(prefix) >= 3:
		e.UseMember(symbol, prefix+"*")
	case len(suffix) >= 3:
		e.UseMember(symbol, "*"+suffix)
	default:
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	}
}

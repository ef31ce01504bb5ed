package rust

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// DocTitle starts the title of the examples in an item's documentation. Those of a module are "self".
const DocTitle = "doctest::"

// docLines returns the text of a doc comment, and whether it is about what holds it.
func docLines(n syntax.Node) (lines []string, isInner bool) {
	text := n.Text()
	if !n.IsComment() || len(text) < 3 || text[2] != text[1] && text[2] != '!' || strings.HasPrefix(text, "////") || text == "/**/" {
		return nil, false
	}
	if text[1] == '/' {
		return []string{strings.TrimPrefix(strings.TrimSuffix(text[3:], "\n"), " ")}, text[2] == '!'
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(text[3:], "*/"), "\n") {
		if starred, ok := strings.CutPrefix(strings.TrimSpace(line), "*"); ok {
			line = starred
		}
		lines = append(lines, strings.TrimPrefix(line, " "))
	}
	return lines, text[2] == '!'
}

// docsWithin returns the text of all doc comments inside a node.
func docsWithin(outer syntax.Node) (docs []string) {
	for n := range outer.Descendants() {
		lines, _ := docLines(n)
		docs = append(docs, lines...)
	}
	return docs
}

// hasDocs reports whether an attribute gives documentation, as doc = include_str!("../README.md") does.
func hasDocs(attribute syntax.Node) bool {
	tokens := lex(attribute.Text())
	at := slices.IndexFunc(tokens, func(t token) bool { return t.is("doc") })
	return at >= 0 && at+1 < len(tokens) && tokens[at+1].is("=")
}

var isRustTag = lang.Words(`compile_fail no_run rust should_panic standalone_crate test_harness`)

// examples returns the code that rustdoc runs: what is fenced as Rust or as nothing, and what is indented.
func examples(docs []string) string {
	var code strings.Builder
	fence, runs, afterBreak := "", false, true
	for _, line := range docs {
		text := strings.TrimLeft(line, " \t>")
		switch marks := text[:len(text)-len(strings.TrimLeft(text, "`~"))]; {
		case fence != "" && strings.HasPrefix(marks, fence):
			fence = ""
		case fence == "" && len(marks) >= 3:
			tags := strings.FieldsFunc(text[len(marks):], func(r rune) bool { return strings.ContainsRune(", \t{}.", r) })
			isRust := func(tag string) bool {
				return isRustTag(tag) || strings.HasPrefix(tag, "edition") || strings.HasPrefix(tag, "ignore-")
			}
			if fence, runs = marks, !slices.Contains(tags, "ignore") && (len(tags) == 0 || slices.ContainsFunc(tags, isRust)); runs {
				code.WriteString(text + "\n")
			}
		case fence != "" && runs, fence == "" && afterBreak && text != "" && (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")):
			code.WriteString(text + "\n")
			continue
		}
		afterBreak = text == "" || text[0] == '#'
	}
	return code.String()
}

// docTest adds the examples of some documentation, or those that an attribute may bring, which cannot be read.
func (e *extractor) docTest(name string, n syntax.Node, docs []string, attribute syntax.Node) {
	code := examples(docs)
	if code == "" && !attribute.Exists() {
		return
	}
	if name == "" {
		name = "self"
	}
	first, _ := n.Lines()
	at := e.Declare(lang.TitlePrefix+DocTitle+name, lang.Function, first, first)
	e.Test(at, DocTitle+name)
	e.Symbols[at].Flags |= lang.Private
	if e.MixText(at, code); attribute.Exists() {
		e.Take(at, attribute)
		e.Add(at, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	}
	// An example is a crate of its own, whose imports are not read apart.
	tokens := slices.DeleteFunc(lex(code), func(t token) bool { return t.is("::") })
	e.passages = append(e.passages, passage{at, tokens, nil, true})
}

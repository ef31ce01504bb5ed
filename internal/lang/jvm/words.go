package jvm

import (
	"slices"
	"strings"

	"winnow/internal/lang"
)

var declaresType = lang.Words(`class enum interface object trait`)

// readWords reads Groovy or Scala, which have no grammar here. A file changes as one, and may run any code.
func (e *extractor) readWords(src string) *lang.File {
	lines := strings.Count(src, "\n") + 1
	code := e.Declare("<code>", lang.Value, 1, lines)
	e.Symbols[code].Flags |= lang.Private
	e.MixText(code, src)
	e.Add(code, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	e.UseMember(code, "*")
	var classes, names []string
	words := strings.FieldsFunc(src, isNotInPath)
	for at, word := range words {
		before, after := words[max(0, at-1)], words[min(at+1, len(words)-1)]
		switch word = strings.Trim(word, "._"); {
		case before == "package" && e.Package == "" && at > 0 && strings.Contains("\n"+src, "\npackage "+word):
			e.Package = word
		case word == "import" && after != "static":
			e.Import(lang.Import{Spec: strings.Trim(after, "._") + ".*", Name: strings.Trim(after, "._")})
		case declaresType(before) && isCapital(word) && !strings.Contains(word, ".") && (at < 2 || words[at-2] != "abstract"):
			classes = append(classes, word)
		}
		if e.usePath(code, word, false); isCapital(word) {
			head, _, _ := strings.Cut(word, ".")
			e.UseName(code, head)
			names = append(names, head)
		}
		if declaresType(before) && isCapital(word) && !strings.Contains(word, ".") {
			e.Add(e.Declare(word, lang.Type, 1, lines), lang.Ref{Kind: lang.Local, Index: code})
		}
	}
	for at, text := range strings.Split(strings.ReplaceAll(src, "'", `"`), `"`) {
		if at%2 == 1 {
			e.AddText(code, text)
		}
	}
	if !slices.ContainsFunc(names, func(name string) bool { return isTestName(name) || strings.HasSuffix(name, "Suite") }) {
		// Its implicits and extensions are used with no name that is seen here.
		if strings.Contains(src, "implicit ") || strings.Contains(src, "given ") || len(classes) == 0 {
			e.AtLoad(code)
		}
		return e.Finish()
	}
	for _, name := range classes {
		class, _ := e.Lookup(name)
		e.Inherit(class, name, names)
		e.Flags |= lang.HasTests
	}
	return e.Finish()
}

package jvm

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file says what names and strings use.

// isCapital tells the name of a type or constant. A Java type whose name fails it is reached with its file.
func isCapital(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return name != "" && !unicode.IsLower(first)
}

func capitalized(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}

// useName records a name that no package precedes.
func (e *extractor) useName(symbol int32, name string) {
	e.UseMember(symbol, name)
	e.useReflection(symbol, name)
	for _, full := range e.paths[name] {
		e.usePath(symbol, full, true)
		e.UseMember(symbol, lastPart(full))
		e.useReflection(symbol, lastPart(full))
	}
	// In Java an import hides the package's own type. In Kotlin the two may be overloads.
	if e.isKotlin || isCapital(name) && e.paths[name] == nil {
		e.Refer(symbol, name, lang.Used)
		if source := generatedFrom(name); source != "" {
			e.Refer(symbol, source, lang.Used)
		}
	}
}

// usePath records the types in a dotted name that may start with a package. If isWhole is set it
// does, and may end in a function.
func (e *extractor) usePath(symbol int32, full string, isWhole bool) {
	parts := strings.Split(full, ".")
	if isCapital(parts[0]) && !isWhole && !strings.HasPrefix(e.Package, parts[0]+".") {
		return
	}
	for at, part := range parts {
		if !isCapital(part) && (!isWhole || at < len(parts)-1 || at > 0 && isCapital(parts[at-1])) {
			continue
		}
		pkg := strings.Join(parts[:at], ".")
		index := e.Import(lang.Import{Spec: lang.Join(pkg, part), Name: pkg})
		e.Add(symbol, lang.Ref{Kind: lang.Imported, Index: index, Name: part})
		if source := generatedFrom(part); source != "" {
			e.Add(symbol, lang.Ref{Kind: lang.Imported, Index: index, Name: source})
		}
		if e.UseMember(symbol, part); isWhole || at > 1 && isDomain(parts[0]) {
			e.useLibrary(symbol, full)
		}
	}
}

// generatedFrom returns the type from which an annotation processor would make one so named, or "".
func generatedFrom(name string) string {
	for _, prefix := range []string{"AutoValue_", "Dagger", "Immutable", "Modifiable", "Q"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && isCapital(rest) {
			rest, _, _ = strings.Cut(rest, "_")
			return rest
		}
	}
	if before, _, ok := strings.Cut(name, "_"); ok && isCapital(name) && before != strings.ToUpper(before) {
		return before
	}
	for _, suffix := range []string{"Builder", "Factory", "Impl", "JsonAdapter"} {
		if rest, ok := strings.CutSuffix(name, suffix); ok && isCapital(rest) {
			return rest
		}
	}
	return ""
}

// useAccessors records a property, which Java declares as methods.
func (e *extractor) useAccessors(symbol int32, name string) {
	if name != "" && !isCapital(name) {
		e.UseMember(symbol, "get"+capitalized(name))
		e.UseMember(symbol, "set"+capitalized(name))
		if rest, ok := strings.CutPrefix(name, "is"); ok && isCapital(rest) {
			e.UseMember(symbol, "set"+rest)
		}
	}
}

// propertyOf returns what follows the verb in an accessor's name, or "".
func propertyOf(method string) string {
	for _, verb := range []string{"get", "set", "is"} {
		if rest, ok := strings.CutPrefix(method, verb); ok && isCapital(rest) {
			return rest
		}
	}
	return ""
}

// useProperty records the call of an accessor, which Kotlin declares as a property.
func (e *extractor) useProperty(symbol int32, method string) {
	if name := propertyOf(method); name != "" && !strings.HasPrefix(method, "is") {
		first, size := utf8.DecodeRuneInString(name)
		e.UseMember(symbol, string(unicode.ToLower(first))+name[size:])
		if e.UseMember(symbol, name); strings.HasPrefix(method, "set") {
			e.UseMember(symbol, "is"+name)
		}
	}
}

func isNotInPath(r rune) bool {
	return r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

var isTemplate = lang.Words(`.ftl .ftlh .jsp .jte .peb .st .stg .vm .xhtml`)

// useString records the files, and by reflection the classes and members, that a string may name.
func (e *extractor) useString(symbol int32, content string) {
	for _, scheme := range []string{"classpath:", "classpath*:", "file:"} {
		content = strings.TrimPrefix(content, scheme)
	}
	if e.AddText(symbol, content); isTemplate(path.Ext(content)) {
		e.UseMember(symbol, "*")
	}
	isProse := strings.ContainsAny(content, " \n") && !strings.Contains(content, "#") && !strings.Contains(content, "${") && !strings.HasSuffix(content, ")")
	for word := range strings.FieldsFuncSeq(content, isNotInPath) {
		parts := strings.Split(strings.Trim(word, "."), ".")
		if len(word) > 200 || slices.ContainsFunc(parts, func(part string) bool { return !lang.IsIdentifier(part) }) {
			continue
		}
		if e.usePath(symbol, strings.Join(parts, "."), false); isProse {
			continue
		}
		for _, part := range parts {
			if e.UseMember(symbol, part); isCapital(part) {
				e.Refer(symbol, part, lang.Used)
			} else {
				e.useAccessors(symbol, part)
				e.UseMember(symbol, "is"+capitalized(part))
			}
		}
	}
}

// useSum records the path that strings and other values may be joined to.
func (e *extractor) useSum(symbol int32, n syntax.Node) {
	const maxTerms = 8
	pattern := ""
	for range maxTerms {
		term := n
		isSum := n.Find("+").Exists() && n.Child(1).Exists()
		if isSum {
			n, term = n.Child(0), n.Child(1)
		}
		if term.Kind() == "string_literal" {
			pattern = e.Content(term) + pattern
		} else {
			pattern = "*" + strings.TrimPrefix(pattern, "*")
		}
		if !isSum {
			if strings.ContainsAny(pattern, "./") && !strings.Contains(pattern, " ") {
				e.AddText(symbol, pattern)
			}
			return
		}
	}
}

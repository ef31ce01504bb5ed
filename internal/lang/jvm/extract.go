// Package jvm reads Java and Kotlin as one language, since they call each other, and
// places them by the build files of Maven and Gradle.
//
// A package is a space. A module's code is one unit, and its tests are another.
package jvm

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/syntax"
)

// Language is the row of Java and Kotlin in the table of languages.
var Language = &lang.Language{
	Name: "jvm", Title: "JVM", Claim: claim, Extract: extract, NewResolver: newResolver, Public: flat.Public, Compiled: true, Flat: true,
}

// claim takes Groovy and Scala only where a build compiles them, since their tests may run the rest.
func claim(file string) lang.Claim {
	switch ext := path.Ext(file); ext {
	case ".java", ".kt":
		return lang.Source
	case ".groovy", ".scala":
		if strings.Contains("/"+file, "/src/") && (strings.Contains(file, "/"+ext[1:]+"/") || strings.Contains(file, "/java/")) {
			return lang.Source
		}
	}
	return lang.NotMine
}

// An extractor holds what is common to the languages. The Name of each of its imports is a package.
type extractor struct {
	*flat.Reader
	isKotlin bool
	// imports is the symbol for the statements, which matter only to the compiler.
	imports int32
	// paths holds the full names that an imported name stands for, and stars what precedes each ".*".
	paths map[string][]string
	stars []string
	// types holds the names, with their outer ones, of the types that the file declares.
	types map[string][]string
	// naming is the name of the present declaration, which is no use of it.
	naming syntax.Node
}

func extract(file, src string, hash bool) *lang.File {
	switch path.Ext(file) {
	case ".java":
		return java.Read(src, hash, func(r *flat.Reader, root syntax.Node) { newExtractor(r).readJava(root) })
	case ".kt":
		return kotlin.ReadAs(reshape(src), src, hash, func(r *flat.Reader, root syntax.Node) { newExtractor(r).readKotlin(root, path.Base(file)) })
	}
	return newExtractor(flat.NewReader(hash)).readWords(src)
}

func newExtractor(r *flat.Reader) *extractor {
	e := &extractor{Reader: r, imports: r.Declare(lang.ImportsName, lang.Value, 0, 0), paths: map[string][]string{}, types: map[string][]string{}}
	r.Symbols[e.imports].Flags |= lang.Private
	return e
}

// addImport records a statement that gives a name to a full one, or that ends in ".*" if the name is Star.
func (e *extractor) addImport(full, name string, line int) {
	parts := strings.Split(full, ".")
	first := slices.IndexFunc(parts, isCapital)
	if name == lang.Star {
		e.stars = append(e.stars, full)
		if first < 1 {
			e.Site(lang.Import{Spec: full + ".*", Name: full}, line, lang.Star)
			return
		}
		e.Import(lang.Import{Spec: full + ".*", Name: full})
	} else if e.paths[name] = append(e.paths[name], full); first < 0 {
		first = len(parts) - 1
	}
	imp := lang.Import{Spec: strings.Join(parts[:first+1], "."), Name: strings.Join(parts[:first], ".")}
	e.Site(imp, line, parts[first])
	// The reader looks up the words of a body that the grammar cannot read.
	e.Alias(name, imp, parts[first])
}

// begin gives a new symbol what holds for all code of the file.
func (e *extractor) begin(symbol int32) int32 {
	for _, star := range e.stars {
		e.usePath(symbol, star, false)
		e.useLibrary(symbol, star)
	}
	return symbol
}

// findTypes notes the types in a list of declarations, so that a base may be declared after its heir.
func (e *extractor) findTypes(list syntax.Node, outer string, nameOf func(syntax.Node) string) {
	for n := range list.Children() {
		if name := nameOf(n); name != "" {
			e.types[name] = append(e.types[name], lang.Join(outer, name))
			e.findTypes(n, lang.Join(outer, name), nameOf)
		} else if strings.Contains(n.Kind(), "_body") && n.Kind() != "function_body" || n.Kind() == "companion_object" {
			e.findTypes(n, outer, nameOf)
		}
	}
}

// dotted returns the names in a node, joined by dots, without a type's arguments and annotations.
func dotted(n syntax.Node) (full string) {
	if n.Exists() && n.IsLeaf() {
		return unquoted(n)
	}
	for child := range n.Children() {
		if isPathPart(child.Kind()) {
			full = lang.Join(full, dotted(child))
		}
	}
	return full
}

var isPathPart = lang.Words(`annotated_type constructor_invocation generic_type identifier scoped_identifier scoped_type_identifier
	simple_identifier type_identifier user_type`)

func unquoted(n syntax.Node) string { return strings.Trim(n.Text(), "`") }

func lastPart(full string) string { return full[strings.LastIndexByte(full, '.')+1:] }

func lineOf(n syntax.Node) int {
	line, _ := n.Lines()
	return line
}

package js

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file notes where the imports stand, and what each takes and passes on.

// A siteReader is the state of one pass over a file.
type siteReader struct {
	*extractor
	nesting lang.Nesting
	// passed holds the names under which "export {a as b}" passes a local one on.
	passed map[string][]string
	// taken holds the names that a declaration takes from the call that is its value.
	taken []lang.Taken
}

func (x *extractor) readSites() {
	r := siteReader{extractor: x, passed: map[string][]string{}}
	for n := range x.root.Children() {
		if n.Kind() == "export_statement" && !n.Field("source").Exists() {
			for specifier := range n.Find("export_clause").Children() {
				name, alias := specified(specifier)
				r.passed[name] = append(r.passed[name], alias)
			}
		}
	}
	for n := range x.root.Descendants() {
		r.visit(n)
	}
	if x.commonJS {
		x.markCommonJSExports()
	}
}

func (r *siteReader) visit(n syntax.Node) {
	switch _, end := n.Span(); n.Kind() {
	case "function_declaration", "function_expression", "generator_function_declaration", "generator_function", "arrow_function", "class_body", "method_definition":
		r.nesting.Enter(lang.Deferred, end)
	case "if_statement", "try_statement", "switch_statement", "ternary_expression", "for_statement", "for_in_statement", "while_statement":
		r.nesting.Enter(lang.Guarded, end)
	case "type_annotation", "type_arguments", "type_query", "type_alias_declaration", "interface_declaration", "ambient_declaration":
		r.nesting.Enter(lang.TypeOnly, end)
	case "import_statement", "export_statement":
		r.declared(n)
	case "variable_declarator":
		if target := n.Field("name"); target.Kind() == "object_pattern" {
			if _, rest, ok := required(n.Field("value")); ok && rest == "" {
				eachTaken(target, func(_, property string) { r.taken = append(r.taken, lang.Taken{Name: property}) })
			}
		}
	case "member_expression":
		if unwrap(n.Child(0)).Kind() == "call_expression" {
			if _, rest, ok := required(n); ok {
				r.taken = []lang.Taken{{Name: rest}}
			}
		}
	case "call_expression":
		r.called(n)
	case "identifier", "type_identifier":
		// A patch has made a name of a module that stands as a type.
		if rest, ok := strings.CutPrefix(n.Text(), "import("); ok {
			r.add(n, strings.Trim(rest, "\"') \t\r\n"), lang.TypeOnly, nil)
		}
	case "comment":
		if rest, ok := strings.CutPrefix(n.Text(), "/// <reference path="); ok && len(rest) > 1 {
			spec, _, _ := strings.Cut(rest[1:], rest[:1])
			r.add(n, relative(spec), lang.TypeOnly, nil)
		}
	}
}

func (r *siteReader) add(n syntax.Node, spec string, flags lang.SiteFlags, names []lang.Taken) {
	start, _ := n.Span()
	site := lang.Site{Import: lang.Import{Spec: spec}, Flags: flags | r.nesting.At(start), Names: names}
	site.Line, _ = n.Lines()
	switch {
	case strings.Contains(spec, "*"):
		site.Kind, site.Flags = lang.Pattern, site.Flags|lang.Dynamic
	case site.Flags&lang.TypeOnly != 0:
		site.Kind, site.Flags = lang.Types, lang.TypeOnly
	}
	r.Sites = append(r.Sites, site)
}

func (r *siteReader) called(n syntax.Node) {
	flags := lang.Dynamic
	switch n.Child(0).Text() {
	case "require":
		flags = 0
	case "import", "jest.requireActual", "vi.importActual", "import.meta.glob":
	default:
		return
	}
	if argument := n.Field("arguments").Child(0); argument.Exists() {
		r.add(n, r.specifier(argument), flags, r.taken)
	}
	r.taken = nil
}

// declared reads an import statement, or an export statement that may have a source.
func (r *siteReader) declared(n syntax.Node) {
	source := n.Field("source")
	if !source.Exists() {
		if source = n.Find("import_require_clause").Field("source"); !source.Exists() {
			return
		}
	}
	var names []lang.Taken
	take := func(name, local string) {
		for _, export := range r.passed[local] {
			names = append(names, lang.Taken{Name: name, Export: export})
		}
		if r.passed[local] == nil {
			names = append(names, lang.Taken{Name: name})
		}
	}
	values := 0
	for part := range n.Descendants() {
		switch kind := part.Kind(); kind {
		case "import_specifier", "export_specifier":
			if name, alias := specified(part); kind == "import_specifier" {
				take(name, alias)
			} else {
				names = append(names, lang.Taken{Name: name, Export: alias})
			}
			if !part.Find("type").Exists() {
				values++
			}
		case "import_clause":
			if first := part.Child(0); first.Kind() == "identifier" {
				take("default", first.Text())
				values++
			}
		case "namespace_import":
			take(lang.Star, part.Child(0).Text())
			values++
		case "namespace_export":
			names, values = append(names, lang.Taken{Name: lang.Star, Export: nameOf(part.Child(0))}), values+1
		}
	}
	// A patch hides the word in "export type *" from the tree.
	isType := n.Find("type").Exists() || n.Find("typeof").Exists() || strings.HasPrefix(n.Text(), "export type")
	if n.Find("*").Exists() {
		names, values = append(names, lang.Taken{Name: lang.Star, Export: lang.Star}), values+1
	}
	var flags lang.SiteFlags
	if isType || len(names) > 0 && values == 0 {
		flags = lang.TypeOnly
	}
	r.add(n, pattern(source), flags, names)
}

// markCommonJSExports notes the required names that the file's exports pass on.
func (x *extractor) markCommonJSExports() {
	first := map[string]*lang.Site{}
	for i := range slices.Backward(x.Sites) {
		first[x.Sites[i].Spec] = &x.Sites[i]
	}
	for _, binding := range x.Bindings {
		if binding.Ref.Kind != lang.Imported || first[x.Imports[binding.Ref.Index].Spec] == nil {
			continue
		}
		taken := lang.Taken{Name: lang.Star, Export: binding.Name}
		if binding.Ref.Name != "" {
			taken.Name, _, _ = strings.Cut(binding.Ref.Name, ".")
		}
		if taken.Export == lang.Fallback {
			taken.Export = lang.Star
		}
		site := first[x.Imports[binding.Ref.Index].Spec]
		site.Names = append(site.Names, taken)
	}
}

// addUnparsedSites adds the imports that were found in markup, or behind a syntax error.
func (x *extractor) addUnparsedSites(src string) {
	known := map[string]bool{}
	for _, site := range x.Sites {
		known[site.Spec] = true
	}
	for _, imp := range x.Imports {
		if imp.Kind != lang.Module || known[imp.Spec] {
			continue
		}
		if at := strings.Index(src, imp.Spec); at >= 0 {
			x.Sites = append(x.Sites, lang.Site{Import: imp, Line: 1 + strings.Count(src[:at], "\n")})
		}
	}
}

package python

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

func (x *extractor) pause() {
	x.Bind(lang.PauseName, lang.Ref{Kind: lang.Local, Index: lang.LoadSymbol})
}

// moduleName returns what follows "from" in an import statement, or "".
func moduleName(n syntax.Node) string {
	return strings.Join(strings.Fields(n.Field("module_name").Text()), "")
}

// eachImport visits what an import statement binds: the name, what it then
// means, and the import that is loaded for it.
func (x *extractor) eachImport(n syntax.Node, visit func(name string, ref lang.Ref, loaded int32)) {
	from := moduleName(n)
	for part := range n.Children() {
		if part.Kind() == "wildcard_import" {
			at := x.Import(lang.Import{Spec: from})
			visit(lang.Star, lang.Ref{Kind: lang.Imported, Index: at}, at)
		}
		if part.Role() != "name" {
			continue
		}
		name, alias := part.Text(), ""
		if part.Kind() == "aliased_import" {
			name, alias = part.Field("name").Text(), part.Field("alias").Text()
		}
		imp := lang.Import{Spec: name}
		if from != "" {
			imp = lang.Import{Spec: from, Name: name}
		}
		loaded := x.Import(imp)
		bound := loaded
		if alias == "" {
			alias, _, _ = strings.Cut(name, ".")
			if alias != name {
				bound = x.Import(lang.Import{Spec: alias})
			}
		}
		visit(alias, lang.Ref{Kind: lang.Imported, Index: bound}, loaded)
	}
}

// importAtLoad reads an import at module or class level. The load's steps cover
// which modules load, and in what order, but for those that are always there.
// Whether a name can be taken from one is for the linker to say.
func (x *extractor) importAtLoad(n syntax.Node) {
	paused := false
	x.eachImport(n, func(name string, ref lang.Ref, loaded int32) {
		imp := x.Imports[loaded]
		isRunner := x.forPytest && imp.Spec == "pytest" && x.nesting == 0
		portable := isPortableModule(imp.Spec) || isRunner
		if !portable && (!paused || imp.Name == "") {
			paused = true
			x.pause()
		}
		certain := portable && name != lang.Star && (imp.Name == "" || isCommonName(imp.Spec, imp.Name))
		switch {
		case !x.Hashing:
		case x.mayReplace(name, ref), !certain && (x.nesting > 0 || name == lang.Star):
			x.Mix(lang.LoadSymbol, lang.Fold(x.guard, xxh3.HashString(imp.Spec+" "+imp.Name+" "+name)))
		case !portable && !x.loaded[imp.Spec]:
			x.loaded[imp.Spec] = true
			x.AddStep(loaded)
		}
		if !isRunner {
			x.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Loads, Index: loaded})
		}
		if name == lang.Star {
			x.hasStar = true
			x.Bind(name, ref)
			x.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Imported, Index: loaded, Name: lang.ExportsName})
			return
		}
		if !certain {
			x.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Imported, Index: loaded, Use: lang.Exists})
		}
		x.bind(name, ref)
		if x.class != lang.LoadSymbol {
			x.Add(x.class, ref)
		}
		if x.forPytest && imp.Name != "" && imp.Name != name {
			// A fixture goes by the name that it is imported under.
			alias := x.declare("<as "+name+">", lang.Value, n)
			x.Symbols[alias].Flags |= lang.Fixture | lang.ByName
			x.Symbols[alias].Title = name
			x.Add(alias, ref)
		}
	})
}

// mayReplace reports whether an import may give a name a new meaning, so that
// its place among the statements matters.
func (x *extractor) mayReplace(name string, ref lang.Ref) bool {
	bound, imp := x.globals[name], x.Imports[ref.Index]
	return bound != nil && !slices.Equal(bound, []lang.Ref{ref}) || x.hasStar && !x.forPytest && x.loaded[imp.Spec]
}

// importLocally reads an import inside a function.
func (x *extractor) importLocally(n syntax.Node) {
	x.eachImport(n, func(name string, ref lang.Ref, loaded int32) {
		x.use(lang.Ref{Kind: lang.Loads, Index: loaded})
		// Under the main guard, or after "global", it binds a name of the module.
		if l := x.local(name); l != nil && l.global && (l.declared || x.Symbols[x.symbol].Name == lang.MainName) {
			x.hasStar = x.hasStar || name == lang.Star
			x.bind(name, ref)
		}
		if name == lang.Star {
			x.stars = append(x.stars, loaded)
			return
		}
		x.use(lang.Ref{Kind: lang.Imported, Index: loaded, Use: lang.Exists})
	})
}

// importedName spells an imported name in full: "os.path.join".
func (x *extractor) importedName(ref lang.Ref) string {
	return lang.Join(x.Imports[ref.Index].Spec, x.Imports[ref.Index].Name)
}

// moduleImport returns the import of a module named by a string, which has
// "*" for each computed part.
func moduleImport(name string) lang.Import {
	if strings.Contains(name, "*") {
		return lang.Import{Kind: lang.Pattern, Spec: name}
	}
	return lang.Import{Spec: name}
}

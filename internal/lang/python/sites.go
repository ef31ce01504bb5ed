package python

import (
	"cmp"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// readSites notes where the import statements stand. The walks have noted the calls that import.
func (x *extractor) readSites() {
	var nesting lang.Nesting
	for n := range x.root.Descendants() {
		switch start, end := n.Span(); n.Kind() {
		case "function_definition":
			nesting.Enter(lang.Deferred, end)
		case "if_statement", "elif_clause":
			nesting.Enter(lang.Guarded, end)
			if body := n.Field("consequence"); body.Exists() && isTypeChecking(n.Field("condition")) {
				_, end = body.Span()
				nesting.Enter(lang.TypeOnly, end)
			}
		case "try_statement", "with_statement", "for_statement", "while_statement", "match_statement":
			nesting.Enter(lang.Guarded, end)
		case "import_statement", "import_from_statement":
			x.addSites(n, nesting.At(start))
		}
	}
	slices.SortStableFunc(x.Sites, func(a, b lang.Site) int { return cmp.Compare(a.Line, b.Line) })
}

func isTypeChecking(condition syntax.Node) bool {
	name := dotted(condition)
	return name == "TYPE_CHECKING" || strings.HasSuffix(name, ".TYPE_CHECKING")
}

func (x *extractor) addSites(statement syntax.Node, flags lang.SiteFlags) {
	from := moduleName(statement)
	line, _ := statement.Lines()
	for part := range statement.Children() {
		site := lang.Site{Import: lang.Import{Spec: from}, Line: line, Flags: flags}
		switch name := cmp.Or(part.Field("name").Text(), part.Text()); {
		case part.Kind() == "wildcard_import":
			site.Names = []lang.Taken{{Name: lang.Star}}
		case part.Role() != "name":
			continue
		case from == "":
			site.Spec = name
		default:
			site.Name = name
		}
		x.Sites = append(x.Sites, site)
	}
}

// noteDynamicSite notes a call that imports. A doctest's lines are not the file's.
func (x *extractor) noteDynamicSite(imp lang.Import, argument syntax.Node) {
	if (imp.Kind == lang.Module || imp.Kind == lang.Pattern) && x.Symbols[x.symbol].Name != lang.DoctestName {
		line, _ := argument.Lines()
		x.Sites = append(x.Sites, lang.Site{Import: imp, Line: line, Flags: lang.Dynamic})
	}
}

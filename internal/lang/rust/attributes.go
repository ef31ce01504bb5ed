package rust

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

var (
	// These make code run that nothing names.
	isRunUnnamed = lang.Words(`ctor distributed_slice dtor export_name global_allocator link_section no_mangle panic_handler typetag used`)
	isOtherTest  = lang.Words(`apply case parameterized proptest quickcheck rstest`)
	// These are the compiler's own, or are known to make nothing of an item's documentation.
	isPlainAttribute = lang.Words(`allow cfg cold deny deprecated derive expect ignore inline macro_export must_use non_exhaustive repr serde should_panic
		test track_caller warn Clone Copy Debug Default Deserialize Eq Hash Ord PartialEq PartialOrd Serialize`)
)

func isTestAttribute(name string) bool {
	return name == "test" || strings.HasSuffix(name, "_test") || strings.HasPrefix(name, "test_") || isOtherTest(name)
}

// macroNames returns the parts of the path of an attribute, and of those that it applies: as a derive or under a condition.
func macroNames(attribute syntax.Node) (names []string) {
	s := &stream{tokens: lex(attribute.Text()), at: 2}
	if !s.peek(0).isName() {
		return nil
	}
	names = s.path()
	if names[0] != "derive" && names[0] != "cfg_attr" && names[0] != "unsafe" {
		return names
	}
	// The condition of cfg_attr is no attribute.
	isCondition := names[0] == "cfg_attr"
	for depth := 0; s.at < len(s.tokens); s.at++ {
		switch t := s.peek(0); {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case t.is(",") && depth == 1:
			isCondition = false
		case t.isName() && depth > 0 && !isCondition:
			names = append(names, t.text)
		}
	}
	return names[1:]
}

// has reports whether one of an item's own attributes has a name that fits.
func (it item) has(fits func(name string) bool) bool {
	return slices.ContainsFunc(it.attributes[it.own:], func(n syntax.Node) bool { return slices.ContainsFunc(macroNames(n), fits) })
}

// takeAttributes adds an item's attributes, and the macros that they may be. A macro
// reads the item's documentation too, as clap does for its help.
func (e *extractor) takeAttributes(at int32, it item) {
	e.TakeShape(at, it.attributes...)
	for _, attribute := range it.attributes {
		for _, name := range macroNames(attribute) {
			if isUpper(name) || !isPlainAttribute(name) {
				e.useIn(at, lang.Import{Spec: anywhere}, name)
			}
		}
	}
	if !e.Hashing || !it.has(func(name string) bool { return !isPlainAttribute(name) && !isTestAttribute(name) && name != "tokio" }) {
		return
	}
	e.MixText(at, strings.Join(it.docs, "\n"))
	for n := range it.Descendants() {
		if lines, _ := docLines(n); lines != nil {
			e.MixText(at, strings.Join(lines, "\n"))
		}
	}
}

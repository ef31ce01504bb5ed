package csharp

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file says what the names in a piece of code use.

// mayBeType spares the search of every space for each variable. A type whose name fails it is reached with its file.
func mayBeType(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return !unicode.IsLower(first) && first != '_'
}

// hidden returns the methods that a construct calls without naming them.
func hidden(kind string) string {
	switch kind {
	case "initializer_expression", "element_binding_expression":
		return "Add Create"
	case "query_expression":
		return "Cast GroupBy GroupJoin Join OrderBy OrderByDescending Select SelectMany ThenBy ThenByDescending Where"
	}
	return ""
}

func (e *extractor) visit(symbol int32, n syntax.Node) bool {
	if symbol == e.imports {
		return true
	}
	switch n.Kind() {
	case "identifier":
		e.useBare(symbol, n)
	case "attribute":
		name := n.Field("name")
		if e.UseName(symbol, simpleName(name)+"Attribute"); name.Kind() == "qualified_name" {
			e.useQualified(symbol, name.Field("qualifier"), simpleName(name)+"Attribute")
		}
		return false
	case "qualified_name", "member_access_expression":
		before, name := n.Child(0), n.Field("name")
		if n.Find("this").Exists() || n.Find("base").Exists() {
			return false
		}
		e.useQualified(symbol, before, simpleName(name))
		e.useReflection(symbol, simpleName(name), before)
		e.UseNode(symbol, before)
		e.UseBelow(symbol, name.Find("type_argument_list"))
	default:
		for name := range strings.FieldsSeq(hidden(n.Kind())) {
			e.UseMember(symbol, name)
		}
		return false
	}
	return true
}

func (e *extractor) useBare(symbol int32, n syntax.Node) {
	name := simpleName(n)
	if target, ok := e.aliases[name]; ok {
		// An alias may have the name of what it stands for.
		delete(e.aliases, name)
		e.Take(symbol, target)
		e.aliases[name] = target
	}
	if e.UseMember(symbol, name); mayBeType(name) {
		e.Refer(symbol, name, lang.Used)
		e.useReflection(symbol, name, syntax.Node{})
	}
}

// useQualified records a name after a dot, which is a member's or, after a namespace, a type's.
func (e *extractor) useQualified(symbol int32, before syntax.Node, name string) {
	e.UseMember(symbol, name)
	if len(before.Text()) > 200 || !mayBeType(name) {
		return
	}
	path := squeezed(before)
	if _, rest, ok := strings.Cut(path, "::"); ok {
		path = rest
	}
	if strings.ContainsFunc(path, func(r rune) bool { return r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return
	}
	if head, _, _ := strings.Cut(path, "."); !mayBeType(head) && !e.aliases[head].Exists() {
		path = ""
	}
	e.Add(symbol, lang.Ref{Kind: lang.Imported, Index: e.Import(lang.Import{Spec: path, Name: qualifier}), Name: name})
}

var (
	// These find types, or pages and controllers, that no code names.
	isScan = lang.Words(`AddControllers AddControllersWithViews AddMvc AddRazorPages AlbaHost BunitContext DefinedTypes DistributedApplicationTestingBuilder
		ExportedTypes FunctionsApplication GetAssemblies GetExportedTypes GetTypes MapControllers MapRazorComponents RenderComponent TestServer WebApplicationFactory`)
	isMemberScan = lang.Words(`DeclaredMembers DeclaredMethods GetMember GetMembers GetMethod GetMethods GetRuntimeMethods InvokeMember`)
)

// useReflection widens for a name that reaches code without naming it.
func (e *extractor) useReflection(symbol int32, name string, before syntax.Node) {
	reach := ""
	switch {
	case isMemberScan(name):
		e.UseMember(symbol, "*")
	case isScan(name), name == "GetType" && strings.HasSuffix(before.Text(), "Type"), strings.Contains(name, "Assembl") && !isAboutAssembly(name):
		reach, e.scanners = lang.ReachProject, append(e.scanners, symbol)
	case name == "ProcessStartInfo", name == "Start" && strings.HasSuffix(before.Text(), "Process"):
		reach = lang.ReachProcess
	}
	if reach != "" {
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: reach})
	}
}

// isAboutAssembly reports whether a name is one of those that describe an assembly, such as AssemblyVersion, and hand none on.
func isAboutAssembly(name string) bool {
	return strings.HasPrefix(name, "Assembly") && name != "Assembly" && !strings.Contains(name, "Scan") && !strings.Contains(name, "Catalog") && !strings.Contains(name, "Load")
}

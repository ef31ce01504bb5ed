package csharp

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
)

type resolver struct {
	tree lang.Tree
	// projects holds the project of each folder that was asked for, and all the folders of every project.
	projects map[string]*project
	all      []string
}

func newResolver(tree lang.Tree) lang.Resolver {
	return &resolver{tree: tree, projects: map[string]*project{}}
}

// everywhere is the space that every file sees.
const everywhere = "the global namespace"

// Nearly every file uses these, and few declare anything in them.
var isCommonRoot = lang.Words(`FluentAssertions Microsoft Moq NSubstitute NUnit Newtonsoft Shouldly System Xunit`)

// space returns that of a namespace. One that code cannot tell from a variable is seen everywhere.
func space(namespace string) string {
	if root, _, _ := strings.Cut(namespace, "."); root == "" || isCommonRoot(root) || !mayBeType(root) {
		return everywhere
	}
	return "the namespace " + namespace
}

// A scope is what the directives say for one file.
type scope struct {
	// around holds the file's namespaces and all that hold them, down to the empty one.
	around  []string
	aliases map[string][]string
}

func newScope(imports []lang.Import) *scope {
	s := &scope{around: []string{""}, aliases: map[string][]string{}}
	for _, imp := range imports {
		if _, alias, ok := strings.Cut(imp.Name, aliasMark); ok {
			s.aliases[alias] = append(s.aliases[alias], imp.Spec)
		}
		for end := len(imp.Spec); imp.Name == declared && end > 0; end = strings.LastIndexByte(imp.Spec[:end], '.') {
			s.around = append(s.around, imp.Spec[:end])
		}
	}
	return s
}

// spaces returns those that a name may mean, from within the file's namespaces.
func (s *scope) spaces(name string) (found []string) {
	head, rest, _ := strings.Cut(name, ".")
	for _, full := range s.aliases[head] {
		found = append(found, s.relative(lang.Join(full, rest))...)
	}
	return sorted(append(found, s.relative(name)...))
}

func (s *scope) relative(name string) (found []string) {
	if name == "" {
		return []string{everywhere}
	}
	for _, outer := range s.around {
		found = append(found, space(lang.Join(outer, name)))
	}
	return found
}

func sorted(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	p := r.projectOf(path.Dir(file))
	place := &lang.Placement{Project: path.Clean(p.dir), Space: space(head.Package), Unit: unit(p.dir), Needs: r.needs(p)}
	usings := r.usings(p, file)
	s := newScope(slices.Concat(head.Imports, usings))
	for _, namespace := range s.around {
		place.Sees = append(place.Sees, space(namespace))
	}
	for _, imp := range usings {
		place.Sees = append(place.Sees, space(imp.Spec))
	}
	inherits := false
	for _, imp := range head.Imports {
		var resolved lang.Resolution
		var spaces []string
		switch {
		case imp == projectUsings:
			resolved.Unknown = p.hasHiddenUsings
		case imp.Kind == lang.Base:
			resolved = flat.ResolveBase(r.tree, imp.Spec, ".cs")
			inherits = inherits || slices.ContainsFunc(resolved.Targets, func(t lang.Target) bool { return r.isAmongTests(t.File) })
		case imp.Kind != lang.Module, imp.Name == declared:
		case imp.Name == "", imp.Name == globalMark:
			spaces = []string{space(imp.Spec)}
		default:
			spaces = s.spaces(imp.Spec)
		}
		if imp.Name == "" || imp.Name == nested || imp.Name == globalMark {
			place.Sees = append(place.Sees, spaces...)
		}
		for _, one := range spaces {
			resolved.Targets = append(resolved.Targets, lang.Target{Space: one})
		}
		// The project's other files do not learn of a global using in this one.
		if strings.HasPrefix(imp.Name, globalMark) && space(imp.Spec) != everywhere && !slices.Contains(r.usingFiles(p.dir), file) {
			resolved.Unknown = true
		}
		resolved.Standard = imp.Name != qualifier && lang.Within(strings.ReplaceAll(imp.Spec, ".", "/"), "System")
		place.Imports = append(place.Imports, resolved)
	}
	place.Sees = slices.DeleteFunc(sorted(place.Sees), func(other string) bool { return other == place.Space })
	if (inherits || head.Flags&(lang.HasTests|lang.Doubtful) != 0) && r.isAmongTests(file) {
		place.Suite = r.suite(p, file)
	}
	return place
}

// usings returns the global ones of every project that may compile a file.
func (r *resolver) usings(p *project, file string) []lang.Import {
	usings := slices.Clip(p.usings)
	if p.dir == "" || r.isBorrowed(file) {
		for _, dir := range r.allProjects() {
			usings = append(usings, r.projectOf(dir).usings...)
		}
	}
	return usings
}

func (r *resolver) isAmongTests(file string) bool {
	p := r.projectOf(path.Dir(file))
	return (p.isTest || lang.InTestFolder(file) || isTestName(path.Base(p.file))) && !lang.InFixtureFolder(p.dir+"/") && (p.dir != "" || len(r.allProjects()) > 1)
}

// IsSolution reports whether a file lists projects.
func IsSolution(file string) bool { return path.Ext(file) == ".sln" || path.Ext(file) == ".slnx" }

// suite has the project's file for its Config, or the solution's if other projects may run the tests.
func (r *resolver) suite(p *project, file string) *lang.Suite {
	if p.dir == "" || r.isBorrowed(file) {
		if dir, solution, ok := flat.Nearest(r.tree, path.Dir(file), IsSolution); ok || p.dir == "" {
			return &lang.Suite{Runner: "dotnet", Dir: dir, Config: solution}
		}
	}
	return &lang.Suite{Runner: "dotnet", Dir: p.dir, Config: p.file}
}

var (
	isSettingsExtension = lang.Words(`.csproj .sln .slnx`)
	isSettingsFile      = lang.Words(`global.json nuget.config packages.config packages.lock.json testconfig.json xunit.runner.json`)
)

func (r *resolver) Role(file string) lang.Role {
	switch ext := path.Ext(file); {
	case ext == ".props" || ext == ".targets", ext == ".runsettings", ext == ".projitems":
		// Any project may import it.
		if !strings.HasPrefix(path.Base(file), "Directory.") {
			return lang.Role{Kind: lang.Settings, Dir: "."}
		}
		fallthrough
	case isSettingsExtension(ext), isSettingsFile(strings.ToLower(path.Base(file))):
		return lang.Role{Kind: lang.Settings, Dir: path.Dir(file)}
	case ext == ".cs" && r.projectOf(path.Dir(file)).isGenerator && !r.isAmongTests(file):
		// What a generator writes is compiled into the projects that use it.
		return lang.Role{Kind: lang.Settings, Dir: r.projectOf(path.Dir(file)).dir}
	}
	return lang.Role{}
}

package csharp

import (
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
)

// This file reads project files. Conditions are not evaluated: any of them may hold.

// IsProject reports whether a file is a C# project's.
func IsProject(file string) bool { return path.Ext(file) == ".csproj" }

// A project is a folder with project files. The files with none above them share one whose dir is empty.
type project struct {
	dir, file string
	// references holds the folders of the projects that it uses, and borrowed those whose files it compiles as its own.
	references, borrowed []string
	usings               []lang.Import
	// isUnsure is set if it may use any project, and hasHiddenUsings if it gives all its files names that they do not show.
	isUnsure, hasHiddenUsings bool
	isTest, isGenerator       bool
	needs                     []string
}

func unit(dir string) string {
	switch dir {
	case "":
		return "the C# code outside any project"
	case ".":
		return "the project at the root"
	}
	return "the project " + dir
}

func (r *resolver) projectOf(dir string) *project {
	if p, ok := r.projects[dir]; ok {
		return p
	}
	p := &project{isUnsure: true}
	if dir != "" {
		files, _ := r.tree.List(dir)
		if at := slices.IndexFunc(files, IsProject); at >= 0 {
			p = r.read(dir, files[at:])
		} else if dir == "." {
			p = r.projectOf("")
		} else {
			p = r.projectOf(path.Dir(dir))
		}
	}
	r.projects[dir] = p
	return p
}

func (r *resolver) read(dir string, files []string) *project {
	p := &project{dir: dir, file: path.Join(dir, files[0])}
	seen := map[string]bool{}
	for _, name := range files {
		if IsProject(name) {
			r.readFile(p, path.Join(dir, name), seen)
		}
	}
	for above := range lang.Upward(dir) {
		r.readFile(p, path.Join(above, "Directory.Build.props"), seen)
		r.readFile(p, path.Join(above, "Directory.Build.targets"), seen)
	}
	for _, file := range r.usingFiles(dir) {
		if src, _ := r.tree.Read(file); strings.Contains(src, "global") {
			for _, imp := range extract(file, src, false).Imports {
				if name, isGlobal := strings.CutPrefix(imp.Name, globalMark); isGlobal {
					p.usings = append(p.usings, lang.Import{Spec: imp.Spec, Name: name})
				}
			}
		}
	}
	return p
}

// usingFiles returns the files in which a project's global usings are sought. To read
// all its files for them would make every edit cost as much as the project is large.
func (r *resolver) usingFiles(dir string) (found []string) {
	for _, folder := range []string{dir, path.Join(dir, "Properties")} {
		files, _ := r.tree.List(folder)
		for _, name := range files {
			lower := strings.ToLower(name)
			if path.Ext(name) == ".cs" && (strings.Contains(lower, "using") || strings.Contains(lower, "global") || strings.Contains(lower, "imports") || lower == "assemblyinfo.cs") {
				found = append(found, path.Join(folder, name))
			}
		}
	}
	return found
}

func (r *resolver) readFile(p *project, file string, seen map[string]bool) {
	src, ok := r.tree.Read(file)
	if !ok || seen[file] {
		return
	}
	seen[file] = true
	decoder := xml.NewDecoder(strings.NewReader(src))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		if err != nil {
			p.isUnsure = p.isUnsure || !errors.Is(err, io.EOF)
			return
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		values := map[string]string{}
		for _, attribute := range element.Attr {
			values[attribute.Name.Local] = attribute.Value
		}
		switch kind := element.Name.Local; kind {
		case "Project", "Sdk":
			p.isTest = p.isTest || strings.Contains(values["Sdk"]+values["Name"], "MSTest")
		case "IsRoslynComponent":
			p.isGenerator = true
		case "Import":
			if imported, known := locate(values["Project"], path.Dir(file), path.Dir(file)); known {
				r.readFile(p, imported, seen)
			}
		default:
			for item := range strings.SplitSeq(values["Include"], ";") {
				if item = strings.TrimSpace(item); item != "" {
					r.readItem(p, kind, item, values, path.Dir(file))
				}
			}
		}
	}
}

func (r *resolver) readItem(p *project, kind, item string, values map[string]string, from string) {
	target, known := locate(item, from, p.dir)
	switch lower := strings.ToLower(item); kind {
	case "PackageReference", "Reference":
		p.isTest = p.isTest || strings.Contains(lower, "unit") || strings.Contains(lower, "test")
		p.isGenerator = p.isGenerator || lower == "microsoft.codeanalysis.csharp"
		// It may be what another project of the repository builds.
		name, _, _ := strings.Cut(item, ",")
		for _, file := range r.tree.Named(name + ".csproj") {
			p.references = append(p.references, path.Dir(file))
		}
	case "ProjectReference":
		files := []string{target}
		if !known || !r.tree.IsFile(target) {
			files = r.tree.Named(path.Base(target))
		}
		for _, file := range files {
			p.references = append(p.references, path.Dir(file))
		}
		p.isUnsure = p.isUnsure || len(files) == 0
	case "Compile":
		fixed, _, _ := strings.Cut(target, "*")
		if p.isUnsure = p.isUnsure || !known; known && !lang.Within(path.Dir(fixed), p.dir) {
			p.borrowed = append(p.borrowed, path.Dir(fixed))
		}
	case "Using":
		p.usings = append(p.usings, lang.Import{Spec: item})
		p.hasHiddenUsings = p.hasHiddenUsings || values["Alias"]+values["Static"] != "" && space(item) != everywhere
	}
}

// locate returns the file that a path in a project file means, and whether that is known. Relative ones start in dir.
func locate(written, from, dir string) (file string, known bool) {
	file = strings.ReplaceAll(written, `\`, "/")
	if rest, ok := strings.CutPrefix(file, "$(MSBuildThisFileDirectory)"); ok {
		file, dir = rest, from
	}
	return path.Join(dir, file), !strings.Contains(file, "$(")
}

func (r *resolver) allProjects() []string {
	if r.all == nil {
		r.all = []string{""}
		for file := range r.tree.Under(".") {
			if IsProject(file) {
				r.all = append(r.all, path.Dir(file))
			}
		}
	}
	return r.all
}

// needs returns the units that a project is built with.
func (r *resolver) needs(p *project) []string {
	if p.needs != nil {
		return p.needs
	}
	for _, dir := range flat.Closure([]string{p.dir}, func(dir string) (next []string) {
		other := r.projectOf(dir)
		if other.isUnsure {
			return r.allProjects()
		}
		for _, folder := range slices.Concat(other.references, other.borrowed) {
			next = append(next, r.projectOf(folder).dir)
		}
		return next
	}) {
		p.needs = append(p.needs, unit(dir))
	}
	return p.needs
}

// isBorrowed reports whether another project than its own compiles a file.
func (r *resolver) isBorrowed(file string) bool {
	return slices.ContainsFunc(r.allProjects(), func(dir string) bool {
		return slices.ContainsFunc(r.projectOf(dir).borrowed, func(folder string) bool { return lang.Within(file, folder) })
	})
}

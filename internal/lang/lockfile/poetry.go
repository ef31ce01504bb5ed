package lockfile

import (
	"errors"
	"path"
	"regexp"

	"winnow/internal/text/tomltext"
)

var requirementName = regexp.MustCompile(`^[A-Za-z0-9._-]+`)

// readPoetry reads poetry.lock. A package's id is its name.
func readPoetry(dir string, v snapshot) (*graph, error) {
	var file table
	if err := tomltext.Unmarshal([]byte(v.text), &file); err != nil {
		return nil, errors.New("not valid TOML")
	}
	metadata := asTable(file["metadata"])
	if metadata == nil {
		return nil, errors.New("it has no [metadata]")
	}
	g := newGraph()
	g.settings["python-versions"] = canonical(metadata["python-versions"])
	project, _ := v.tree.Read(path.Join(dir, "pyproject.toml"))
	g.direct = declaredInPyproject(project)
	declares := len(g.direct) > 0

	for _, value := range asList(file["package"]) {
		entry := asTable(value)
		name := nameOf(entry)
		var needs []need
		for dependency := range asTable(entry["dependencies"]) {
			needs = append(needs, need{name: normalize(dependency)})
		}
		content := canonical(entry["version"], entry["source"], entry["markers"], entry["optional"], entry["groups"],
			entry["category"], entry["dependencies"], hashesIn(asList(entry["files"])))
		g.add(name, name, content, needs...)
		if !declares {
			g.direct[name] = true // nothing says that it is not
		}
	}
	return g, nil
}

// declaredInPyproject returns the distributions that a pyproject.toml asks for.
func declaredInPyproject(text string) map[string]bool {
	declared := map[string]bool{}
	var file table
	if tomltext.Unmarshal([]byte(text), &file) != nil {
		return declared
	}
	project, poetry := asTable(file["project"]), asTable(asTable(file["tool"])["poetry"])
	sets := []any{project["dependencies"], poetry["dependencies"], poetry["dev-dependencies"]}
	for _, groups := range []any{project["optional-dependencies"], file["dependency-groups"]} {
		for _, group := range asTable(groups) {
			sets = append(sets, group)
		}
	}
	for _, group := range asTable(poetry["group"]) {
		sets = append(sets, asTable(group)["dependencies"])
	}
	for _, set := range sets {
		for name := range asTable(set) {
			declared[normalize(name)] = true
		}
		for _, item := range asList(set) {
			if requirement, ok := item.(string); ok {
				declared[normalize(requirementName.FindString(requirement))] = true
			}
		}
	}
	return declared
}

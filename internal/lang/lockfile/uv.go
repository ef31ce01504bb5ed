package lockfile

import (
	"errors"
	"maps"
	"slices"

	"winnow/internal/text/tomltext"
)

// readUV reads uv.lock. A package's id is its name.
func readUV(_ string, v snapshot) (*graph, error) {
	var file table
	if err := tomltext.Unmarshal([]byte(v.text), &file); err != nil {
		return nil, errors.New("not valid TOML")
	}
	if file["version"] != int64(1) || asList(file["package"]) == nil {
		return nil, errors.New("not a lock file of version 1")
	}
	g := newGraph()
	g.settings["requires-python"] = canonical(file["requires-python"])
	for _, value := range asList(file["package"]) {
		entry := asTable(value)
		name, source := nameOf(entry), asTable(entry["source"])
		groups := table{"": entry["dependencies"]}
		maps.Copy(groups, asTable(entry["optional-dependencies"]))
		for group, list := range asTable(entry["dev-dependencies"]) {
			groups["dev:"+group] = list
		}

		own := source["editable"] != nil || source["virtual"] != nil
		var needs []need
		for group, list := range groups {
			for _, dependency := range asList(list) {
				n := need{name: nameOf(asTable(dependency))}
				if needs = append(needs, n); own {
					g.declare(name, canonical(group, dependency), n)
				}
			}
		}
		if own {
			// Its code is in the tree, but its metadata can be asked for.
			g.add(name, name, canonical(entry["version"], source))
			g.direct[name] = true
			continue
		}
		hashes := hashesIn(append(slices.Clone(asList(entry["wheels"])), entry["sdist"]))
		g.add(name, name, canonical(entry["version"], source, entry["resolution-markers"], groups, hashes), needs...)
	}
	return g, nil
}

func nameOf(entry table) string {
	name, _ := entry["name"].(string)
	return normalize(name)
}

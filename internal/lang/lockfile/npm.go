package lockfile

import (
	"errors"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"winnow/internal/lang"
)

const (
	modulesFolder = "node_modules/"
	// maxNesting bounds the depth of a version 1 file.
	maxNesting = 100
)

// readNPM reads package-lock.json. A package's id is the folder it is installed in.
func readNPM(text string, p *jsProject) (*graph, error) {
	if !isJSON(text) {
		return nil, errors.New("not valid JSON")
	}
	top := gjson.Parse(text).Map()
	number := top["lockfileVersion"].Int()
	if number < 1 || number > 3 || number > 1 && !top["packages"].IsObject() {
		return nil, errors.New("not a lock file of version 1, 2 or 3")
	}
	g := newGraph()
	entries := map[string]map[string]gjson.Result{}
	if number == 1 {
		g.direct = p.declared
		if !flattenNPM(entries, "", top["dependencies"], 0) {
			return nil, errors.New("packages are nested too deeply")
		}
	}
	for id, entry := range top["packages"].ForEach {
		entries[id.Str] = entry.Map()
	}

	for id, entry := range entries {
		var needs []need
		for _, field := range dependencyFields {
			for name := range entry[field].ForEach {
				needs = append(needs, need{name.Str, findNPM(entries, id, name.Str)})
			}
		}
		at := strings.LastIndex(id, modulesFolder)
		if at < 0 {
			for _, n := range needs {
				g.declare(id, n.id, n)
			}
			continue
		}
		content := canonical(entry["name"].Str, entry["version"].Str, entry["integrity"].Str)
		if entry["integrity"].Str == "" {
			// With a checksum, where the package is fetched from does not matter.
			content += entry["resolved"].Str
		}
		g.add(id, id[at+len(modulesFolder):], content, needs...)
	}
	if number == 1 {
		g.assumePeers()
	}
	return g, nil
}

// flattenNPM puts the nested entries of version 1 in the form of later ones.
func flattenNPM(entries map[string]map[string]gjson.Result, parent string, nested gjson.Result, depth int) bool {
	if depth > maxNesting {
		return false
	}
	for name, value := range nested.ForEach {
		id, entry := path.Join(parent, modulesFolder, name.Str), value.Map()
		if !flattenNPM(entries, id, entry["dependencies"], depth+1) {
			return false
		}
		entry["dependencies"] = entry["requires"]
		entries[id] = entry
	}
	return true
}

// findNPM returns the copy of a package that Node finds from a folder, or "".
func findNPM(entries map[string]map[string]gjson.Result, from, name string) string {
	for dir := range lang.Upward(path.Clean(from)) {
		if id := path.Join(dir, modulesFolder, name); entries[id] != nil {
			return id
		}
	}
	return ""
}

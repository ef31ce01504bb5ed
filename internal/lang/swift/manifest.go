package swift

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file reads the targets out of a manifest, without running it.

// ManifestName is the name of a package's manifest.
const ManifestName = "Package.swift"

func isManifest(name string) bool {
	return name == ManifestName || strings.HasPrefix(name, "Package@swift-") && path.Ext(name) == ".swift"
}

// A target is a module of a package.
type target struct {
	name, kind string
	// folders holds where its files may be, from the package's folder.
	folders      []string
	dependencies []string
	// isUnsure is set if code computes its dependencies.
	isUnsure bool
}

var isTargetKind = lang.Words(`executableTarget macro plugin target testTarget`)

// parseManifest also reports whether the manifest may compute targets, or change them after it has declared them.
func parseManifest(src string) (targets []*target, isEdited bool) {
	tree, err := syntax.Swift.ParseAs(reshape(src), src)
	if err != nil {
		return nil, true
	}
	var walk func(n syntax.Node)
	walk = func(n syntax.Node) {
		if t := readTarget(n); t != nil && t.name != "" {
			targets = append(targets, t)
			return
		} else if t != nil {
			isEdited = true
		}
		for child := range n.Children() {
			walk(child)
		}
	}
	walk(tree.Root())
	return targets, isEdited || tree.HasError || strings.Contains(strings.ReplaceAll(src, "package.dependencies", ""), ".dependencies")
}

func literal(n syntax.Node) (text string, ok bool) {
	return strings.Trim(n.Text(), `"`), n.Kind() == "line_string_literal" && !strings.Contains(n.Text(), `\`)
}

func readTarget(call syntax.Node) *target {
	callee := call.Child(0).Text()
	kind := strings.TrimPrefix(strings.TrimPrefix(callee, "Target"), ".")
	if call.Kind() != "call_expression" || kind == callee || !isTargetKind(kind) {
		return nil
	}
	arguments := map[string]syntax.Node{}
	for argument := range call.Find("call_suffix").Find("value_arguments").Children() {
		arguments[argument.Field("name").Text()] = argument.Field("value")
	}
	name, ok := literal(arguments["name"])
	if kind == "plugin" && !arguments["capability"].Exists() {
		return nil
	} else if !ok {
		return &target{}
	}
	t := &target{name: name, kind: kind}
	if folder, ok := literal(arguments["path"]); ok {
		t.folders = []string{path.Clean(folder)}
	} else {
		for _, parent := range []string{"Sources", "Source", "src", "srcs", "Tests", "Plugins"} {
			t.folders = append(t.folders, parent+"/"+name)
		}
	}
	for _, list := range []syntax.Node{arguments["dependencies"], arguments["plugins"]} {
		t.isUnsure = t.isUnsure || list.Exists() && list.Kind() != "array_literal"
		for item := range list.Children() {
			names := slices.DeleteFunc(slices.Collect(item.Descendants()), func(n syntax.Node) bool { return n.Kind() != "line_string_literal" })
			if len(names) == 0 || !strings.HasPrefix(item.Text(), ".") && item != names[0] {
				t.isUnsure = true
				continue
			}
			name, ok := literal(names[0])
			t.dependencies, t.isUnsure = append(t.dependencies, name), t.isUnsure || !ok
		}
	}
	return t
}

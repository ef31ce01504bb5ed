package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesFile = "THIRD_PARTY_NOTICES.txt"

// bundled has the notices of C code that modules bring without them.
//
//go:embed bundled.txt
var bundled string

const treeSitter = "github.com/smacker/go-tree-sitter"

var isNotice = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([._-][^.]*|.*\.(txt|md))?$`).MatchString

// thirdPartyNotices returns the licences of all that is linked for a platform. Those of a
// package are in its folder, and in each above it within its module.
func thirdPartyNotices(p platform) ([]byte, error) {
	list, err := p.goCommand("list", "-deps", "-f", `{{.ImportPath}}|{{.Dir}}|{{with .Module}}{{.Path}} {{.Version}}|{{.Dir}}{{else}}Go|{{.Root}}{{end}}`, "winnow/cmd/winnow")
	if err != nil {
		return nil, err
	}
	modules := map[string]tree{}
	for line := range strings.Lines(string(list)) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		pkg, dir, module, root := fields[0], fields[1], fields[2], fields[3]
		if module == "winnow " {
			continue
		}
		if strings.HasPrefix(pkg, treeSitter+"/") && !strings.Contains(bundled, " "+strings.Split(pkg, "/")[3]+": Copyright") {
			return nil, fmt.Errorf("the grammar %s has no notice; add its copyright to cmd/release/bundled.txt", pkg)
		}
		if modules[module] == nil {
			modules[module] = tree{}
		}
		for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
			if err := readNotices(modules[module], root, dir); err != nil {
				return nil, err
			}
		}
	}
	out := bytes.NewBufferString("winnow contains the following work of others, under these terms.\n")
	section := func(title string, text []byte) {
		fmt.Fprintf(out, "\n%s\n%s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 78), title, bytes.TrimSpace(text))
	}
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		if len(modules[module]) == 0 {
			return nil, fmt.Errorf("%s has no licence file; find its terms before it is shipped", module)
		}
		for _, name := range modules[module].names() {
			section(module+": "+name, modules[module][name])
		}
	}
	section("C code within those modules", []byte(bundled))
	return out.Bytes(), nil
}

func readNotices(into tree, root, dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if file := filepath.Join(dir, entry.Name()); err == nil && !entry.IsDir() && isNotice(entry.Name()) && filepath.Ext(file) != ".go" {
			into[filepath.ToSlash(file[len(root)+1:])], err = os.ReadFile(file)
		}
	}
	return err
}

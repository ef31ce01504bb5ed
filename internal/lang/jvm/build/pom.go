package build

import (
	"path"
	"strings"
)

// PomName is the name of Maven's build file.
const PomName = "pom.xml"

// Pom returns a folder's build file without its comments, or "".
func (read Reader) Pom(dir string) string {
	src, _ := read(path.Join(dir, PomName))
	return cutOut(src, "<!--", "-->")
}

// Without returns XML without the elements of some names.
func Without(src string, names ...string) string {
	for _, name := range names {
		src = cutOut(src, "<"+name+">", "</"+name+">")
	}
	return src
}

func cutOut(src, start, end string) string {
	var out strings.Builder
	for {
		before, rest, ok := strings.Cut(src, start)
		if out.WriteString(before); !ok {
			return out.String()
		}
		_, src, _ = strings.Cut(rest, end)
	}
}

// Elements returns the content of each element of a name, at any depth.
func Elements(src, name string) (found []string) {
	for _, rest := range strings.Split(src, "<"+name+">")[1:] {
		content, _, _ := strings.Cut(rest, "</"+name+">")
		found = append(found, strings.TrimSpace(content))
	}
	return found
}

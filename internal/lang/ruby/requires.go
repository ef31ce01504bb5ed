package ruby

import (
	"path"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// The specs of the imports that no file has for its name.
const (
	// ownGems stands for the main file of each gem in the repository.
	ownGems = "<gems>"
	// boot stands for all that Rails loads as it starts, and views for its templates.
	boot  = "<boot>"
	views = "<views>"
	// ownTests is of kind Base, and has a target if a runner collects the file.
	ownTests = "<tests>"
	// usesRSpec tells that the file's tests are written for RSpec.
	usesRSpec = "<rspec>"
)

// here starts a path that is relative to the file's own folder.
const here = "./"

var isRequire = lang.Words(`require require_all require_dependency require_relative`)

func (e *extractor) loads(symbol int32, imp lang.Import) {
	e.Add(symbol, lang.Ref{Kind: lang.Loads, Index: e.Import(imp)})
}

func (e *extractor) require(symbol int32, call syntax.Node, method string, arg syntax.Node) {
	if !arg.Exists() || e.method == "const_missing" {
		return
	}
	spec := e.pathOf(arg)
	specs := []string{spec}
	switch isComputed := strings.Trim(spec, "*./") == ""; {
	case isComputed && len(e.globs) > 0:
		specs = e.globs
	case isComputed && method == "load":
		// Many a class has a method of its own by that name.
		if e.method != "" && e.scope.name != "" && !call.Field("receiver").Exists() && strings.Contains(e.scope.Text(), "def load") {
			return
		}
		specs[0] = "*"
	case method == "require_relative" && !strings.HasPrefix(spec, here):
		specs[0] = here + spec
	case method == "require_all":
		specs = append(specs, spec+"/*")
	}
	line, _ := call.Lines()
	start, _ := call.Span()
	for _, spec := range specs {
		imp := lang.Import{Spec: tidy(spec)}
		if strings.Contains(spec, "*") {
			imp.Kind = lang.Pattern
		}
		site := lang.Site{Import: imp, Line: line, Flags: e.nesting.At(start)}
		if e.method != "" || call.Field("method").Text() == "autoload" {
			site.Flags |= lang.Deferred
		}
		e.Sites = append(e.Sites, site)
		e.loads(symbol, imp)
	}
}

// tidy cleans a path. One that goes up from a computed folder may start anywhere.
func tidy(spec string) string {
	if at := strings.LastIndex(spec, "*/.."); at >= 0 {
		spec = "*/" + strings.TrimLeft(spec[at+1:], "./")
	}
	spec = strings.ReplaceAll(spec, "**/", "*")
	rest, isHere := strings.CutPrefix(spec, here)
	if rest = path.Clean("./" + rest); isHere {
		return here + rest
	}
	return strings.TrimLeft(rest, "./")
}

// list records that code lists files, which a computed require may then be given.
func (e *extractor) list(symbol int32, n syntax.Node) {
	e.Add(symbol, lang.Ref{Kind: lang.Lists})
	pattern := e.pathOf(n)
	if args := n.Field("arguments"); n.Kind() == "call" && (n.Field("method").Text() == "glob" || lastName(n.Field("receiver")) != "") && n.Field("receiver").Text() != "File" {
		if pattern = e.pathOf(args.Child(0)); n.Field("method").Text() != "glob" {
			pattern += "/*"
		} else if n.Field("receiver").Text() != "Dir" || args.Child(1).Kind() == "pair" {
			pattern = "*/" + strings.TrimPrefix(pattern, here)
		}
	}
	// Alternatives and sets of characters count as any text.
	if at := strings.IndexAny(pattern, "{[?"); at >= 0 {
		pattern = pattern[:at] + "*"
	}
	e.globs = append(e.globs, pattern)
}

// pathOf returns the path that an expression makes, with "*" for what is not known. One
// that does not start with here may start in any folder.
func (e *extractor) pathOf(n syntax.Node) string {
	switch n.Kind() {
	case "string":
		var out strings.Builder
		for part := range n.Children() {
			if part.Kind() == "interpolation" {
				out.WriteString(e.pathOf(part.Child(0)))
			} else {
				out.WriteString(part.Text())
			}
		}
		// A literal "./" is the folder that the process starts in.
		if n.Child(0).Kind() != "interpolation" {
			return strings.TrimPrefix(out.String(), here)
		}
		return out.String()
	case "identifier", "constant":
		switch name := n.Text(); {
		case name == "__dir__":
			return here + "."
		case name == "__FILE__":
			return here + "file"
		case strings.HasPrefix(e.paths[name], here):
			return e.paths[name]
		}
	case "parenthesized_statements":
		return e.pathOf(n.Child(0))
	case "binary":
		if operator := n.Field("operator").Text(); operator == "+" || operator == "/" {
			return e.pathOf(n.Field("left")) + strings.Trim(operator, "+") + e.pathOf(n.Field("right"))
		}
	case "call":
		return e.pathOfCall(n)
	}
	return "*"
}

func (e *extractor) pathOfCall(n syntax.Node) string {
	var parts []string
	if receiver := n.Field("receiver"); receiver.Exists() && lastName(receiver) != "File" && lastName(receiver) != "Pathname" {
		parts = append(parts, e.pathOf(receiver))
	}
	for arg := range n.Field("arguments").Children() {
		parts = append(parts, e.pathOf(arg))
	}
	switch method := n.Field("method").Text(); {
	case len(parts) == 0:
	case method == "join":
		return strings.Join(parts, "/")
	case (method == "dirname" || method == "parent") && len(parts) == 1:
		return parts[0] + "/.."
	case (method == "expand_path" || method == "absolute_path") && len(parts) == 2 && !strings.HasPrefix(parts[0], here):
		return parts[1] + "/" + parts[0]
	case len(parts) == 1 && keepsPath(method):
		return parts[0]
	}
	return "*"
}

var keepsPath = lang.Words(`Pathname absolute_path expand_path freeze new realpath to_s`)

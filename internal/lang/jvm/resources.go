package jvm

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/jvm/build"
)

// This file is for the resources that frameworks read with no word from the project's code.

func isResource(file string) bool {
	_, set := build.SourceSet(file)
	return set != "" && strings.Contains("/"+file, "/src/"+set+"/resources/")
}

var isConventional = lang.Words(`allure application archunit arquillian banner beans bootstrap cucumber data ehcache hibernate import junit kotest
	log4j log4j2 logback logging messages microprofile mybatis reference robolectric schema simplelogger spring testng tinylog validationmessages`)

// isFrameworks reports whether a framework may read a resource by itself.
func (r *resolver) isFrameworks(file string) bool {
	_, name, _ := strings.Cut(file, "/resources/")
	if service, ok := strings.CutPrefix(name, "META-INF/services/"); ok {
		// Only the project's own code asks for the providers of its own service.
		outer, _, _ := strings.Cut(lastPart(service), "$")
		return r.findBase(lang.Import{Spec: outer, Name: strings.TrimSuffix(service, "."+lastPart(service))}, nil, "") == ""
	}
	top, rest, isNested := strings.Cut(strings.TrimPrefix(name, "config/"), "/")
	if isNested {
		return top == "META-INF" || top == "mockito-extensions" || top == "db" && path.Ext(rest) != ".json"
	}
	stem := strings.FieldsFunc(strings.ToLower(top)+".x", func(r rune) bool { return strings.ContainsRune(".-_", r) })[0]
	return isConventional(stem) && slices.Contains([]string{".conf", ".properties", ".xml", ".yaml", ".yml"}, path.Ext(top)) ||
		top == "schema.sql" || top == "data.sql" || top == "import.sql"
}

// resourceRole ties to its module a resource that no string need name: a framework's, or source that a test compiles.
func (r *resolver) resourceRole(file string) lang.Role {
	if dir, _ := build.SourceSet(file); r.isFrameworks(file) || claim(file) == lang.Source {
		return lang.Role{Kind: lang.Support, Units: []string{unit(r.moduleOf(dir).Dir, isAmongTests(file))}}
	}
	return lang.Role{}
}

// isConfigured reports whether a module's settings name a class, which a framework may then make in any test.
func (r *resolver) isConfigured(dir, class string) bool {
	if r.configured[dir] == nil {
		script, _ := r.read.Script(dir)
		suite, _ := r.read(path.Join(dir, "testng.xml"))
		texts := []string{suite}
		for _, plugin := range build.Elements(r.read.Pom(dir), "plugin") {
			if strings.Contains(plugin, "surefire") || strings.Contains(plugin, "failsafe") {
				texts = append(texts, build.Without(plugin, "includes", "excludes"))
			}
		}
		if strings.Contains(script, "listeners") {
			texts = append(texts, script)
		}
		for _, set := range []string{"main", "test"} {
			for file := range r.tree.Under(path.Join(dir, "src", set, "resources")) {
				if !strings.Contains(file, "/db/") && r.isFrameworks(file) {
					src, _ := r.read(file)
					texts = append(texts, src)
				}
			}
		}
		r.configured[dir] = map[string]bool{}
		for _, text := range texts {
			// A suite's list of tests makes none of them part of another.
			for word := range strings.FieldsFuncSeq(strings.ReplaceAll(text, `<class name="`, "test."), isNotInPath) {
				r.configured[dir][word] = true
			}
		}
	}
	return strings.Contains(class, ".") && r.configured[dir][class]
}

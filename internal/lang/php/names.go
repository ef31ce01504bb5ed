package php

import (
	"strings"
	"unicode"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// classKey is what leads to a class, whose name has no case. One that ends with
// a backslash leads to all classes in a namespace and below it.
func classKey(full string) string { return `\` + strings.ToLower(strings.TrimPrefix(full, `\`)) }

// valueKey is what leads to a function or a constant.
func valueKey(full string) string { return "$" + classKey(full) }

func qualify(namespace, name string) string { return strings.TrimPrefix(namespace+`\`+name, `\`) }

func shortName(full string) string { return full[strings.LastIndexByte(full, '\\')+1:] }

func isName(n syntax.Node) bool { return n.Kind() == "name" || n.Kind() == "qualified_name" }

// imports reads a "use" statement.
func (e *extractor) imports(n syntax.Node) {
	clauses, prefix := n, ""
	if group := n.Find("namespace_use_group"); group.Exists() {
		clauses, prefix = group, n.Find("namespace_name").Text()
	}
	for clause := range clauses.Children() {
		full := qualify(prefix, strings.TrimPrefix(clause.Child(0).Text(), `\`))
		local := shortName(full)
		if alias := clause.Find("namespace_aliasing_clause"); alias.Exists() {
			local = alias.Child(0).Text()
		}
		if isOfValue(n) || isOfValue(clause) {
			e.aliases[valueKey(local)] = full
		} else {
			e.aliases[classKey(local)] = full
			e.site(full, clause)
		}
	}
}

func isOfValue(use syntax.Node) bool {
	return use.Find("function").Exists() || use.Find("const").Exists()
}

// site records for the map the first place where a file names a class.
func (e *extractor) site(full string, n syntax.Node) {
	if key := classKey(full); !e.sited[key] {
		e.sited[key] = true
		line, _ := n.Lines()
		site := lang.Site{Import: lang.Import{Spec: ofClass + full}, Line: line, Names: []lang.Taken{{Name: shortName(full)}}}
		e.Sites = append(e.Sites, site)
	}
}

// className returns the full name of a class as it is written here.
func (e *extractor) className(written string) string {
	first, rest, isQualified := strings.Cut(written, `\`)
	switch full, isAlias := e.aliases[classKey(first)]; {
	case first == "":
		return rest
	case isQualified && strings.EqualFold(first, "namespace"):
		return qualify(e.namespace, rest)
	case isAlias && isQualified:
		return qualify(full, rest)
	case isAlias:
		return full
	}
	return qualify(e.namespace, written)
}

func (e *extractor) use(symbol int32, key string) { e.Refer(symbol, key, lang.Used) }

// useValue records a function or a constant, which is sought in the namespace and then outside any.
func (e *extractor) useValue(symbol int32, written string) {
	if strings.Contains(written, `\`) {
		e.use(symbol, valueKey(e.className(written)))
	} else if full, ok := e.aliases[valueKey(written)]; ok {
		e.use(symbol, valueKey(full))
	} else {
		e.use(symbol, valueKey(qualify(e.namespace, written)))
		e.use(symbol, valueKey(written))
	}
}

// words returns the runs of text that could be names, with their namespaces.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && r != '\\' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

var declares = lang.Words(`class const enum function interface trait`)

// salvage ties to the file's load all that its words may declare or use, where the grammar has failed.
func (e *extractor) salvage() {
	all := words(e.src)
	e.MixText(lang.LoadSymbol, e.src)
	for at := 1; at < len(all); at++ {
		word := all[at]
		if full := qualify(e.namespace, word); all[at-1] == "namespace" && (e.namespace == "" || strings.Contains(e.src, "namespace "+word+";")) {
			e.namespace = word
		} else if declares(all[at-1]) {
			e.leadTo(lang.LoadSymbol, classKey(full))
			e.leadTo(lang.LoadSymbol, valueKey(full))
		}
		if strings.Trim(word, `\`) != "" {
			e.use(lang.LoadSymbol, classKey(word))
			e.use(lang.LoadSymbol, classKey(e.className(word)))
			e.useValue(lang.LoadSymbol, word)
		}
	}
}

// useText records what a string may name, with "*" for each computed part.
func (e *extractor) useText(symbol int32, text string) {
	all := words(text)
	isOneName := len(all) <= 2 && !strings.ContainsAny(text, " \n/")
	for _, word := range all {
		switch isQualified := strings.Contains(strings.Trim(word, `\`), `\`); {
		case strings.Trim(word, `\`) == "":
		case strings.Contains(word, `\`) && (strings.HasSuffix(word, `\`) || strings.Contains(text, word+"*") || strings.Contains(text, word+"%")):
			e.useNamespace(symbol, word[:strings.LastIndexByte(word, '\\')])
		case isQualified, isOneName:
			e.use(symbol, classKey(word))
			e.use(symbol, valueKey(word))
			// The rest of the name may be added elsewhere, before it or after it.
			if isQualified {
				e.useNamespace(symbol, word)
			} else if unicode.IsUpper([]rune(strings.Trim(word, `\`))[0]) {
				e.use(symbol, strings.Trim(word, `\`))
			}
		}
	}
	if !strings.Contains(text, `\`) || strings.Contains(text, ".") {
		e.AddText(symbol, text)
	}
}

func (e *extractor) useNamespace(symbol int32, namespace string) {
	if namespace = strings.Trim(namespace, `\`); namespace != "" && !e.isLoader {
		e.use(symbol, classKey(namespace)+`\`)
	}
}

// These tags are for people, and for tools that run no tests.
var isProseTag = lang.Words(`api author category copyright deprecated example inheritdoc inheritDoc internal license link method package
	param property property-read property-write return see since subpackage template throws todo version`)

// annotate makes the annotations before a declaration part of it. PHPUnit and Doctrine read them.
func (e *extractor) annotate(symbol int32) {
	for _, comment := range e.comments {
		text, isDoc := strings.CutPrefix(comment.Text(), "/**")
		if !isDoc {
			continue
		}
		for _, annotation := range strings.Split(strings.TrimSuffix(text, "*/"), "@")[1:] {
			all := words(annotation)
			if len(all) == 0 || isProseTag(all[0]) || all[0] == "phpstan" || all[0] == "psalm" {
				continue
			}
			e.MixText(symbol, strings.Join(strings.Fields(strings.ReplaceAll(annotation, "*", " ")), " "))
			for _, word := range all {
				if unicode.IsUpper([]rune(word)[0]) || strings.Contains(word, `\`) {
					e.use(symbol, classKey(e.className(word)))
					e.use(symbol, classKey(word))
				}
			}
		}
	}
}

package jvm

import (
	"slices"
	"strings"
	"unicode"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file declares types and their members, whichever grammar they come from.

// A declaration is a type, method or property.
type declaration struct {
	node, name, body syntax.Node
	// marks holds the names of its annotations, and words its modifiers.
	marks, words []string
	// bases holds a type's, as they are written.
	bases []string
	// isVoid and parameters are a method's.
	isVoid     bool
	parameters []syntax.Node
}

func (d *declaration) is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(d.words, word) })
}

// isMarked reports whether an annotation may make a framework use the declaration.
func (d *declaration) isMarked() bool {
	return slices.ContainsFunc(d.marks, func(mark string) bool { return !isPlainMark(mark) })
}

// A class is a type whose members are being read.
type class struct {
	*declaration
	symbol int32
	// path is its name after those of the types around it.
	path     string
	outer    *class
	isPublic bool
	// heritage holds the bases from which it may have tests.
	heritage []string
	// tests holds its test methods, and nested what stands for those of each inner class.
	tests, nested []int32
	// found holds the methods for which accessors and factories stand.
	found map[string][]int32
}

var (
	isPlainMark = lang.Words(`CanIgnoreReturnValue CheckForNull CheckReturnValue Contract Deprecated FunctionalInterface GuardedBy InlineMe JvmField
		JvmInline JvmOverloads JvmStatic JvmSynthetic NonNull Nonnull NotNull Nullable OptIn Override PublishedApi SafeVarargs SneakyThrows Suppress SuppressFBWarnings
		SuppressWarnings Synchronized Throws VisibleForTesting`)
	// The compiler or the runtime calls these without their names being written.
	isImplicit = lang.Words(`clone close equals finalize hashCode iterator provider readObject readObjectNoData readResolve toString writeObject writeReplace`)
	// A serializer finds a type with one of these from its base.
	marksSubtype = lang.Words(`JsonTypeName SerialName Serializable TypeLabel`)
	// A tool finds what has one of these, whichever tests run.
	marksGlobal    = lang.Words(`AfterGroups AfterSuite AfterTest Aspect AutoScan AutoService BeforeGroups BeforeSuite BeforeTest MetaInfServices Plugin`)
	marksComponent = lang.Words(`Alternative ApplicationScoped Component Configuration Controller ControllerAdvice Dependent Entity Factory Mock Named
		Provider Replaces Repository RequestScoped RestController RestControllerAdvice Service Singleton`)
	isInjection = lang.Words(`Autowired EJB Inject Resource`)
)

// isGlobal tells TestNG's @BeforeTest from kotlin.test's, which is for one class.
func (e *extractor) isGlobal(mark string) bool {
	isTestNG := func(full string) bool { return strings.HasPrefix(full, "org.testng") }
	return marksGlobal(mark) && (!e.isKotlin || !strings.HasSuffix(mark, "Test") || slices.ContainsFunc(slices.Concat(e.paths[mark], e.stars), isTestNG))
}

// realMarks undoes the aliases among a declaration's annotations.
func (e *extractor) realMarks(d *declaration) {
	for at, mark := range d.marks {
		if full := e.paths[mark]; full != nil {
			d.marks[at] = lastPart(full[0])
		}
	}
}

func (e *extractor) openClass(d *declaration, outer *class) *class {
	name := unquoted(d.name)
	c := &class{declaration: d, path: name, outer: outer, isPublic: e.isPublic(d, outer), found: map[string][]int32{}}
	if e.realMarks(d); outer == nil {
		c.symbol = e.begin(e.Top(name, lang.Type, d.node))
		// The resolver gives this a target if the settings of a framework name the class.
		e.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Imported, Use: lang.Exists, Name: name, Index: e.Import(lang.Import{Kind: lang.Mention, Spec: lang.Join(e.Package, name)})})
	} else {
		c.path, c.symbol = outer.path+"."+name, e.begin(e.Member(outer.path, name, lang.Type, d.node))
		e.Add(c.symbol, lang.Ref{Kind: lang.Local, Index: outer.symbol})
		if d.isMarked() && !slices.Contains(d.marks, "Nested") || name == "Builder" && outer.isMarked() {
			e.Symbols[c.symbol].Flags |= lang.Implicit
		}
	}
	e.naming = d.name
	if e.TakeAround(c.symbol, d.node, d.body); c.isPublic {
		e.Symbols[c.symbol].Flags |= lang.Exported
	}
	if !isCapital(name) || slices.ContainsFunc(d.marks, e.isGlobal) {
		e.AtLoad(c.symbol)
	}
	if slices.ContainsFunc(d.marks, marksComponent) {
		at := e.Declare(components, lang.Method, 0, 0)
		e.Add(at, lang.Ref{Kind: lang.Local, Index: c.symbol})
	}
	for _, base := range d.bases {
		e.derive(c, base)
	}
	// Its members are held by its name, which also leads to the other declarations of one that Kotlin expects.
	e.Refer(c.symbol, c.path, lang.Used)
	return c
}

func (e *extractor) isPublic(d *declaration, outer *class) bool {
	isPublic := d.is("public") || (e.isKotlin || outer != nil && outer.is("interface")) && !d.is("private", "internal", "protected")
	return isPublic && (outer == nil || outer.isPublic)
}

// derive records a base. Unless that is surely the project's, outside code may call the class's methods.
func (e *extractor) derive(c *class, base string) {
	head, rest, _ := strings.Cut(base, ".")
	if full := e.paths[head]; full != nil {
		base = lang.Join(full[0], rest)
	}
	parts := strings.Split(base, ".")
	first := max(0, slices.IndexFunc(parts, isCapital))
	pkg, name := strings.Join(parts[:first], "."), strings.Join(parts[first:], ".")
	refs := []lang.Ref{{Kind: lang.Scoped, Name: name}}
	if pkg != "" {
		refs[0].Kind, refs[0].Index = lang.Imported, e.Import(lang.Import{Spec: pkg + "." + parts[first], Name: pkg})
	}
	for _, own := range e.types[base] {
		refs = append(refs, lang.Ref{Kind: lang.Scoped, Name: own})
	}
	for _, ref := range refs {
		ref.Use = lang.Extends
		if e.Add(c.symbol, ref); slices.ContainsFunc(c.marks, marksSubtype) {
			ref.Use = lang.HeldBy
			e.Add(c.symbol, ref)
			e.Symbols[c.symbol].Flags |= lang.Implicit
		}
	}
	methods, isCommon := calledThrough(name)
	isCommon = isCommon && (pkg == "" || isPlainLibrary(strings.SplitN(pkg, ".", 2)[0]))
	for method := range strings.FieldsSeq(methods) {
		e.UseMember(c.symbol, method)
	}
	if !isCommon || name == "TestCase" && pkg == "" {
		c.heritage = append(c.heritage, lastPart(name))
	}
	if !isCommon && e.types[base] == nil {
		e.Add(c.symbol, lang.Ref{Kind: lang.Opens, Index: e.Import(lang.Import{Kind: lang.Base, Spec: name, Name: pkg})})
	}
}

func (e *extractor) closeClass(c *class) {
	for _, name := range []string{accessors, factories} {
		if len(c.found[name]) == 0 {
			continue
		}
		at := e.Declare(c.path+"."+name, lang.Method, 0, 0)
		e.Symbols[at].Owner, e.Symbols[at].Flags = c.path, lang.Private
		for _, method := range c.found[name] {
			e.Add(at, lang.Ref{Kind: lang.Local, Index: method})
		}
	}
	e.closeTests(c)
}

// member declares what is reached with its class and a use of its name.
func (e *extractor) member(c *class, name string, d *declaration) int32 {
	at := e.begin(e.Member(c.path, name, lang.Method, d.node))
	e.Add(at, lang.Ref{Kind: lang.Local, Index: c.symbol})
	e.naming = d.name
	if e.TakeFunction(at, d.node, d.body); name == unquoted(d.name) && e.isPublic(d, c) {
		e.Symbols[at].Flags |= lang.Exported
	}
	return at
}

func (e *extractor) constructor(c *class, d *declaration) {
	e.Symbols[e.member(c, "<constructor>", d)].Flags = lang.Implicit
	e.inject(c, d)
}

// field makes a declaration part of its class, since it is set wherever that is used.
func (e *extractor) field(c *class, d *declaration) {
	e.TakeShape(c.symbol, d.node)
	e.inject(c, d)
}

// inject widens for a class of tests that is given its objects, whatever starts the container.
func (e *extractor) inject(c *class, d *declaration) {
	if e.realMarks(d); slices.ContainsFunc(d.marks, isInjection) && c.isForTests() {
		e.useContainer(c.symbol)
	}
}

func (e *extractor) method(c *class, d *declaration) {
	name := unquoted(d.name)
	at := e.member(c, name, d)
	if e.inject(c, d); e.test(c, at, d) {
		return
	}
	switch {
	case slices.ContainsFunc(d.marks, e.isGlobal):
		e.AtLoad(at)
	case isImplicit(name), d.isMarked(), d.is("operator"), c.is("record") && len(d.parameters) == 0 && strings.Contains(c.node.Field("parameters").Text(), " "+name):
		e.Symbols[at].Flags |= lang.Implicit
	case len(propertyOf(name)) > 1 && unicode.IsUpper(rune(propertyOf(name)[1])):
		// Kotlin reads getURL as url, from which the name cannot be told.
		e.Symbols[at].Flags |= lang.Implicit
	case propertyOf(name) != "", name == "build", name == "builder", strings.HasPrefix(name, "with") && strings.HasSuffix(c.path, "Builder"):
		c.found[accessors] = append(c.found[accessors], at)
	case len(d.parameters) == 1 && strings.Contains(d.parameters[0].Text(), "String") && (d.is("static") || slices.Contains(d.marks, "JvmStatic")):
		c.found[factories] = append(c.found[factories], at)
	}
}

package link

import (
	"slices"
	"strconv"
	"strings"

	"winnow/internal/lang"
)

// This file follows a name through other files to what it is, for the few
// edges that depend on that. Each file read on the way gets an Outline edge.

// A definition is what a name turns out to be.
type definition struct {
	// file is nil for something outside the project, or unknown.
	file   *File
	symbol int32
	// rest holds the attributes that are read from the symbol.
	rest string
	// outside is the last part of an outside name.
	outside  string
	standard bool
	// module is set for a module, or for data.
	module bool
}

type visit struct {
	file *File
	path string
}

// A tracer calls found for each definition until it returns false.
type tracer struct {
	*Linker
	found func(definition) bool
	// binding is set to add edges for what decides whether the name is bound.
	binding bool
	// hops counts the files that the name has been passed through.
	hops int
}

// maxHops bounds the files that a name is followed through. In a long cycle of star imports
// every file has every name, and to follow them all would take the cube of its length. A name
// that goes further is unknown, and its user depends on all of the module that it asked.
const maxHops = 32

// trace reports whether it ran to the end.
func (l *Linker) trace(f *File, ref lang.Ref, found func(definition) bool) bool {
	return tracer{Linker: l, found: found}.start(f, ref)
}

func (t tracer) start(f *File, ref lang.Ref) bool {
	t.forgetTrace()
	return t.ref(f, ref, "")
}

func (l *Linker) forgetTrace() {
	if l.tooFar = false; len(l.visited) > 0 {
		clear(l.visited)
	}
}

func (l *Linker) consult(path string) *File {
	if path != l.file.Path {
		l.edge(OutlineKey(path))
	}
	if f := l.world.Consult(path); f != nil {
		return f.ready()
	}
	return nil
}

func (t tracer) ref(f *File, ref lang.Ref, rest string) bool {
	path := lang.Join(ref.Name, rest)
	switch ref.Kind {
	case lang.Local:
		return t.found(definition{file: f, symbol: ref.Index, rest: path})
	case lang.Scoped:
		return t.scoped(f, path)
	}
	resolved := f.Resolved(ref.Index)
	for _, target := range resolved.Targets {
		if inner, ok := within(target, path); ok && !t.target(target.File, inner) {
			return false
		}
	}
	if resolved.Package != "" || resolved.Standard || resolved.Unknown {
		name := lang.Join(f.Imports[ref.Index].Name, path)
		return t.found(definition{outside: name[strings.LastIndexByte(name, '.')+1:], standard: resolved.Standard})
	}
	return true
}

func (t tracer) target(file, path string) bool {
	if path == "" || !t.world.IsCode(file) {
		return t.found(definition{module: true})
	}
	more := true
	if t.tooFar = t.tooFar || t.hops == maxHops; !t.tooFar {
		f, further := t.consult(file), t
		if further.hops++; t.binding {
			t.stage(f, path)
		}
		more = further.scoped(f, path)
	}
	if t.tooFar && t.hops == 0 {
		t.demand(file, "", false)
		return more && t.found(definition{})
	}
	return more
}

func (t tracer) scoped(f *File, path string) bool {
	if path == "" || strings.Count(path, ".") >= maxPath {
		return t.found(definition{module: true})
	}
	head, rest, _ := strings.Cut(path, ".")
	bound, stars := f.bindings[head], f.bindings[lang.Star]
	if len(stars) > 0 || len(bound) > 1 || len(bound) == 1 && bound[0].Kind != lang.Local {
		if t.visited[visit{f, path}] {
			return true
		}
		t.visited[visit{f, path}] = true
	}
	for _, ref := range bound {
		if !t.ref(f, ref, rest) {
			return false
		}
	}
	found := len(bound) > 0
	for _, star := range stars {
		isChildren := f.Imports[star.Index].Kind == lang.Children
		if t.binding && len(bound) == 0 && !isChildren {
			for _, target := range f.Resolved(star.Index).Targets {
				t.listing(target, head)
			}
		}
		if (len(bound) == 0 || isChildren) && !t.ref(f, star, path) {
			return false
		}
		found = found || isChildren && slices.ContainsFunc(f.Resolved(star.Index).Targets, func(child lang.Target) bool {
			_, ok := within(child, path)
			return ok
		})
	}
	if !found && (f.bindings[lang.Fallback] != nil || f.Flags&lang.Broken != 0) {
		// Asking for the name runs the code that makes it.
		for _, fallback := range f.bindings[lang.Fallback] {
			if t.binding && fallback.Kind == lang.Local {
				t.edge(f.symbolKey(fallback.Index))
			}
		}
		return t.found(definition{})
	}
	return true
}

// binds reports whether a file may have a name. If that lies too far to tell, it reports false,
// and adds edges to all that the name could lead to.
func (l *Linker) binds(file, name string) bool {
	l.forgetTrace()
	if missing := (tracer{Linker: l, found: func(definition) bool { return false }}).target(file, name); !l.tooFar {
		return !missing
	}
	l.member("*")
	l.member("_*")
	return false
}

// mark adds an edge that leads nowhere. It comes and goes with a condition, so
// that the node differs when the condition does.
func (l *Linker) mark(condition, subject string) { l.edge(scopeOf(condition, "").key(Hub, subject)) }

// exists marks all that decides whether a name can be looked up.
func (l *Linker) exists(ref lang.Ref) {
	name := ref.Name
	var imp lang.Import
	if ref.Kind == lang.Imported {
		imp = l.file.Imports[ref.Index]
		name += " " + imp.Spec + " " + imp.Name
	}
	missing := tracer{Linker: l, binding: true, found: func(def definition) bool {
		switch {
		case def.file != nil && def.rest != "":
			// Which attributes a class or a value has is not known.
			l.edge(def.file.symbolKey(def.symbol))
		case def.file != nil || imp.Name == "" || l.file.Language.Name != "python":
		case def.module:
			l.mark("submodule", name+strconv.Itoa(l.submodulesBefore(ref.Index)))
		default:
			l.mark("unchecked", name)
		}
		return false
	}}.start(l.file, ref)
	if missing {
		l.mark("missing", name)
	}
}

// submodulesBefore counts the earlier imports of the form "from package import
// module". The load's hash cannot cover their order: they look like any name.
func (l *Linker) submodulesBefore(index int32) (count int) {
	for at, imp := range l.file.Imports[:index] {
		if targets := l.file.Place.Imports[at].Targets; imp.Name != "" && len(targets) > 0 && targets[0].Path == "" {
			count++
		}
	}
	return count
}

// stage marks how far a module has to load before it has a name. In a cycle of
// imports, two names of one stage are either both there or both missing.
func (l *Linker) stage(f *File, path string) {
	head, _, _ := strings.Cut(path, ".")
	// Code under test does not import its tests, so they close no cycle.
	if f.bindings[lang.PauseName] == nil || f.bindings[head] == nil || l.file.Place.Suite != nil && l.file.AmongTests() && !f.AmongTests() {
		return
	}
	pauses := 0
	for _, binding := range f.Bindings {
		if binding.Name == head || pauses == len(f.bindings[lang.PauseName]) {
			break
		} else if binding.Name == lang.PauseName {
			pauses++
		}
	}
	l.mark("stage", f.Path+strconv.Itoa(pauses))
}

// listing marks a name that a star import passes over, since __all__ leaves it
// out. The name is followed all the same: other code may extend __all__.
func (l *Linker) listing(target lang.Target, name string) {
	if target.Under != "" || !l.world.IsCode(target.File) {
		return
	}
	if f := l.consult(target.File); f.bindings[lang.ExportsName] != nil && f.bindings[lang.ExportsName+name] == nil {
		l.mark("unlisted", target.File+" "+name)
	}
}

// A lineage is what a class inherits.
type lineage struct {
	// classes holds the class and its ancestors in the project, nearest first.
	classes []definition
	// roots holds those of them that have no base in the project.
	roots []scope
	// forwards is set if it may pass on any name to another object.
	forwards bool
	// open is set if outside code may call its methods.
	open bool
	// registers is set if defining it may run code, or store it somewhere.
	registers bool
	// outside holds the names of its ancestors outside the project, with ""
	// for one that is unknown.
	outside []string
}

func (l *Linker) lineage(f *File, class int32) lineage {
	family := lineage{classes: []definition{{file: f, symbol: class}}}
	for i := 0; i < len(family.classes); i++ {
		at := family.classes[i]
		symbol := &at.file.Symbols[at.symbol]
		family.open = family.open || symbol.Flags&lang.Open != 0
		family.registers = family.registers || symbol.Flags&lang.Registers != 0
		family.forwards = family.forwards || symbol.Flags&lang.Forwards != 0
		derived := false
		for _, ref := range symbol.Refs {
			if ref.Use == lang.Extends {
				derived = l.addBase(&family, at.file, ref) || derived
			}
		}
		// The last one ends the search even if classes derive in a circle.
		if !derived || i == len(family.classes)-1 && len(family.roots) == 0 {
			family.roots = append(family.roots, scopeOf(at.file.Path, symbol.Name))
		}
	}
	return family
}

// addBase reports whether the base is a class of the project.
func (l *Linker) addBase(family *lineage, f *File, ref lang.Ref) (inProject bool) {
	var defs []definition
	l.trace(f, ref, func(def definition) bool {
		defs = append(defs, def)
		return true
	})
	if len(defs) == 0 {
		defs = []definition{{}}
	}
	for _, def := range defs {
		if def.file != nil {
			def = nested(def)
		}
		switch {
		case def.file != nil && def.rest == "" && def.file.Symbols[def.symbol].Kind == lang.Type:
			if inProject = true; !contains(family.classes, def) {
				family.classes = append(family.classes, def)
			}
		case len(defs) > 1 && (def.module || def.file != nil && len(def.file.Symbols[def.symbol].Refs) == 0):
			// An alias has a symbol of its own beside what it stands for.
		case def.standard && strings.HasSuffix(def.outside, "TestCase"):
			// The few methods that unittest calls are added to each test.
			family.outside = append(family.outside, def.outside)
		default:
			family.open = true
			family.registers = family.registers || !def.standard
			family.outside = append(family.outside, def.outside)
		}
	}
	return inProject
}

// nested follows the attributes of a definition into classes within classes.
func nested(def definition) definition {
	name := lang.Join(def.file.Symbols[def.symbol].Name, def.rest)
	for at := range def.file.Symbols {
		if def.rest != "" && def.file.Symbols[at].Name == name {
			return definition{file: def.file, symbol: int32(at)}
		}
	}
	return def
}

func contains(classes []definition, class definition) bool {
	for _, known := range classes {
		if known.file.Path == class.file.Path && known.symbol == class.symbol {
			return true
		}
	}
	return false
}

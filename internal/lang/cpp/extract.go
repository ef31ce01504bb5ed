// Package cpp reads C and C++ source, and finds its includes and its test programs.
//
// The linker joins names across a program, and which files make up a program is known only
// to the build. So all files share one space, and namespaces do not divide it.
//
// Source is read as tokens, since no grammar takes it before its macros are expanded.
// What is not recognised as a declaration counts as code that runs when a program starts.
package cpp

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
)

// Language is the row of C and C++ in the table of languages.
var Language = &lang.Language{
	Name: "cpp", Title: "C and C++", Extract: extract, NewResolver: newResolver, Public: flat.Public, Compiled: true, Flat: true, Pastes: true, Native: true,
	Claim: flat.Claims(sources + " " + headers + " " + fragments + " " + grammars),
}

// The extensions. A fragment may be included in the middle of a declaration, and a grammar has code in its rules.
const (
	sources   = ".c .c++ .cc .cpp .cppm .cu .cxx .ixx .mm"
	headers   = ".cuh .h .h++ .hh .hpp .hxx .inl .ipp .tcc .tpp"
	fragments = ".def .inc"
	grammars  = ".l .y .yy"
)

var isSource, isHeader, isFragment, isGrammar = lang.Words(sources), lang.Words(headers), lang.Words(fragments), lang.Words(grammars)

// These imports tell the resolver that a file has a main of its own, or a macro that may make tests.
var (
	hasMain  = lang.Import{Kind: lang.EntryPoints, Name: "main"}
	hasMacro = lang.Import{Kind: lang.EntryPoints, Name: "macro"}
)

type extractor struct {
	*flat.Reader
	*scanner
	extension string
	// lastInclude is the line of the last #include, which sees all that stands before it.
	lastInclude int
	// usesFramework is set if the file includes a test framework, and isProgram if it has a plain main in every build.
	usesFramework, isProgram, isNamedAsTest bool
	// defined holds the lines on which each macro is defined or undefined.
	defined map[string][]int
	// shared holds the symbols that other files may name, and unshared those that they may not.
	shared, unshared map[int32]bool
	// starters holds what may run as a program starts, or declare names that are not seen. An
	// entry is true if it concerns the other files of a test program too.
	starters []starter
	suites   []testSuite
}

type starter struct {
	symbol   int32
	isGlobal bool
}

// A scope is where declarations stand.
type scope struct {
	// names holds those of the namespaces and classes around.
	names []string
	// class is the symbol of the class whose members they are, or 0.
	class               int32
	isAnonymous, isKept bool
}

func extract(file, src string, hash bool) *lang.File {
	e := &extractor{
		Reader: flat.NewReader(hash), scanner: scan(src), extension: path.Ext(file), isNamedAsTest: isTestName(path.Base(file)) && !isHelperName(path.Base(file)),
		defined: map[string][]int{}, shared: map[int32]bool{}, unshared: map[int32]bool{},
	}
	if e.count > lang.MaxTokens {
		return lang.Unparsed()
	}
	e.readDirectives()
	if all := (span{0, len(e.tokens)}); e.isUneven || isGrammar(e.extension) {
		e.readWhole(all)
	} else {
		e.readScope(all, &scope{})
	}
	e.settle()
	return e.Finish()
}

// readWhole makes one symbol of a file whose declarations cannot be told apart.
func (e *extractor) readWhole(all span) {
	at := e.private("<code>", all)
	e.take(at, all)
	e.Symbols[at].Flags |= lang.Session
	if e.isUneven {
		e.Flags |= lang.Doubtful
	}
	if e.has(all, func(text string) bool { return frameworkOf(text) != none }) {
		e.Test(at, "")
	} else if e.has(all, equals("main")) {
		e.Import(hasMain)
	}
}

func (e *extractor) declare(name string, kind lang.SymbolKind, in span) int32 {
	return e.Declare(name, kind, int(e.token(in.from).line), int(e.token(in.to-1).line))
}

// private declares a symbol that no name leads to.
func (e *extractor) private(name string, in span) int32 {
	at := e.declare(name, lang.Value, in)
	e.Symbols[at].Flags |= lang.Private
	return at
}

// alias lets a further name lead to a symbol.
func (e *extractor) alias(name string, symbol int32) {
	at := e.Declare(lang.PassedPrefix+name, lang.Value, e.Symbols[symbol].Line, e.Symbols[symbol].Line)
	e.Add(at, lang.Ref{Kind: lang.Local, Index: symbol})
}

// compileOnly takes code that matters to the compiler alone.
func (e *extractor) compileOnly(in span) {
	at := e.Declare(lang.ImportsName, lang.Value, 0, 0)
	e.Symbols[at].Flags |= lang.Private
	e.take(at, in)
}

// enter gives a symbol what holds for all code in its scope.
func (e *extractor) enter(symbol int32, in *scope) {
	for _, name := range in.names {
		e.MixText(symbol, name)
		e.Refer(symbol, name, lang.Used)
	}
}

// share notes who may name a symbol that is no member. What an #include follows is seen by that file.
func (e *extractor) share(symbol int32, isStatic bool, line int) {
	if isStatic && isSource(e.extension) && line > e.lastInclude {
		e.unshared[symbol] = true
	} else {
		e.shared[symbol] = true
	}
}

// settle decides what depends on the file as a whole.
func (e *extractor) settle() {
	hasTests := e.Flags&lang.HasTests != 0 || e.isNamedAsTest && slices.Contains(e.Imports, hasMacro)
	for _, s := range e.starters {
		// No test is linked with another program's main. A header's part is done for those that include it.
		if e.AtLoad(s.symbol); !e.isProgram && (s.isGlobal || !hasTests && isSource(e.extension)) {
			e.Symbols[s.symbol].Flags |= lang.Session
		}
	}
	for at := range e.Symbols {
		symbol := &e.Symbols[at]
		// Such a name is reached only with its file, which another may include.
		if e.unshared[int32(at)] && !e.shared[int32(at)] && symbol.Kind != lang.Type && symbol.Flags&lang.Implicit == 0 {
			symbol.Kind, symbol.Flags = lang.Method, symbol.Flags&^lang.Exported
		}
		if at > 0 && isFragment(e.extension) && !strings.HasPrefix(symbol.Name, lang.TitlePrefix) {
			e.AtLoad(int32(at))
		}
	}
}

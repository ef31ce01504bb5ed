package ruby

import (
	"slices"
	"strings"
	"unicode"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// visit records what a node uses beyond the names that are written in it.
func (e *extractor) visit(symbol int32, n syntax.Node) bool {
	switch n.Kind() {
	case "call":
		return e.call(symbol, n)
	case "constant":
		// Ruby looks in the class around the code first.
		if at, ok := e.scope.values[n.Text()]; ok && n.Role() != "name" && n.Role() != "method" {
			e.link(symbol, at)
			return true
		}
		if e.scope.name == "" && n.Role() != "name" && isCoreClass(n.Text()) {
			e.use(symbol, outermost+n.Text())
			return true
		}
		if n.Text() == "Rake" {
			e.loads(symbol, lang.Import{Kind: lang.Pattern, Spec: "*.rake"})
		}
	case "identifier":
		e.bareName(symbol, n.Text(), n.Role() == "method")
	case "simple_symbol", "hash_key_symbol":
		name := strings.TrimPrefix(n.Text(), ":")
		if e.Refer(symbol, name, lang.Used); e.inFactory {
			e.use(symbol, factory+name)
		}
	case "element_reference":
		if lastName(n.Field("object")) == "Dir" {
			e.list(symbol, n.Child(1))
		}
	case "subshell":
		e.command(symbol, []string{e.content(n)})
		e.text(symbol, n)
		return true
	case "string", "heredoc_body", "bare_string", "bare_symbol", "delimited_symbol":
		e.text(symbol, n)
		return true
	case "assignment", "operator_assignment":
		if left := n.Field("left"); lastName(left) != "" {
			e.declareWithin(symbol, lastName(left))
		} else if left.IsLeaf() {
			e.paths[left.Text()] = e.pathOf(n.Field("right"))
		}
	case "class", "module":
		e.declareWithin(symbol, lastName(n.Field("name")))
		e.derive(lastName(n.Field("name")), lastName(n.Field("superclass").Child(0)))
	case "method", "singleton_method":
		_, end := n.Span()
		if e.nesting.Enter(lang.Deferred, end); symbol == lang.LoadSymbol {
			e.declareWithin(symbol, n.Field("name").Text())
			e.declareWithin(symbol, lastName(n.Field("object")))
		}
	case "if", "unless", "if_modifier", "unless_modifier", "begin", "case":
		_, end := n.Span()
		e.nesting.Enter(lang.Guarded, end)
	}
	return false
}

// declareWithin lets a name lead to the code that declares it, under a condition or in a block.
func (e *extractor) declareWithin(symbol int32, name string) {
	// What a test declares is for that test, and often has a common name.
	if name != "" && (e.suite == 0 || symbol == lang.LoadSymbol) {
		e.link(e.pass(name), symbol)
		e.declareOutermost(name)
	}
}

// content returns a literal's text, with "*" for each interpolation.
func (e *extractor) content(n syntax.Node) string {
	if n.Kind() == "simple_symbol" {
		return n.Text()[1:]
	}
	var out strings.Builder
	for part := range n.Children() {
		switch part.Kind() {
		case "interpolation":
			out.WriteByte('*')
		case "escape_sequence":
			out.WriteString(strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`, `\n`, "\n").Replace(part.Text()))
		case "string_content", "heredoc_content":
			out.WriteString(part.Text())
		}
	}
	return out.String()
}

// literal returns the text of a string or a symbol that has no computed part.
func (e *extractor) literal(n syntax.Node) (string, bool) {
	if kind := n.Kind(); kind != "string" && kind != "simple_symbol" && kind != "delimited_symbol" || n.Find("interpolation").Exists() {
		return "", false
	}
	return e.content(n), true
}

func (e *extractor) text(symbol int32, n syntax.Node) {
	content := e.content(n)
	e.UseText(symbol, content)
	// It may be code, a template or YAML, in which constants are named.
	if e.evaluates || n.Kind() == "heredoc_body" {
		for word := range strings.FieldsFuncSeq(content, isNoWord) {
			if unicode.IsUpper(rune(word[0])) {
				e.use(symbol, word)
			}
		}
	}
	for part := range n.Children() {
		if part.Kind() == "interpolation" {
			e.UseBelow(symbol, part)
		}
	}
}

func isNoWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func (e *extractor) anything(symbol int32) {
	// The constant that is missing is written where it is used.
	if e.method != "const_missing" {
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	}
}

// bareName records what a name means that may be a call without a receiver or arguments.
func (e *extractor) bareName(symbol int32, name string, isCall bool) {
	if e.inFactory {
		e.use(symbol, factory+name)
	}
	if !isCall && (name == "subclasses" || name == "descendants") {
		e.use(symbol, derived)
	}
	if e.suite != 0 && (name == "render" || name == "helper") {
		e.use(symbol, application)
	}
}

var (
	isMixing    = lang.Words(`extend include prepend`)
	isReopening = lang.Words(`class_eval class_exec define_method extend include module_eval prepend refine singleton_class`)
	isLauncher  = lang.Words(`exec sh spawn system IO.popen Kernel.exec Kernel.spawn Kernel.system PTY.spawn Process.spawn`)
	// These turn data into objects of any class, or run the code in a template.
	isEvaluator = lang.Words(`ERB.new Erubi::Engine.new Haml::Template.new Slim::Template.new Tilt.new YAML.unsafe_load YAML.unsafe_load_file
		Psych.unsafe_load .erb .haml .slim`)
)

func (e *extractor) call(symbol int32, n syntax.Node) (done bool) {
	receiver, method, args := n.Field("receiver"), n.Field("method").Text(), n.Field("arguments")
	first := args.Child(0)
	if name, ok := e.literal(first); ok && (method == "send" || method == "public_send" || method == "__send__") {
		method, first = name, args.Child(1)
	}
	_, isLiteral := e.literal(first)
	isBare := !receiver.Exists() || receiver.Kind() == "self"
	qualified := "." + method
	if lastName(receiver) != "" {
		qualified = strings.TrimPrefix(receiver.Text(), "::") + qualified
	}
	switch {
	case (isBare || receiver.Text() == "Kernel") && (isRequire(method) || method == "load"):
		e.require(symbol, n, method, first)
	case method == "autoload":
		e.require(symbol, n, "require", args.Child(1))
	case qualified == "Bundler.require":
		e.loads(symbol, lang.Import{Kind: lang.Pattern, Spec: ownGems})
	case strings.HasPrefix(method, "eager_load") && !first.Exists():
		e.loads(symbol, lang.Import{Kind: lang.Pattern, Spec: "*"})
	case method == "glob", qualified == "Dir.children", qualified == "Dir.entries", qualified == "Dir.each_child", qualified == "Find.find":
		e.list(symbol, n)
	case method == "const_get" && !isLiteral, method == "each_object", method == "constants" && !isBare, isEvaluator(qualified) && (isBare || qualified[0] != '.'):
		e.anything(symbol)
	case strings.HasSuffix(method, "constantize"):
		if _, ok := e.literal(receiver); !ok {
			e.anything(symbol)
		}
	case method == "eval" && (isBare || receiver.Text() == "binding" || receiver.Text() == "Kernel"), strings.HasSuffix(method, "_eval"):
		if kind := first.Kind(); first.Exists() && kind != "block_argument" && (method == "eval" && !isLiteral || kind != "string" && kind != "heredoc_beginning") {
			e.anything(symbol)
		}
	case method == "const_set" && isLiteral:
		e.declareWithin(symbol, e.content(first))
	case method == "subclasses", method == "descendants":
		e.use(symbol, derived+lastName(receiver))
	case isBare && isLauncher(method), isLauncher(qualified), lastName(receiver) == "Open3":
		var words []string
		for arg := range args.Children() {
			if arg.Kind() != "hash" && arg.Kind() != "pair" {
				words = append(words, e.pathOf(arg))
			}
		}
		e.command(symbol, words)
	case isBare && isMixing(method) && e.method == "":
		for arg := range args.Children() {
			e.derive(e.scope.name, lastName(arg))
		}
	}
	if isReopening(method) && e.method == "" {
		e.declareWithin(symbol, lastName(receiver))
	}
	e.railsCall(symbol, n, method, isBare)
	return e.testCall(symbol, n, method)
}

func (e *extractor) command(symbol int32, words []string) {
	words = strings.Fields(strings.Join(words, " "))
	if lang.LaunchOf(words).Plain && !strings.ContainsAny(strings.Join(words, ""), "|&;`$") {
		return
	}
	if e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProcess}); slices.ContainsFunc(words, isRubyProgram) {
		e.anything(symbol)
	}
}

var isRubyProgram = lang.Words(`bin/rails bundle rails rake rspec ruby`)

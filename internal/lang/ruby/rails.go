package ruby

import (
	"strings"
	"unicode"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file follows the conventions by which Rails, and the gems around it, find a class.

// companions are the endings of classes that a gem finds by the name of a model.
var companions = []string{"Dashboard", "Decorator", "Drop", "Index", "Observer", "Policy", "Presenter", "Resource", "Serializer"}

var rendersTemplates = lang.Words(`ActionController::API ActionController::Base ActionMailer::Base ActionView::Base ActionView::TestCase
	ActionDispatch::IntegrationTest ActionDispatch::SystemTestCase ActionMailbox::TestCase ViewComponent::Base`)

func (e *extractor) followConventions(class int32, base string) {
	name := e.scope.name
	for _, ending := range companions {
		if model, ok := strings.CutSuffix(name, ending); ok && model != "" {
			e.use(e.pass(model), name)
		}
	}
	// A symbol does not tell which of its words are acronyms.
	if plain := withoutAcronyms(name); plain != name {
		e.use(e.pass(plain), name)
	}
	// A test's subject is found by its name.
	if subject, ok := strings.CutSuffix(name, "Test"); ok && e.scope.isTests && strings.HasPrefix(base, "Action") {
		e.use(class, subject)
	}
	switch base = strings.TrimPrefix(base, "::"); {
	case base == "Rails::Application", base == "Rails::Engine":
		e.loads(lang.LoadSymbol, lang.Import{Kind: lang.Pattern, Spec: boot})
		// Routes and templates may lead to any class.
		at := e.pass(application)
		e.anything(at)
		e.loads(at, lang.Import{Kind: lang.Embed, Spec: views})
	case rendersTemplates(base):
		e.use(class, application)
	}
}

var (
	isRequest = lang.Words(`delete get head patch post process put render render_inline render_to_string visit`)
	// The symbols in these are the names of classes.
	namesClasses = lang.Words(`belongs_to composed_of delegated_type embedded_in embeds_many embeds_one has_and_belongs_to_many has_many has_one helper`)
)

func (e *extractor) railsCall(symbol int32, n syntax.Node, method string, isBare bool) {
	args := n.Field("arguments")
	switch {
	case isBare && isRequest(method) && !e.drawsRoutes, method == "load_seed", method == "load_tasks", method == "visit" && e.suite != 0:
		e.use(symbol, application)
	case !isBare:
	case method == "fixtures":
		e.use(symbol, derived+"Base")
	case namesClasses(method):
		for inner := range args.Descendants() {
			if word, ok := e.literal(inner); ok {
				for _, singular := range singulars(word) {
					e.use(symbol, camelize(singular))
				}
				e.use(symbol, camelize(word)+"Helper")
			} else if inner.Text() == "polymorphic" {
				e.use(symbol, derived+"Base")
			}
		}
	case method == "validates", method == "validates!":
		for arg := range args.Children() {
			if arg.Kind() == "pair" {
				e.use(symbol, camelize(strings.Trim(arg.Field("key").Text(), `:"'`))+"Validator")
			}
		}
	}
}

// camelize returns "LineItem" for "shop/line_item".
func camelize(name string) string {
	var out strings.Builder
	for word := range strings.SplitSeq(name[strings.LastIndexAny(name, "/:")+1:], "_") {
		if word != "" {
			out.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return out.String()
}

// withoutAcronyms returns "ApiKey" for "APIKey".
func withoutAcronyms(name string) string {
	given, out := []rune(name), []rune(name)
	for i := 1; i < len(given); i++ {
		if unicode.IsUpper(given[i-1]) && (i+1 == len(given) || !unicode.IsLower(given[i+1])) {
			out[i] = unicode.ToLower(given[i])
		}
	}
	return string(out)
}

// singulars returns every word of which one could be the plural, and the word itself.
func singulars(word string) []string {
	all := []string{word}
	for rule := range strings.FieldsSeq(`s: es: ies:y ves:f ves:fe ses:sis ices:ex ices:ix zzes:z a:um a:on i:us people:person men:man children:child ice:ouse`) {
		plural, singular, _ := strings.Cut(rule, ":")
		if stem, ok := strings.CutSuffix(word, plural); ok {
			all = append(all, stem+singular)
		}
	}
	return all
}

package cluster

import (
	"cmp"
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/text/ascii"
)

// Families of errors that are not named by an exception's type.
const (
	assertion = "assertion"
	silent    = "silent"
)

// A symptom is what the rules need to know of one failure.
type symptom struct {
	// kind is its Kind, shape the text of that without its type and values, and
	// topic the part of shape in which unquoted values are unlikely.
	kind, shape, topic string
	// family is assertion, silent, an exception's type, or empty.
	family string
	// words counts the words of shape that tell this error from others.
	words int
	// isOutage is set for errors that come from outside the code.
	isOutage bool
	// top is its innermost own frame, and origin the same unless that is in a test.
	top, origin errtext.Frame
	// isRaised is set if no library's frame lies below top.
	isRaised bool
	// subject is the function whose result an assertion rejected, if it says.
	subject string
	// suite is its class or file, and test the name of its function.
	suite, test string
}

// The frames that are searched for an own one, and then for the test's.
const maxForeign, maxCallers = 100, 32

func examine(f *Failure, opts Options) symptom {
	headline := errtext.Headline(f.Message, f.Detail)
	s := symptom{kind: errtext.KindOf(headline), suite: cmp.Or(f.Suite, f.File)}
	if errtext.SaysNothing(s.kind) || ascii.HasAnyPrefix(s.kind, "<n> subtest failed", "<n> subtests failed") {
		s.family = silent
		return s
	}
	typ, text := errtext.SplitType(s.kind)
	s.family, s.shape = typ, withoutValues(text, "<[{")
	s.readFrames(f, opts)
	lower := strings.ToLower(s.shape)
	s.isOutage = isOutage(typ, lower)
	written, _ := errtext.SplitType(headline)
	isCertain := errtext.IsAssertionType(written) || typ == "" && ascii.HasAnyPrefix(lower, "assert", "expect(")
	isLikely := !errtext.HasErrorSuffix(typ) && typ != "panic" && s.origin.File == "" && soundsLikeAssertion(lower)
	if !s.isOutage && (isCertain || isLikely) {
		s.family, s.subject = assertion, subjectOf(s.kind, f)
	}
	if s.family == assertion && strings.HasPrefix(lower, "expect(") {
		return s // Jest names only the matcher.
	}
	var words []string
	for word := range strings.FieldsFuncSeq(strings.TrimPrefix(lower, "runtime error: "), isNoLetter) {
		if len(word) > 1 && (s.family != assertion || !isAssertionWord(word)) {
			words = append(words, word)
		}
	}
	s.words, s.topic = len(words), topicOf(words, typ != "" && !s.isOutage)
	return s
}

func isNoLetter(r rune) bool { return r < 0x80 && !ascii.IsLetter(byte(r)) }

// topicOf keeps the first two long words of a typed error. An untyped one may
// start with words that any error has, so it loses only its last.
func topicOf(words []string, isTyped bool) string {
	long := 0
	for i, word := range words {
		if len(word) > 2 {
			long++
		}
		if long >= 2 && (isTyped || i == len(words)-2 && word != "error") {
			return strings.Join(words[:i+1], " ")
		}
	}
	return strings.Join(words, " ")
}

func (s *symptom) readFrames(f *Failure, opts Options) {
	s.isRaised = true
	foreign, callers := 0, 0
	for frame, isOwn := range f.frames(opts) {
		switch {
		case isOwn && s.top.File == "":
			s.top = frame
		case s.top.File == "":
			// Go's stacks start with the code that handles the panic.
			s.isRaised = s.family == "panic"
			if foreign++; foreign == maxForeign {
				return
			}
			continue
		}
		if isOwn && f.isTestCode(frame.File) && !strings.HasSuffix(frame.File, ".go") {
			s.test = frame.Function[strings.LastIndexByte(frame.Function, '.')+1:]
		}
		if callers++; callers == maxCallers {
			break
		}
	}
	if !f.isTestCode(s.top.File) {
		s.origin = s.top
	}
	if !ascii.IsAlnum(ascii.At(s.test, 0)) {
		s.test = "" // As in <anonymous>.
	}
}

// withoutValues replaces what is quoted, or in the given brackets, with "_".
func withoutValues(text, brackets string) string {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		c, n := text[i], 1
		isQuote := ascii.IsOneOf(c, `'"`) && (i == 0 || !ascii.IsAlnum(text[i-1]))
		isValue := isQuote || ascii.IsOneOf(c, "[{") || c == '<' && !ascii.IsOneOf(ascii.At(text, i+1), " =")
		if isValue {
			n = valueLength(text[i:])
		}
		if isQuote || isValue && ascii.IsOneOf(c, brackets) {
			out = append(out, '_')
		} else {
			out = append(out, text[i:i+n]...)
		}
		i += n
	}
	return string(out)
}

// valueLength returns the length of the quoted or bracketed value that s starts
// with. One that was cut short runs to the end.
func valueLength(s string) int {
	open, closer := s[0], s[0]
	if i := strings.IndexByte("<[{", open); i >= 0 {
		closer = ">]}"[i]
	}
	depth := 1
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case closer:
			if depth--; depth == 0 {
				return i + 1
			}
		case open:
			depth++
		}
	}
	return len(s)
}

func isOutage(typ, lower string) bool {
	return ascii.ContainsAny(typ, "Timeout", "Connect", "UnknownHost", "OutOfMemory") ||
		ascii.ContainsAny(lower, "timed out", "timeout of", "timeout >", "timeout exceeded", "i/o timeout", "deadline exceeded",
			"connection refused", "connection reset", "econnre", "etimedout", "enotfound", "no such host",
			"address already in use", "eaddrinuse", "no space left", "too many open files")
}

func soundsLikeAssertion(lower string) bool {
	return ascii.HasAnyPrefix(lower, "assert", "expect", "got ", "should ", "not equal", "did not raise", "failed asserting") ||
		ascii.ContainsAny(lower, " want", " expected", ",want", " != ", " !== ", " got ")
}

// isAssertionWord reports whether assertion libraries use a word whatever is
// being tested.
func isAssertionWord(word string) bool {
	switch word {
	case "assert", "assertion", "asserting", "expect", "expected", "received", "actual", "got", "want", "wanted", "but", "was",
		"to", "be", "is", "not", "in", "of", "the", "that", "should", "have", "equal", "equals", "deeply", "deep",
		"strictly", "values", "value", "left", "right", "failed", "failure", "true", "false", "null", "nil", "none",
		"undefined", "same", "differ", "length", "matches", "nan", "infinity",
		"did", "raise", "raised", "throw", "an", "error", "exception", "missing", "contain", "include", "match", "less",
		"greater", "than", "close", "approx", "truthy", "falsy", "expression", "evaluated", "lists", "found", "mismatch":
		return true
	}
	return false
}

// subjectOf returns f from pytest's "where 3 = f(1)" or Go's "f(1) = 3, want 4".
func subjectOf(kind string, f *Failure) string {
	call := kind
	if strings.HasPrefix(kind, "assert ") {
		_, where, ok := strings.Cut(f.Message, "+  where ")
		if !ok {
			_, where, _ = strings.Cut(f.Detail, "+  where ")
		}
		where, _, _ = strings.Cut(where, "\n")
		_, call, _ = strings.Cut(where, " = ")
	} else if !strings.Contains(kind, ") = ") {
		return ""
	}
	n := ascii.Span(call, errtext.IsNameByte)
	name := call[strings.LastIndexByte(call[:n], '.')+1 : n]
	switch name {
	case "len", "str", "int", "float", "list", "set", "dict", "sum", "sorted", "round", "abs", "all", "any", "isinstance":
		return ""
	}
	if ascii.At(call, n) != '(' {
		return ""
	}
	return name
}

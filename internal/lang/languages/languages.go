// Package languages is the table of the languages that winnow parses. Extract never fails:
// a file that cannot be read counts as a whole, and as able to reach all code.
package languages

import (
	"path"
	"unsafe"

	"winnow/internal/lang"
	"winnow/internal/lang/cpp"
	"winnow/internal/lang/csharp"
	"winnow/internal/lang/dart"
	"winnow/internal/lang/golang"
	"winnow/internal/lang/js"
	"winnow/internal/lang/jvm"
	"winnow/internal/lang/php"
	"winnow/internal/lang/python"
	"winnow/internal/lang/ruby"
	"winnow/internal/lang/rust"
	"winnow/internal/lang/swift"
	"winnow/internal/text"
)

// All lists the languages. No two claim the same file.
var All = []*lang.Language{
	golang.Language,
	python.Language,
	js.Language,
	rust.Language,
	jvm.Language,
	cpp.Language,
	csharp.Language,
	swift.Language,
	ruby.Language,
	php.Language,
	dart.Language,
}

// For returns the language that claims a file, or nil.
func For(path string) (*lang.Language, lang.Claim) {
	for _, language := range All {
		if claim := language.Claim(path); claim != lang.NotMine {
			return language, claim
		}
	}
	return nil, lang.NotMine
}

// IsSource reports whether path is code that a language parses.
func IsSource(path string) bool {
	_, claim := For(path)
	return claim == lang.Source
}

var isOtherCode = lang.Words(`.c .cc .clj .cpp .cs .cxx .dart .erl .ex .exs .fs .groovy .h .hh .hpp .hs .hxx .java .kt .kts .lua
	.m .ml .php .pl .r .rb .rs .scala .swift .zig`)

// LacksParser reports whether path is code in a language that is not parsed.
func LacksParser(file string) bool { return isOtherCode(path.Ext(file)) && !IsSource(file) }

// IsAnyCode reports whether path is code, parsed or not.
func IsAnyCode(path string) bool { return IsSource(path) || LacksParser(path) }

// Extract returns the facts of a claimed file, from its bytes as saved. They share
// those bytes, so the caller must not change them.
func Extract(path string, data []byte, hash bool) (file *lang.File) {
	language, claim := For(path)
	// A fault in an extractor must widen the selection, not end the command.
	defer func() {
		if recover() != nil {
			file = lang.Unparsed()
		}
	}()
	if language.KeepsCR {
		data = text.Decode(data)
	} else {
		data = text.Typed(data)
	}
	if claim == lang.Source && text.IsBinary(data) {
		return lang.Unparsed()
	}
	return language.Extract(path, unsafe.String(unsafe.SliceData(data), len(data)), hash)
}

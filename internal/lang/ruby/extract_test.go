package ruby

import (
	"slices"
	"testing"

	"winnow/internal/lang"
)

// facts lists the names, paths, reaches and titles in a file's symbols.
func facts(f *lang.File) (all []string) {
	for _, symbol := range f.Symbols {
		all = append(all, symbol.Title)
		for _, ref := range symbol.Refs {
			if all = append(all, ref.Name); ref.Kind == lang.Loads {
				all = append(all, f.Imports[ref.Index].Spec)
			}
		}
	}
	return all
}

func TestExtract(t *testing.T) {
	for _, tc := range []struct{ src, want, not string }{
		{`require_relative "../a"`, "./../a", "a"},
		{`require File.expand_path("../../lib/a", __FILE__)`, "./../lib/a", "*"},
		{`Dir[File.join(__dir__, "a", "**", "*.rb")].each { |f| require f }`, "./a/**.rb", "*"},
		{`Object.const_get("Shop::Cart")`, "Cart", lang.ReachProject},
		{"class A\n  KEY = 1\n  def b = KEY + C::MAX\nend", "MAX", "KEY"},
		{`File.read(a)`, "::File", "File"},
		{`name.constantize`, lang.ReachProject, "Name"},
		{"class A < B\n  has_many :line_items\nend", "LineItem", lang.ReachProject},
		{"RSpec.describe A, '#b' do\n  it('adds') {}\nend", "A#b > adds", "A > #b > adds"},
		{"class ATest < ActiveSupport::TestCase\n  test('adds up') {}\nend", "ATest::test_adds_up", "ATest::test_adds up"},
		{"describe(A) { it_behaves_like 'a list' }", shared + "a list", shared + "*"},
	} {
		f := extract("a.rb", tc.src, true)
		if got := facts(f); !slices.Contains(got, tc.want) || slices.Contains(got, tc.not) || f.Flags&lang.Broken != 0 {
			t.Errorf("%s: flags %b, facts %q, want %q without %q", tc.src, f.Flags, got, tc.want, tc.not)
		}
	}
}

package syntax

import (
	"slices"
	"strings"
	"testing"
)

func TestBothFormsOfAGrammarGiveOneTree(t *testing.T) {
	// Source in the wrong language takes the parser through its recovery too.
	source := strings.Repeat(`<?php class Cart { func total(items) { return items.map(x => x * 2) + "a#{b}"; } }
def total(items):
    return [x * 2 for x in items if x]  # twice
fn total(items: &[u32]) -> u32 { items.iter().sum() }
`, 20)
	for name, shared := range map[string]*Grammar{
		"Python": Python, "JavaScript": JavaScript, "TypeScript": TypeScript, "TSX": TSX, "C#": CSharp, "Java": Java,
		"Kotlin": Kotlin, "PHP": PHP, "Ruby": Ruby, "Rust": Rust, "Swift": Swift,
	} {
		g := &Grammar{language: shared.language}
		plain, err := g.Parse(source)
		if err != nil || g.spelled != nil {
			t.Fatalf("%s: got %v, with the table spelled out: %v", name, err, g.spelled != nil)
		}
		g.parsed.Store(worthSpelling)
		if fast, err := g.Parse(source); err != nil || g.spelled == g.language() || !slices.Equal(fast.nodes, plain.nodes) || fast.HasError == g.Accepts(source) {
			t.Errorf("%s: got %v, or no other form, or another tree", name, err)
		}
	}
}

package main

import (
	"fmt"
	"slices"
	"testing"
)

func TestMutationsLeaveCommentsAndOwnTestsAlone(t *testing.T) {
	src := "// a == 1\nfn f(a: u8) -> bool { a <= 9 && g(\"a + b\", '1') }\n#[cfg(test)]\nmod tests { const X: u8 = 2; }\n"
	var got []string
	for _, m := range mutationsOf("a.rs", src) {
		got = append(got, fmt.Sprint(m.line, " ", src[m.offset:m.offset+len(m.old)], "→", m.new))
	}
	if want := []string{"2  <= → > ", "2 9→10", "2  && → || ", `2 "a + b"→"xa + b"`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

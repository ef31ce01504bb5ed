package toolgroup

import (
	"reflect"
	"strings"
	"testing"
)

func FuzzBlock(f *testing.F) {
	for _, seed := range []string{
		"# A\n```agent-tools\nwinnow: tools issues, map # few\nchisel: always-run a/** -> t\n```\nafter\n",
		"````md\n```agent-tools\nwinnow: disable x\n```\n````\n", "    ~~~Agent-Tools more\r\nWINNOW:\tTOOLS\r", "``` `a`\n```agent-tools\n:\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, markdown string) {
		for _, d := range []Dialect{Chisel, Wikifier} {
			block, found := Find(markdown, d)
			if block.End > len(markdown) || !found && block.Lines != nil {
				t.Fatalf("found %t: %+v", found, block)
			}
			for _, line := range block.Lines {
				if rule, ok := line.rule(); ok && !strings.Contains(line.List, rule.When[0]) {
					t.Fatalf("%+v gives %+v", line, rule)
				}
			}
			plain := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(markdown)
			if other, again := Find(strings.ReplaceAll(plain, "\n", "\r\n"), d); again != found || !reflect.DeepEqual(other.Lines, block.Lines) {
				t.Fatalf("with CRLF: %+v, and else %+v", other, block)
			}
		}
		// This is how init adds a block to a file that has none.
		if _, found := Find(markdown+"\n", Chisel); !found {
			block, _ := Find(markdown+"\n"+Unclosed(markdown)+"\n```agent-tools\nwinnow: tools map\n```\n", Chisel)
			if len(block.Lines) != 1 || block.Lines[0].List != "map" {
				t.Fatalf("an added block reads as %+v", block)
			}
		}
	})
}

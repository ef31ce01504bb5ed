// Package toolgroup decides which tools an agent sees, by the agent-tools
// convention: a fenced block in AGENTS.md, and two variables.
//
// It saves an agent tokens, and is no access control: whoever can edit the file
// can turn a group on.
package toolgroup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"winnow/internal/config"
	"winnow/internal/storage"
	"winnow/internal/text"
)

// FileName is the file that holds the block, in the project's folder.
const FileName = "AGENTS.md"

// A Dialect holds the points on which the tools that share the convention differ.
type Dialect struct {
	// CommasOnly makes a space in a variable part of a name.
	CommasOnly bool
	// CommonMark takes a fence that is indented by four or more for text, and lets
	// words follow "agent-tools".
	CommonMark bool
	// EmptyIsCore makes "tools" with no list mean core alone, and not nothing.
	EmptyIsCore bool
	// ByKey judges the lines of one key together: a bad one drops them all, and
	// none is looked at if a variable replaces them.
	ByKey bool
	// Rules allows the key always-run.
	Rules bool
}

// The dialects.
var (
	Chisel   = Dialect{Rules: true}
	Wikifier = Dialect{CommasOnly: true, CommonMark: true, EmptyIsCore: true, ByKey: true}
)

// A Block is the content of an agent-tools fence.
type Block struct {
	Lines []Line
	// End is the offset of the line that closes it, or the length of the text.
	End int
}

// A Line is "PROGRAM: KEY LIST", without its comment. Program and Key are in lower case.
type Line struct {
	Number             int
	Program, Key, List string
}

// Read returns the block of the project in dir, or nil if it has none.
func Read(dir string, d Dialect) (*Block, error) {
	file := filepath.Join(dir, FileName)
	if info, err := os.Stat(file); storage.IsAbsent(err) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	data, err := text.ReadFile(file)
	if block, ok := Find(string(text.Decode(data)), d); ok {
		return &block, nil
	}
	return nil, err
}

// Find returns the first agent-tools block.
func Find(markdown string, d Dialect) (Block, bool) {
	block, found, _ := scan(markdown, d, true)
	return block, found
}

// Unclosed returns the marks that close a fence which is open at the end, or "".
func Unclosed(markdown string) string {
	_, _, open := scan(markdown, Chisel, false)
	return open
}

func scan(markdown string, d Dialect, wanted bool) (block Block, found bool, open string) {
	number := 0
	// A lone CR ends a line too. The offsets stay as they are.
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(markdown)) {
		number++
		marks, info := d.fence(line)
		switch {
		case open == "":
			open, found = marks, wanted && d.isOurs(info)
		case info == "" && strings.HasPrefix(marks, open):
			if open = ""; found {
				return block, true, ""
			}
		case found:
			content, _, _ := strings.Cut(line, "#")
			if program, rest, ok := strings.Cut(content, ":"); ok {
				rest = strings.TrimSpace(rest)
				key := rest[:strings.IndexFunc(rest+" ", unicode.IsSpace)]
				block.Lines = append(block.Lines, Line{number, strings.ToLower(strings.TrimSpace(program)), strings.ToLower(key), strings.TrimSpace(rest[len(key):])})
			}
		}
		block.End += len(line)
	}
	return block, found, open
}

// fence returns the marks and the info string of a line that is a fence.
func (d Dialect) fence(line string) (marks, info string) {
	rest := strings.TrimLeft(line, " \t")
	if indent := line[:len(line)-len(rest)]; d.CommonMark && (len(indent) > 3 || strings.Contains(indent, "\t")) {
		return "", ""
	}
	if !strings.HasPrefix(rest, "```") && !strings.HasPrefix(rest, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(rest, rest[:1])
	// That is a span of code within a line.
	if rest[0] == '`' && strings.Contains(info, "`") {
		return "", ""
	}
	return rest[:len(rest)-len(info)], strings.TrimSpace(info)
}

func (d Dialect) isOurs(info string) bool {
	words := strings.Fields(info)
	return (len(words) == 1 || len(words) > 1 && d.CommonMark) && strings.EqualFold(words[0], "agent-tools")
}

// rule reads the list of an always-run line.
func (l Line) rule() (rule config.Rule, ok bool) {
	paths, tests, _ := strings.Cut(l.List, "->")
	rule = config.Rule{When: split(paths), Run: split(tests), Origin: FileName}
	isBad := func(pattern string) bool { return !config.IsPattern(pattern) }
	return rule, len(rule.When) > 0 && len(rule.Run) > 0 && !slices.ContainsFunc(slices.Concat(rule.When, rule.Run), isBad)
}

const ruleForm = "write always-run PATHS -> TESTS, with globs from the project's root"

// Rules returns the always-run lines that the project in dir has for some programs.
// One that cannot be read might have named any test, and so runs them all; the
// error then says why.
func Rules(dir string, programs ...string) (rules []config.Rule, err error) {
	block, err := Read(dir, Chisel)
	for _, line := range block.of(programs...) {
		if rule, ok := line.rule(); line.Key == keyRule && ok {
			rules = append(rules, rule)
		} else if line.Key == keyRule {
			err = fmt.Errorf("%s line %d cannot be read; %s", FileName, line.Number, ruleForm)
		}
	}
	if err != nil {
		rules = append(rules, config.Rule{When: []string{"."}, Run: []string{"."}, Origin: "for all that winnow can tell, " + FileName})
	}
	return rules, err
}

func (b *Block) of(programs ...string) (lines []Line) {
	if b == nil {
		return nil
	}
	for _, line := range b.Lines {
		if slices.Contains(programs, line.Program) {
			lines = append(lines, line)
		}
	}
	return lines
}

func split(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

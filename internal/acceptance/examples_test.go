package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"winnow/internal/cli"
	"winnow/internal/testtools"
)

// An example is a fenced block of the manual.
type example struct{ page, language, text string }

// manualPages returns the text of each, by its path in the repository.
func manualPages() map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "AGENTS.md", "docs/*.md", "skills/*/*.md", "skills/*/*/*.md"} {
		for _, file := range testtools.Must(filepath.Glob("../../" + pattern)) {
			pages[filepath.ToSlash(file)[len("../../"):]] = string(testtools.Must(os.ReadFile(file)))
		}
	}
	return pages
}

func examples() (all []example) {
	for page, text := range manualPages() {
		for _, match := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
			all = append(all, example{page, match[1], match[2]})
		}
	}
	return all
}

// runExample is the scripts' "example PAGE WORDS [FILE]", for the one block of a page that has those
// words. It writes that to FILE, or else runs it. A session must print what the page shows.
func runExample(ts *testscript.TestScript, args []string) {
	found := slices.DeleteFunc(examples(), func(e example) bool { return e.page != args[0] || !strings.Contains(e.text, args[1]) })
	if len(found) != 1 {
		ts.Fatalf("%d examples have those words", len(found))
	}
	switch e := found[0]; {
	case len(args) > 2:
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[2])), 0o777))
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(e.text), 0o666))
	case e.language == "js":
		ts.Check(ts.Exec("winnow", "execute-code", "--json", e.text))
	case e.language == "console":
		for _, step := range strings.Split("\n"+e.text, "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			// The output shows whether it has failed.
			_ = ts.Exec("sh", "-c", "exec 2>&1; "+command)
			if printed := strings.TrimSpace(ts.ReadFile("stdout")); !asPattern(strings.TrimSpace(shown)).MatchString(printed) {
				ts.Fatalf("%s shows other output for %s", e.page, command)
			}
		}
	default:
		ts.Check(ts.Exec("sh", "-ec", e.text))
	}
}

// varying matches what differs from run to run: a date, a time, a duration, a commit, or a project's folder.
const varying = `\d{4}-\d\d-\d\d|\b\d\d:\d\d\b|\b\dm\d+s\b|\b[\d.]+ m?s\b(?: \(\d+%\))?|\b[0-9a-f]{7}\b|/[^ ]*/shop/`

// asPattern matches some output, apart from what varies. A line of three dots stands for any lines.
func asPattern(shown string) *regexp.Regexp {
	parts := regexp.MustCompile(varying).Split(shown, -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return regexp.MustCompile(`\A` + regexp.MustCompile(`(?m)^\\\.\\\.\\\.$`).ReplaceAllString(strings.Join(parts, "(?:"+varying+")"), `(?s:.*)`) + `\z`)
}

func TestEveryExampleIsRun(t *testing.T) {
	var uses [][]string
	for _, script := range testtools.Must(filepath.Glob(filepath.Join("testdata", "script", "docs_*.txtar"))) {
		uses = append(uses, regexp.MustCompile(`(?m)^(?:\S+ )?example (\S+) '(.*)'`).FindAllStringSubmatch(string(testtools.Must(os.ReadFile(script))), -1)...)
	}
	// These build winnow, install it, or need a server or a service. The next test reads their commands.
	needsMore := regexp.MustCompile(`(?m)^(\$ )?(make|go|docker|claude|sudo|sh|curl|\w+ (hub|login))\b`)
	for _, e := range examples() {
		isUsed := slices.ContainsFunc(uses, func(use []string) bool { return use[1] == e.page && strings.Contains(e.text, use[2]) })
		if slices.Contains([]string{"console", "sh", "js", "toml", "python"}, e.language) && !isUsed && !needsMore.MatchString(e.text) {
			t.Errorf("no script in testdata/script runs this example of %s:\n%s", e.page, e.text)
		}
	}
}

func TestTheManualNamesOnlyRealCommandsAndFlags(t *testing.T) {
	root, blocks, checked := cli.Commands(), examples(), 0
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	for page, text := range manualPages() {
		// One is a line of a block, or stands between backquotes or in a YAML list.
		for _, match := range regexp.MustCompile("(?m)(?:`|^\\$ |^|script: \\[)winnow ((?:[a-z-]+ ?)(?:[^`\n#|\\]]*))(`|\\]|$|#)").FindAllStringSubmatch(text, -1) {
			line, _, _ := strings.Cut(match[1], " -- ")
			words := strings.Fields(line)
			command, _, err := root.Find(words)
			if isProse := strings.HasPrefix(match[0], "winnow") && !slices.ContainsFunc(blocks, func(e example) bool { return strings.Contains(e.text, match[0]) }); isProse {
				continue
			}
			if checked++; err != nil || isFamily(command) && len(words) > 1 && strings.Trim(words[1], "abcdefghijklmnopqrstuvwxyz") == "" {
				t.Errorf("%s: there is no `winnow %s`", page, line)
				continue
			}
			command.InitDefaultHelpFlag()
			for _, word := range words {
				if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") && name != "--" && command.Flag(name[2:]) == nil {
					t.Errorf("%s: `%s` has no flag %s", page, command.CommandPath(), name)
				}
			}
		}
	}
	if checked < 200 {
		t.Errorf("only %d commands were found in the manual", checked)
	}
}

// isFamily reports whether a command has others under it.
func isFamily(command *cobra.Command) bool { return command.HasParent() && command.HasSubCommands() }

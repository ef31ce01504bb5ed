package acceptance

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const (
	chiselGlobalFlags = "--json --project-dir --storage-dir --limit --allow-repo-extractor --help -h --version"
	chiselStatuses    = `no_data no_changes no_edges stale_db auto_queued unsupported git_error error
		ok watching queued running completed cancelled cancel_requested`
	chiselVariables = `CHISEL_PROJECT_DIR CHISEL_STORAGE_DIR CHISEL_TOOLS CHISEL_DISABLE CHISEL_SHARDS CHISEL_INCLUDE_IGNORED
		CHISEL_EXTRACTOR CHISEL_DEP_EXTRACTOR CHISEL_BOOTSTRAP CHISEL_ALLOW_REPO_EXTRACTOR`
	riskFlags = " --no-exclude-tests --working-tree --auto-update"
)

// chiselCommands has the flags of each.
var chiselCommands = map[string]string{
	"analyze": "--force --shard", "update": "--shard", "stats": "", "optimize-storage": "", "migrate": "", "run": "",
	"diff-impact": "--ref --depth --working-tree --auto-update", "impact": "--functions --depth",
	"suggest-tests": "--directory --fallback --working-tree --auto-update", "record-result": "--passed --failed --duration",
	"risk-map": "--coverage-mode --proximity --no-proximity --exclude-new-file-boost" + riskFlags,
	"triage":   "--top-n --exclude-new-file-boost" + riskFlags, "test-gaps": "--directory" + riskFlags, "stale-tests": "--working-tree",
	"churn": "--unit", "coupling": "--min-count --working-tree", "ownership": "", "who-reviews": "", "history": "",
	"start-job": "--kind --directory --force --shard", "job-status": "--job-id", "cancel-job": "--job-id",
	"acquire-lock": "--ttl --purpose", "refresh-lock": "--ttl --purpose", "release-lock": "--ttl --purpose",
	"check-lock": "--agent-id", "check-locks": "--agent-id", "list-locks": "--agent-id",
	"issues": "--all --since --brief", "issue": "", "trace": "--unit", "capture": "--hook --command", "hook-install": "--write",
	"watch": "--once --interval", "serve": "--host --port", "serve-mcp": "", "mcp": "",
}

// A usage holds what the tests do under the name chisel: each flag and variable,
// "COMMAND", "COMMAND FLAG" and "status STATUS".
type usage map[string]bool

// noteCall takes in the words after the program's name.
func (u usage) noteCall(words []string) {
	if end := slices.Index(words, "--"); end >= 0 {
		words = words[:end]
	}
	command := ""
	for i, word := range words {
		isValue := i > 0 && slices.Contains([]string{"--project-dir", "--storage-dir", "--limit"}, words[i-1])
		if command == "" && !isValue && !strings.HasPrefix(word, "-") {
			command = word
		}
	}
	u[command] = true
	for _, word := range words {
		if flag, _, _ := strings.Cut(word, "="); strings.HasPrefix(flag, "-") {
			u[flag], u[command+" "+flag] = true, true
		}
	}
}

func (u usage) noteVariables(text string) {
	for _, set := range setsVariable.FindAllStringSubmatch(text, -1) {
		u[set[1]] = true
	}
}

var (
	setsVariable = regexp.MustCompile(`\b(CHISEL_\w+)=`)
	scriptCall   = regexp.MustCompile(`^(?:\[\S+\] )*(?:! )?(?:exec|exit \d+) (\S+)(.*)`)
	// A status is checked alone, or first in a list of values.
	scriptStatus = regexp.MustCompile(`^json (?:status |'\[status,\S*' '\[")(\w+)`)
)

func (u usage) readScript(script string) {
	u.noteVariables(script)
	isChisel := false
	for line := range strings.Lines(script) {
		if call := scriptCall.FindStringSubmatch(line); call != nil {
			if isChisel = call[1] == "chisel"; isChisel {
				u.noteCall(strings.Fields(call[2]))
			}
		} else if status := scriptStatus.FindStringSubmatch(line); status != nil && isChisel {
			u["status "+status[1]] = true
		}
	}
}

// readCall takes in a call of Go that runs chisel, or that expects a status of one that does.
func (u usage) readCall(call *ast.CallExpr) {
	u.noteVariables(strings.Join(literals(call), " "))
	if words, ok := chiselWords(call); ok {
		u.noteCall(words)
	}
	for _, arg := range call.Args {
		inner, _ := arg.(*ast.CallExpr)
		if _, ok := chiselWords(inner); ok {
			if words := literals(call); len(words) > 1 && words[0] == "status" {
				u["status "+strings.Trim(words[1], `"`)] = true
			}
		}
	}
}

// chiselWords returns the literal arguments with which a call runs chisel.
func chiselWords(call *ast.CallExpr) (words []string, ok bool) {
	if call == nil {
		return nil, false
	}
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	words = literals(call)
	at := slices.Index(words, "chisel")
	return words[at+1:], isMethod && (method.Sel.Name == "chisel" || at >= 0)
}

func literals(call *ast.CallExpr) (words []string) {
	for _, arg := range call.Args {
		if literal, ok := arg.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			word, _ := strconv.Unquote(literal.Value)
			words = append(words, word)
		}
	}
	return words
}

func TestOnlyCallsOfChiselCountAsUsage(t *testing.T) {
	t.Parallel()
	used := usage{}
	used.readScript(`exec winnow churn --unit f
json status no_edges
# exec chisel triage
exit 1 chisel --limit 1 query history -- --force
json status error
`)
	if got, want := slices.Sorted(maps.Keys(used)), []string{"--limit", "query", "query --limit", "status error"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// TestEachOfChiselsTools does the same for the tools.
func TestAllOfChiselIsTestedUnderItsName(t *testing.T) {
	t.Parallel()
	used := usage{}
	scripts, err := filepath.Glob(filepath.Join("testdata", "script", "*.txtar"))
	check(t, err)
	for _, name := range scripts {
		archive, err := txtar.ParseFile(name)
		check(t, err)
		used.readScript(string(archive.Comment))
	}
	sources, err := filepath.Glob("*_test.go")
	check(t, err)
	for _, name := range sources {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		check(t, err)
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				used.readCall(call)
			}
		}
	}
	wanted := strings.Fields(chiselGlobalFlags + " " + chiselVariables)
	for status := range strings.FieldsSeq(chiselStatuses) {
		wanted = append(wanted, "status "+status)
	}
	for command, flags := range chiselCommands {
		wanted = append(wanted, command)
		for flag := range strings.FieldsSeq(flags) {
			wanted = append(wanted, command+" "+flag)
		}
	}
	if wanted = slices.DeleteFunc(wanted, func(what string) bool { return used[what] }); len(wanted) > 0 {
		slices.Sort(wanted)
		t.Errorf("no test has these under the name chisel:\n%s", strings.Join(wanted, "\n"))
	}
}

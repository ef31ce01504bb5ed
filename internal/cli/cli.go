// Package cli is the command line. It makes a command of each operation, calls
// one, and prints the result as text or JSON. With --json, standard output holds
// one JSON value and nothing else, even after a mistake in usage.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"winnow/internal/collect"
	"winnow/internal/op"
	"winnow/internal/profile"
	"winnow/internal/sandbox"
	"winnow/internal/version"
)

// Exit codes. That of `winnow test` is the runner's.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// An invocation is one run of the program.
type invocation struct {
	env                op.Env
	stdout, stderr     io.Writer
	json, text, pretty bool
	format             string
	limit              int
	exit               int
}

// Main runs the program, and returns its exit code.
func Main(args []string) int {
	if code, ok := collect.Shim(os.Args); ok {
		return code
	}
	if code, ok := sandbox.Child(os.Args); ok {
		return code
	}
	paceCollector()
	if code, ok := op.RunJob(os.Args); ok {
		return code
	}
	in := &invocation{stdout: os.Stdout, stderr: os.Stderr}
	in.env.Profile = profile.Of(os.Args[0])
	defer in.env.Close()
	root := in.rootCommand(args...)
	if name := in.env.Profile.Command; name != "" {
		if command, _, _ := root.Find(args); command == root && !slices.Contains(args, "--version") {
			args = append([]string{name}, args...)
		}
	}
	root.SetArgs(spreadLists(args))
	if command, err := root.ExecuteContextC(context.Background()); err != nil {
		status, ok := errors.AsType[*op.Status](err)
		if !ok {
			// The flags could not be read, so --json may not have been.
			in.json = asksFor(args, "json")
			status = op.Misuse("%s", strings.TrimSpace(err.Error()))
			status.Hint = "Run `" + command.CommandPath() + " --help`."
		}
		if in.env.Profile.Outcomes && command.Name() != mcpCommand {
			in.json = in.json || !asksFor(args, "text") && !asksFor(args, "human")
		}
		in.printStatus(status)
	}
	return in.exit
}

// Commands returns all of winnow's commands, for programs that describe them.
func Commands() *cobra.Command {
	in := &invocation{stdout: os.Stdout, stderr: os.Stderr}
	in.env.Profile = profile.Of("winnow")
	return in.rootCommand()
}

func asksFor(args []string, format string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	at := slices.Index(args, "--format")
	return slices.Contains(args, "--"+format) || slices.Contains(args, "--format="+format) || at >= 0 && at+1 < len(args) && args[at+1] == format
}

// rootCommand makes only the command that args start with, if they do. To make all
// would take a fifth as long as a query.
func (in *invocation) rootCommand(args ...string) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           in.env.Profile.Name,
		Short:         "Find and run the tests that a change needs",
		Long:          "winnow finds and runs the tests that a change needs, and says what their failures mean.",
		Version:       version.Current().String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(plainFlagError)
	flags := root.PersistentFlags()
	flags.BoolVar(&in.json, "json", false, "print one JSON value; the same as --format=json")
	flags.StringVar(&in.format, "format", "", "print as `FORMAT`: human or json")
	flags.BoolVar(&in.pretty, "pretty", false, "indent the JSON; for a query, print a table")
	flags.IntVar(&in.limit, "limit", 0, "list at most `N` rows")
	flags.StringVar(&in.env.ProjectDir, "project-dir", "", "the project's `DIR` (default $WINNOW_PROJECT_DIR, else the git work tree)")
	flags.StringVar(&in.env.StorageDir, "storage-dir", "", "the `DIR` for winnow's files (default $WINNOW_STORAGE_DIR, else .winnow)")
	flags.StringVar(&in.env.ConfigFile, "config", "", "the settings `FILE` (default $WINNOW_CONFIG, else .winnow/config.toml)")
	flags.BoolVar(&in.env.AllowRepoExtractor, "allow-repo-extractor", false, "run the programs that the repository's extensions.toml names")
	flags.StringVar(&in.env.HubURL, "api-url", "", "the hub's `URL` (default $WINNOW_API_URL, else the settings or the sign-in)")
	flags.StringVar(&in.env.HubToken, "token", "", "the hub's `KEY` (default $WINNOW_TOKEN, else the sign-in)")
	flags.BoolVar(&in.env.NoHub, "no-hub", false, "neither ask the hub nor send it anything")
	flags.StringVar(&in.env.StorageDir, "data-dir", "", "Gaffer's name for --storage-dir")
	flags.Lookup("data-dir").Hidden = true
	flags.StringVar(&in.env.ProjectDir, "target", "", "the project's `DIR` (default $WIKIFIER_PROJECT_ROOT, else the current folder)")
	flags.BoolVar(&in.text, "text", false, "print for people; the same as --format=human")
	flags.Lookup("target").Hidden, flags.Lookup("text").Hidden = !in.env.Profile.Outcomes, !in.env.Profile.Outcomes
	operations := op.All()
	named := slices.DeleteFunc(slices.Clone(operations), func(operation *op.Operation) bool {
		word, _ := operation.Family()
		return len(args) == 0 || word == "" || word != args[0]
	})
	if len(named) > 0 {
		in.addCommands(root, named)
	} else {
		in.addCommands(root, operations)
		root.AddCommand(
			listed(op.TopicAgents, in.mcpCommand()), listed(op.TopicAgents, in.httpCommand()),
			listed(op.TopicFailures, in.uiCommand()), listed(op.TopicHub, in.hubCommand()),
		)
		if root.Name() == "winnow" {
			leadWithDailyCommands(root)
		}
	}
	in.addProfileCommands(root, operations)
	return root
}

func (in *invocation) chooseFormat(operation *op.Operation) error {
	switch in.format {
	case "":
		if in.text {
			return nil
		}
		// What wikifier lacks, such as a diagram or a run of tests, prints as it does for winnow.
		in.json = in.json || in.env.Profile.Outcomes && (operation.Wikifier || operation.Name == "watch" || operation.Name == "migrate")
		// Gaffer's queries print JSON unless told otherwise.
		in.json = in.json || operation.Name == "affected_tests" || operation.Name == "upload" && in.env.Profile.GafferFiles || strings.HasPrefix(operation.Name, "query_") && !in.pretty && !collect.IsTerminal(in.stdout)
	case "json":
		in.json = true
	case "human", "text":
	default:
		return op.Misuse("--format takes human or json; got %q", in.format)
	}
	return nil
}

// prepare gives the surroundings the variables, and a place for messages.
func (in *invocation) prepare(bar *progressBar) {
	say := func(prefix string) func(string) {
		return func(message string) {
			bar.clear()
			_, _ = fmt.Fprintln(in.stderr, inert(prefix+printable(message)))
		}
	}
	in.env.Getenv, in.env.Progress, in.env.Note, in.env.Warn = in.env.Profile.Getenv(os.Getenv), bar.update, say("winnow: "), say("winnow: warning: ")
}

// call runs an operation and prints its result.
func (in *invocation) call(ctx context.Context, operation *op.Operation, args any) error {
	bar := newProgressBar(in.stderr)
	in.prepare(bar)
	in.env.Stdin, in.env.Stdout, in.env.Stderr = os.Stdin, in.stdout, in.stderr
	if in.json {
		in.env.Stdout = in.stderr
	}
	in.env.Emit, in.env.Attended = func(result any) { in.print(args, result) }, !in.json
	result, err := operation.Call(ctx, &in.env, args)
	bar.clear()
	if err != nil {
		return err
	}
	in.print(args, result)
	in.tellGitHub(ctx, result)
	return nil
}

// spreadLists rewrites "--files a b" as "--files=a --files=b".
func spreadLists(args []string) (out []string) {
	list := ""
	for i, arg := range args {
		switch {
		case arg == "--":
			return append(out, args[i:]...)
		case (arg == "--files" || arg == "--functions") && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"):
			list = arg
		case list != "" && !strings.HasPrefix(arg, "-"):
			out = append(out, list+"="+arg)
		case arg == "--files" || arg == "--functions":
			// An empty list must not swallow the next flag, nor mean "no list".
			list, out = "", append(out, arg+"=")
		default:
			list, out = "", append(out, arg)
		}
	}
	return append([]string{}, out...)
}

package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"winnow/internal/op"
)

// daily is what the help starts with.
const daily = `  winnow test --affected    Run the tests that your change needs
  winnow affected           List them, and say why
  winnow test -- COMMAND    Run any test command, and explain its failures
  winnow issues             List what is failing, each with its suspect
  winnow learn              Record what each test runs, so that fewer are selected
  winnow ui                 Show runs, causes and flaky tests in a browser
  winnow doctor             Check the set-up, and say how to fix it`

// helpWidth is the column at which a list of names wraps.
const helpWidth = 80

// listed puts a command under a topic.
func listed(topic op.Topic, command *cobra.Command) *cobra.Command {
	command.Annotations = map[string]string{"topic": string(topic)}
	return command
}

// commandsUnder returns those of a topic. Cobra's own count as setting up.
func commandsUnder(root *cobra.Command, topic op.Topic) (commands []*cobra.Command) {
	for _, command := range root.Commands() {
		if own, isListed := command.Annotations["topic"]; command.IsAvailableCommand() && (own == string(topic) || !isListed && topic == op.TopicSetup) {
			commands = append(commands, command)
		}
	}
	return commands
}

// leadWithDailyCommands makes the program's own help fit about one screen. A line for each
// command would scroll the few that matter out of sight.
func leadWithDailyCommands(root *cobra.Command) {
	usual := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		if command != root {
			usual(command, args)
			return
		}
		var out strings.Builder
		fmt.Fprintf(&out, "%s\n\nEvery day:\n%s\n\nAll commands:\n", root.Long, daily)
		for _, topic := range op.Topics() {
			line := fmt.Sprintf("  %-22s", topic)
			indent := len(line)
			for _, command := range commandsUnder(root, topic) {
				if len(line)+len(command.Name())+2 > helpWidth {
					out.WriteString(line + "\n")
					line = strings.Repeat(" ", indent)
				}
				line += "  " + command.Name()
			}
			out.WriteString(line + "\n")
		}
		fmt.Fprintf(&out, "\nFlags:\n%s\n`winnow COMMAND --help` describes one. `winnow ui` has the manual.\n", root.LocalFlags().FlagUsages())
		_, _ = io.WriteString(root.OutOrStdout(), out.String())
	})
}

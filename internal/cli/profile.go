package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"winnow/internal/op"
)

// addProfileCommands gives the commands whose names mean something else to the
// tool that winnow stands in for. They replace winnow's own.
func (in *invocation) addProfileCommands(root *cobra.Command, operations []*op.Operation) {
	if in.env.Profile.Outcomes {
		showOnlyWikifiers(root, operations)
	}
	for _, row := range in.env.Profile.Commands {
		if at := slices.IndexFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == row.Name }); at >= 0 {
			root.RemoveCommand(root.Commands()[at])
		}
		if row.Operation != "" {
			command := in.command(op.Named(operations, row.Operation), row.Name)
			command.Aliases = nil
			root.AddCommand(command)
			continue
		}
		root.AddCommand(&cobra.Command{
			Use: row.Name, Long: row.Advice, Hidden: true, FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
			RunE: func(*cobra.Command, []string) error {
				return &op.Status{Status: op.StatusUnsupported, Message: "winnow has no `" + root.Name() + " " + row.Name + "`.", Hint: row.Advice, Fatal: true}
			},
		})
	}
}

// showOnlyWikifiers keeps the commands about tests out of the help. They still work.
func showOnlyWikifiers(root *cobra.Command, operations []*op.Operation) {
	shown := []string{"graph", "migrate", mcpCommand}
	for _, operation := range operations {
		if operation.Wikifier {
			shown = append(shown, operation.Command)
		}
	}
	for _, command := range root.Commands() {
		command.Hidden = !slices.Contains(shown, command.Name())
	}
	root.PersistentFlags().Lookup("project-dir").Usage = "the same as --target `DIR`"
	root.Long = "winnow, standing in for wikifier: a map of imports, a note for each file, and a journal of changes. `winnow --help` lists its other commands."
	root.Example = "  wikifier session-bootstrap\n  wikifier prepare-edit FILE\n  wikifier record-change FILE WHY\n  wikifier mark-green FILE"
}

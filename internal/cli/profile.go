package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"winnow/internal/op"
)

// addProfileCommands gives the commands whose names mean something else to the
// tool that winnow stands in for. They replace winnow's own.
func (in *invocation) addProfileCommands(root *cobra.Command, operations []*op.Operation) {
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

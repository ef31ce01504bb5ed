package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"winnow/internal/op"
)

// addCommands gives each operation a command. Those of a family go under one word.
func (in *invocation) addCommands(root *cobra.Command, operations []*op.Operation) {
	families := map[string]*cobra.Command{}
	for _, operation := range operations {
		switch word, summary := operation.Family(); {
		case word == "":
		case summary == "":
			root.AddCommand(listed(operation.Topic, in.command(operation, word)))
		default:
			if families[word] == nil {
				families[word] = &cobra.Command{Use: word, Short: summary, Long: summary + ".", RunE: needsSubcommand}
				root.AddCommand(listed(operation.Topic, families[word]))
			}
			families[word].AddCommand(in.command(operation, strings.TrimPrefix(operation.Command, word+"-")))
		}
	}
}

func needsSubcommand(family *cobra.Command, words []string) error {
	var names []string
	for _, command := range family.Commands() {
		names = append(names, command.Name())
	}
	if len(words) > 0 {
		return fmt.Errorf("%s has no command %q; use one of %s", family.Name(), words[0], strings.Join(names, ", "))
	}
	return fmt.Errorf("%s needs one of %s", family.Name(), strings.Join(names, ", "))
}

// command derives an operation's command from its declaration.
func (in *invocation) command(operation *op.Operation, name string) *cobra.Command {
	args, params := operation.NewArgs()
	command := &cobra.Command{Use: name, Short: operation.Summary, Long: operation.Summary + "."}
	if own := strings.ReplaceAll(operation.Name, "_", "-"); own != operation.Command {
		command.Aliases = []string{own}
	}
	command.Flags().SortFlags = false
	var positional []op.Param
	var rest, limit any
	for _, param := range params {
		switch {
		case param.Served:
		case param.Positional:
			if positional = append(positional, param); param.AlsoFlag {
				addFlag(command, param)
			}
			name, _ := placeholder(param.CommandHelp)
			if _, many := param.Value.(*[]string); many || param.Words {
				name += "..."
			}
			if !param.Required {
				name = "[" + name + "]"
			}
			command.Use += " " + name
			command.Long += "\n\n" + strings.Trim(name, "[].") + ": " + param.CommandHelp + "."
		case param.Rest:
			rest = param.Value
			if param.Required {
				command.Use += " [flags] -- COMMAND..."
				continue
			}
			command.Use += " [flags] [-- ARGS...]"
			command.Long += "\n\nARGS: " + param.CommandHelp + "."
		// One for which 0 means all has a flag of its own, whose help says so.
		case param.Name == "limit" && param.Min != "0":
			limit = param.Value
		case param.Common:
			addFlag(command, param)
			command.Flags().Lookup(param.Flag).Hidden = param.Ignored || !in.env.Profile.Outcomes
		default:
			addFlag(command, param)
		}
	}
	command.RunE = func(command *cobra.Command, words []string) error {
		if dash := command.ArgsLenAtDash(); dash >= 0 && rest != nil {
			words, *rest.(*[]string) = words[:dash], words[dash:]
		}
		for _, param := range positional {
			switch value := param.Value.(type) {
			case *[]string:
				*value, words = words, nil
			case *string:
				if param.Words {
					*value, words = strings.Join(words, " "), nil
				} else if len(words) > 0 && !command.Flags().Changed(param.Flag) {
					*value, words = words[0], words[1:]
				}
			}
		}
		if err := in.chooseFormat(operation); err != nil {
			return err
		}
		if err := in.checkUsage(command, params, words); err != nil {
			return err
		}
		if limit != nil && command.Flags().Changed("limit") {
			*limit.(*int) = in.limit
		}
		return inCommandWords(in.call(command.Context(), operation, args), command, params)
	}
	return command
}

func addFlag(command *cobra.Command, param op.Param) {
	flags := command.Flags()
	_, help := placeholder(param.CommandHelp)
	switch value := param.Value.(type) {
	case *string:
		flags.StringVarP(value, param.Flag, param.Short, *value, help)
	case *bool:
		flags.BoolVar(value, param.Flag, *value, param.CommandHelp)
	case **bool:
		setTo := func(meaning bool) func(string) error {
			return func(text string) error {
				given, err := strconv.ParseBool(text)
				if err == nil && *value != nil {
					err = fmt.Errorf("give one of --%s and --%s", param.Flag, param.Opposite)
				}
				*value = new(given == meaning)
				return err
			}
		}
		flags.BoolFunc(param.Flag, param.CommandHelp, setTo(true))
		opposite := strings.Replace(param.CommandHelp, param.Flag, param.Opposite, 1)
		if opposite == param.CommandHelp {
			opposite = "the opposite of --" + param.Flag
		}
		flags.BoolFunc(param.Opposite, opposite, setTo(false))
	case *int:
		flags.IntVar(value, param.Flag, *value, help)
	case *[]string:
		flags.StringArrayVarP(value, param.Flag, param.Short, nil, help)
	}
}

// placeholder returns the last word in capitals of a help line, and the line
// with that word marked as the flag package wants it.
func placeholder(help string) (name, marked string) {
	words := strings.Fields(help)
	for i := len(words) - 1; i >= 0; i-- {
		if name = strings.TrimRight(words[i], ",;:"); name == strings.ToUpper(name) && name[0] >= 'A' && name[0] <= 'Z' {
			words[i] = "`" + name + "`" + words[i][len(name):]
			return name, strings.Join(words, " ")
		}
	}
	return "VALUE", help
}

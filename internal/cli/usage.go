package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"winnow/internal/op"
)

// checkUsage finds the mistakes that only a command line can make. Words holds
// the arguments that no parameter took.
func (in *invocation) checkUsage(command *cobra.Command, params []op.Param, words []string) error {
	flags := command.Flags()
	if len(words) > 0 {
		status := op.Misuse("unexpected argument %q", words[0])
		switch {
		case slices.ContainsFunc(params, func(param op.Param) bool { return param.Rest }):
			status.Hint = "Put -- before a command, or before the runner's arguments."
		case flags.Lookup("files") != nil:
			status.Hint = "Put --files before the changed files."
		default:
			status.Hint = "Usage: " + command.UseLine()
		}
		return status
	}
	takesZero := slices.ContainsFunc(params, func(param op.Param) bool { return param.Name == "limit" && param.Min == "0" })
	if flags.Changed("limit") && in.limit < 1 && !takesZero {
		return op.Misuse("--limit must be at least 1; got %d", in.limit)
	}
	for _, param := range params {
		// With an unset variable, --ref "$BASE" would quietly mean another base.
		if value, ok := param.Value.(*string); ok && !param.Served && *value == "" && flags.Changed(param.Flag) {
			return op.Misuse("--%s is empty; give it a value, or leave it out", param.Flag)
		}
	}
	return nil
}

// plainFlagError keeps the words of Go's parser out of the error for a flag's value.
func plainFlagError(_ *cobra.Command, err error) error {
	bad, isValue := errors.AsType[*pflag.InvalidValueError](err)
	if !isValue || !errors.Is(err, strconv.ErrSyntax) {
		return err
	}
	kind := "a whole number"
	if bad.GetFlag().NoOptDefVal != "" {
		kind = "true or false"
	}
	return fmt.Errorf("--%s must be %s; got %.100q", bad.GetFlag().Name, kind, bad.GetValue())
}

// inCommandWords makes the error for a missing argument name it as the help does.
func inCommandWords(err error, command *cobra.Command, params []op.Param) error {
	status, ok := errors.AsType[*op.Status](err)
	for _, param := range params {
		if !ok || !status.Missing || param.Name != status.Argument {
			continue
		}
		name, _ := placeholder(param.CommandHelp)
		switch {
		case param.Rest:
			name = "-- " + name
		case param.Opposite != "":
			name = "--" + param.Flag + " or --" + param.Opposite
		case !param.Positional:
			name = "--" + param.Flag + " " + name
		}
		status.Message, status.Hint = name+" is required", "Run `"+command.CommandPath()+" --help`."
	}
	return err
}

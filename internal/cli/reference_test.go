package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"winnow/internal/op"
	"winnow/internal/profile"
	"winnow/internal/testtools"
	"winnow/internal/toolbox"
)

var updateReference = flag.Bool("update-reference", false, "write docs/reference.md from the registry")

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/reference.md"
	want := reference()
	if *updateReference {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if string(testtools.Must(os.ReadFile(path))) != want {
		t.Error("docs/reference.md is out of date; run `make docs`")
	}
}

func TestEveryCommandHasATopic(t *testing.T) {
	for _, operation := range op.All() {
		if operation.Command != "" && !slices.Contains(op.Topics(), operation.Topic) {
			t.Errorf("%s is under no topic, so the help would leave it out", operation.Command)
		}
	}
}

type referencePage struct{ strings.Builder }

func (p *referencePage) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

// escaped keeps a help text from being read as markup.
var escaped = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace

func reference() string {
	var p referencePage
	root := Commands()
	p.printf("# Reference\n\nEvery command and [tool](#tools). `make docs` writes this page from the operations' declarations. [Commands](commands.md) explains the results.\n\n## Global flags\n")
	p.flags(root.PersistentFlags())
	for _, topic := range op.Topics() {
		p.printf("\n## %s\n", topic)
		for _, command := range commandsUnder(root, topic) {
			p.command(command)
		}
	}
	p.tools()
	return p.String()
}

func (p *referencePage) command(command *cobra.Command) {
	p.printf("\n### %s\n\n`%s`\n\n%s\n", command.CommandPath(), command.UseLine(), escaped(cmp.Or(command.Long, command.Short+".")))
	if len(command.Aliases) > 0 {
		p.printf("\nIts other name is `%s`.\n", strings.Join(command.Aliases, "`, `"))
	}
	p.flags(command.LocalFlags())
	for _, child := range command.Commands() {
		p.command(child)
	}
}

func (p *referencePage) flags(flags *pflag.FlagSet) {
	if flags.HasAvailableFlags() {
		p.printf("\n| Flag | Meaning |\n|---|---|\n")
	}
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, help := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
			help += " (default " + f.DefValue + ")"
		}
		p.printf("| `%s` | %s |\n", name, escaped(help))
	})
}

func (p *referencePage) tools() {
	p.printf("\n## Tools\n\nThese are what `serve-mcp` and `serve` offer to [agents](agents.md). An argument in bold is required. Each means what its command's flag does.\n")
	operations := op.All()
	for _, group := range op.Groups(profile.Of("winnow")) {
		p.printf("\n### Group %s\n\n| Tool | Command | Writes | Arguments |\n|---|---|---|---|\n", group.Name)
		for _, name := range group.Tools {
			tool := toolbox.Tool{Name: name, Operation: op.Named(operations, name)}
			schema, arguments := tool.Schema(), []string{}
			for _, argument := range schema.PropertyOrder {
				property, text := schema.Properties[argument], "`"+argument+"`"
				if slices.Contains(schema.Required, argument) {
					text = "**" + text + "**"
				}
				if text += " " + property.Type; property.Default != nil {
					text += " = `" + string(property.Default) + "`"
				}
				arguments = append(arguments, text)
			}
			writes := map[op.Effect]string{op.Reads: "no", op.Settles: "yes, once", op.Adds: "yes", op.Scripted: "if the script does"}[tool.Effect]
			p.printf("| `%s` | [%s](#winnow-%[2]s) | %s | %s |\n", name, tool.Command, writes, strings.Join(arguments, ", "))
		}
	}
}

// Package toolbox offers a profile's operations as tools: their list and schemas,
// which of them are visible, and the reply to a call. The servers add only a transport.
package toolbox

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"winnow/internal/op"
	"winnow/internal/toolgroup"
)

// A Box is one project's tools. It is safe for concurrent use.
type Box struct {
	env      *op.Env
	dir      string
	tools    []*Tool
	switches *toolgroup.Switches
	render   func(result any) string
}

// A Tool is an operation under the name that the profile gives it.
type Tool struct {
	Name string
	*op.Operation
	// roams is set if its schema lists the arguments that all of wikifier's tools take.
	roams bool
	onHub bool
}

// Description returns what a tool list says of it.
func (t *Tool) Description() string { return t.Operation.Description(t.onHub) }

// Hosted returns some tools for one request to a hub. They read no file.
func Hosted(env *op.Env, names ...string) *View {
	b, operations := &Box{env: env}, op.All()
	for _, name := range names {
		b.tools = append(b.tools, &Tool{Name: name, Operation: op.Named(operations, name), onHub: true})
	}
	return &View{Box: b, Tools: b.tools}
}

// New returns the tools of env's profile. Each call runs in a fork of env. Render
// puts a result into words. Any error is an *op.Status.
func New(ctx context.Context, env *op.Env, render func(result any) string) (*Box, error) {
	b, face, operations := &Box{env: env, render: render}, env.Profile, op.All()
	for _, group := range op.Groups(face) {
		for _, name := range group.Tools {
			if operation := op.Named(operations, cmp.Or(face.Operations[name], name)); operation != nil {
				b.tools = append(b.tools, &Tool{Name: name, Operation: operation, roams: face.Roams})
			}
		}
	}
	var err error
	if b.switches, err = env.Switches(); err != nil {
		status := op.Misuse("%v", err)
		status.Switch = true
		return nil, status
	}
	b.dir, err = env.Fork().Folder(ctx)
	return b, err
}

// Name returns the name of the profile.
func (b *Box) Name() string { return b.env.Profile.Name }

// A View is the box under one state of AGENTS.md.
type View struct {
	*Box
	// Tools lists the visible ones.
	Tools  []*Tool
	choice *toolgroup.Choice
}

// View reads AGENTS.md. That is cheap, and unlike its time and size cannot miss an edit.
func (b *Box) View() *View {
	v := &View{Box: b, choice: b.switches.Load(b.dir)}
	v.Tools = slices.DeleteFunc(slices.Clone(b.tools), func(tool *Tool) bool { return v.choice.Hidden(tool.Name) != "" })
	return v
}

// Find returns a visible tool, or nil.
func (v *View) Find(name string) *Tool { return find(v.Tools, name) }

func find(tools []*Tool, name string) *Tool {
	if at := slices.IndexFunc(tools, func(tool *Tool) bool { return tool.Name == name }); at >= 0 {
		return tools[at]
	}
	return nil
}

// Report returns the warnings about the block and then the line that names the
// groups, or nothing if no group is stated.
func (v *View) Report() (lines []string) {
	if v.choice.Summary() == "" {
		return nil
	}
	for _, warning := range v.choice.Warnings() {
		lines = append(lines, "Warning: "+warning)
	}
	return append(lines, v.choice.Summary())
}

// Instructions tells an agent how to use the tools.
func (v *View) Instructions() string {
	return strings.TrimSpace(v.env.Profile.Instructions + "\n" + strings.Join(v.Report(), "\n"))
}

// Effect returns that of a tool, even if it is hidden.
func (b *Box) Effect(name string) (effect op.Effect, known bool) {
	if tool := find(b.tools, name); tool != nil {
		return tool.Effect, true
	}
	return 0, false
}

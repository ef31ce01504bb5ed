package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"winnow/internal/collect"
	"winnow/internal/httpapi"
	"winnow/internal/mcp"
	"winnow/internal/op"
	"winnow/internal/toolbox"
)

// This file holds the commands that start the other adapters.

const mcpCommand = "serve-mcp"

func (in *invocation) mcpCommand() *cobra.Command {
	const summary = "Serve the tools to a coding agent, by MCP on standard input and output"
	return &cobra.Command{
		Use: mcpCommand, Aliases: []string{"mcp"}, Short: summary, Long: summary + ".", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// Standard output is the protocol's, even for an error.
			in.json = false
			return in.serve(command.Context(), func(ctx context.Context, box *toolbox.Box) error {
				if collect.IsTerminal(os.Stdout) {
					in.env.Note("waiting for an MCP client on standard input; `winnow init` tells your agent how to start this")
				}
				return mcp.Serve(ctx, box, command.Root().Version, os.Stdin, in.stdout)
			})
		},
	}
}

func (in *invocation) httpCommand() *cobra.Command {
	const summary = "Serve the tools over HTTP"
	command := &cobra.Command{Use: "serve", Short: summary, Long: summary + ": GET /health, GET /tools and POST /call.", Args: cobra.NoArgs}
	host := command.Flags().String("host", "127.0.0.1", "listen on this `ADDRESS`; any but a loopback one needs a token")
	port := command.Flags().Uint16("port", 8377, "listen on this `PORT`, or with 0 on any that is free")
	token := command.Flags().String("token", "", "demand this bearer `TOKEN` (default $WINNOW_SERVE_TOKEN, which other users cannot see)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		in.json = in.json || in.format == "json"
		return in.serve(command.Context(), func(ctx context.Context, box *toolbox.Box) error {
			l, err := httpapi.Listen(*host, int(*port), strings.TrimSpace(cmp.Or(*token, in.env.Getenv("WINNOW_SERVE_TOKEN"))))
			if errors.Is(err, httpapi.ErrNeedsToken) {
				return op.Misuse("other machines could reach %q, so it needs a token; set WINNOW_SERVE_TOKEN, or leave out --host", *host)
			} else if err != nil {
				return err
			}
			url := "http://" + l.Addr().String()
			if in.env.Note("serving on " + url); in.json {
				in.printJSON(in.stdout, map[string]string{"status": "serving", "url": url})
			}
			return httpapi.Serve(ctx, l, box)
		})
	}
	return command
}

// serve runs a server until it ends, or a signal comes.
func (in *invocation) serve(ctx context.Context, run func(context.Context, *toolbox.Box) error) error {
	in.prepare(&progressBar{})
	box, err := toolbox.New(ctx, &in.env, render)
	if err != nil {
		return err
	}
	for _, line := range box.View().Report() {
		in.env.Note(line)
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	return asStatus(run(ctx, box))
}

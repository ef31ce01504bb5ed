package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"winnow/internal/collect"
	"winnow/internal/httpapi"
	"winnow/internal/mcp"
	"winnow/internal/op"
	"winnow/internal/toolbox"
	"winnow/internal/version"
	"winnow/internal/web"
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
				return mcp.Serve(ctx, box, version.Current().Version, os.Stdin, in.stdout)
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

func (in *invocation) uiCommand() *cobra.Command {
	const summary = "Show the history, the change and the risks in a browser"
	command := &cobra.Command{Use: "ui", Short: summary, Long: summary + ". Only this machine can reach the pages.", Args: cobra.NoArgs}
	port := command.Flags().Uint16("port", 8379, "listen on this `PORT`; unless it is given, any other will do if that is taken")
	isQuiet := command.Flags().Bool("no-open", false, "do not open a browser")
	command.RunE = func(command *cobra.Command, _ []string) error {
		in.json = in.json || in.format == "json"
		in.prepare(&progressBar{})
		if _, err := in.env.Fork().Folder(command.Context()); err != nil {
			return err
		}
		l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
		if err != nil && !command.Flags().Changed("port") {
			l, err = net.Listen("tcp", "127.0.0.1:0")
		}
		if err != nil {
			return asStatus(fmt.Errorf("%w; choose another --port, or 0 for any that is free", err))
		}
		ctx, stop := untilSignal(command.Context())
		defer stop()
		url := "http://" + l.Addr().String()
		if in.env.Note("the dashboard is at " + url + "; Ctrl-C stops it"); in.json {
			in.printJSON(in.stdout, map[string]string{"status": "serving", "url": url})
		} else if !*isQuiet && collect.IsTerminal(in.stderr) {
			openBrowser(url)
		}
		return asStatus(web.ServeLocal(ctx, l, &in.env))
	}
	return command
}

// openBrowser does what it can. The address has been printed.
func openBrowser(url string) {
	opener := exec.Command(cmp.Or(map[string]string{"darwin": "open", "windows": "explorer"}[runtime.GOOS], "xdg-open"), url)
	// With no display, xdg-open would start a browser in this terminal.
	if (runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "") && opener.Start() == nil {
		go func() { _ = opener.Wait() }()
	}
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

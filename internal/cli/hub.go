package cli

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"winnow/internal/apikey"
	"winnow/internal/backup"
	"winnow/internal/collect"
	"winnow/internal/hub"
	"winnow/internal/identity"
	"winnow/internal/intake"
	"winnow/internal/loopback"
	"winnow/internal/op"
	"winnow/internal/storage"
	"winnow/internal/version"
)

// This file holds the commands of a hub's operator.

type hubFlags struct {
	hub.Places
	hub.Options
	listen, url, issuer, clientID string
}

func (in *invocation) hubCommand() *cobra.Command {
	const summary = "Serve a team's test history"
	f := new(hubFlags)
	// A container is set up by variables, and a URL with a password must not show in the list of processes.
	run := func(create bool, do func(context.Context, *backup.Hub, []string) error) func(*cobra.Command, []string) error {
		return func(command *cobra.Command, words []string) (err error) {
			in.prepare(&progressBar{})
			in.json = in.json || in.format == "json"
			command.Flags().VisitAll(func(flag *pflag.Flag) {
				variable := "WINNOW_HUB_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
				if value := in.env.Getenv(variable); value != "" && !flag.Changed && flag.Value.Set(value) != nil {
					err = op.Misuse("%s must be true or false", variable)
				}
			})
			if err != nil {
				return err
			}
			stores, err := f.Open(in.env.Getenv, create)
			if err == nil {
				err = errors.Join(do(command.Context(), stores, words), stores.DB.Close())
			}
			return asStatus(err)
		}
	}
	command := &cobra.Command{
		Use: "hub", Short: summary, Args: cobra.NoArgs, Long: summary + ". Each flag is also a variable, as --data is WINNOW_HUB_DATA.",
		RunE: run(true, func(ctx context.Context, stores *backup.Hub, _ []string) error { return in.serveHub(ctx, f, stores) }),
	}
	shared, own := command.PersistentFlags(), command.Flags()
	shared.StringVar(&f.Data, "data", "winnow-hub", "the `DIR` for the database and the files")
	shared.StringVar(&f.Database, "database", "", "use PostgreSQL at this `URL`, in place of SQLite")
	shared.StringVar(&f.Blobs, "blobs", "", "keep the files in this folder or s3://BUCKET/PREFIX `PLACE`")
	shared.StringVar(&f.url, "url", "", "the `URL` at which people reach the hub (default that of --listen, if it is this machine's alone)")
	shared.StringVar(&f.listen, "listen", "127.0.0.1:8378", "listen on this `ADDRESS`")
	own.BoolVar(&f.Proxied, "behind-proxy", false, "take a client's address from X-Forwarded-For")
	own.StringVar(&f.issuer, "oidc-issuer", "", "let people sign in through the provider at this `URL`")
	own.StringVar(&f.clientID, "oidc-client-id", "", "the hub's `ID` there; its secret is $WINNOW_HUB_OIDC_CLIENT_SECRET")
	own.StringVar(&f.GitHub, "github-issuer", identity.GitHub, "the `URL` that issues workflows' tokens")
	command.AddCommand(
		&cobra.Command{Use: "backup FILE", Short: "Copy all that the hub stores into a file; it may be running", Args: cobra.ExactArgs(1), RunE: run(false, in.backUp)},
		&cobra.Command{Use: "restore FILE", Short: "Fill a new hub from a backup", Args: cobra.ExactArgs(1), RunE: run(true, in.restore)},
		&cobra.Command{
			Use: "reset EMAIL", Short: "Print a link by which a user sets a new password", Args: cobra.ExactArgs(1),
			RunE: run(false, func(ctx context.Context, stores *backup.Hub, words []string) error {
				return in.resetPassword(ctx, f, stores, words[0])
			}),
		})
	return command
}

func asStatus(err error) error {
	if status, ok := errors.AsType[*op.Status](err); ok {
		return status
	} else if err != nil {
		return &op.Status{Status: op.StatusError, Message: err.Error()}
	}
	return nil
}

// intake takes the address from the flags, and never from a request, which anyone may write.
func (f *hubFlags) intake(ctx context.Context, stores *backup.Hub, address string) (*intake.Intake, error) {
	if f.url == "" && !loopback.Is(address) {
		return nil, op.Misuse("other machines could reach %s, so the hub must know its own address; add --url https://HOST", f.listen)
	}
	origin, err := apikey.Origin(cmp.Or(f.url, "http://"+address))
	if err != nil {
		return nil, op.Misuse("--url: %v", err)
	}
	return intake.New(ctx, stores.DB, stores.Blobs, origin)
}

func (in *invocation) serveHub(ctx context.Context, f *hubFlags, stores *backup.Hub) error {
	if (f.issuer == "") != (f.clientID == "") {
		return op.Misuse("--oidc-issuer and --oidc-client-id go together; give both")
	}
	l, err := net.Listen("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another --listen", err)
	}
	defer l.Close()
	// A hub keeps so little that each run would start several collections. These pages are never touched.
	defer runtime.KeepAlive(make([]byte, 64<<20))
	kept, err := f.intake(ctx, stores, l.Addr().String())
	if err != nil {
		return err
	}
	if f.issuer != "" {
		f.SignOn = &identity.Provider{Issuer: f.issuer, ClientID: f.clientID, Secret: in.env.Getenv("WINNOW_HUB_OIDC_CLIENT_SECRET"), Callback: kept.Team.Origin + "/login/callback"}
	}
	f.Version, f.MetricsToken, f.Log = version.Current().Version, in.env.Getenv("WINNOW_HUB_METRICS_TOKEN"), slog.New(slog.NewJSONHandler(in.stderr, nil))
	if collect.IsTerminal(in.stderr) {
		f.Log = slog.New(slog.NewTextHandler(in.stderr, nil))
	}
	f.Program = in.env.Profile.Name
	server := hub.New(kept, f.Options)
	link, err := kept.Team.SetUpLink(ctx)
	if err = errors.Join(err, server.Check(ctx)); err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	started := map[string]string{"status": "serving", "url": kept.Team.Origin, "listen": l.Addr().String()}
	if link != nil {
		started["setup_url"] = link.URL
	}
	if in.json {
		in.printJSON(in.stdout, started)
	} else if _, _ = fmt.Fprintln(in.stdout, "The hub is at", kept.Team.Origin); link != nil {
		_, _ = fmt.Fprintln(in.stdout, "To become its first admin, open this link within a day. It works once.\n ", link.URL)
	}
	return server.Serve(ctx, l)
}

// untilSignal returns a context that a signal ends. A second one ends the process at once.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (in *invocation) backUp(ctx context.Context, stores *backup.Hub, words []string) error {
	// Only its owner can read it, since it holds the hub's secrets.
	temp, err := os.CreateTemp(filepath.Dir(words[0]), filepath.Base(words[0])+".*.tmp")
	if err != nil {
		return fmt.Errorf("%w; %s", err, storage.Remedy(err, "check that the folder exists and is writable"))
	}
	defer os.Remove(temp.Name())
	counts, err := stores.Write(ctx, temp)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), words[0])
	}
	if storage.SyncDir(filepath.Dir(words[0])); err == nil {
		in.print(nil, &counts)
	}
	return err
}

func (in *invocation) restore(ctx context.Context, stores *backup.Hub, words []string) error {
	from, err := zip.OpenReader(words[0])
	if err != nil {
		return fmt.Errorf("read %s: %w; name a whole file that `winnow hub backup` wrote", words[0], err)
	}
	defer from.Close()
	counts, err := stores.Restore(ctx, &from.Reader)
	if err == nil {
		in.print(nil, &counts)
	}
	return err
}

func (in *invocation) resetPassword(ctx context.Context, f *hubFlags, stores *backup.Hub, email string) error {
	kept, err := f.intake(ctx, stores, f.listen)
	if err != nil {
		return err
	}
	link, err := kept.Team.ResetLink(ctx, email)
	if err == nil && in.json {
		in.printJSON(in.stdout, map[string]string{"status": op.StatusOK, "url": link.URL})
	} else if err == nil {
		_, _ = fmt.Fprintln(in.stdout, link.URL)
	}
	return err
}

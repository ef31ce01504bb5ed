package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/loopback"
	"winnow/internal/op"
	"winnow/internal/version"
	"winnow/internal/web/page"
)

// This file serves the project on this machine, whose pages can also ask the repository.

// ServeLocal answers on a loopback address until the context ends.
func ServeLocal(ctx context.Context, l net.Listener, env *op.Env) error {
	env.NoHub, env.Attended = true, true
	mux, site := http.NewServeMux(), &Site{Program: env.Profile.Name, Version: version.Current().Version, Origin: "http://" + l.Addr().String(), Local: env, Hide: error.Error}
	site.AddTo(mux)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// There is no sign-in, and another site could point its own name at this machine.
		if !loopback.Is(r.Host) {
			http.Error(w, "These pages are only for this machine; open "+site.Origin, http.StatusForbidden)
			return
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		Unsuffix(r)
		mux.ServeHTTP(w, r)
	})}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(l); ctx.Err() == nil {
		return err
	}
	return nil
}

func localScreens() []screen {
	return []screen{
		{"/change", anyone, onBoard((*board).changePage), nil},
		{"/risk", anyone, onBoard((*board).riskPage), nil},
		{"/audit", anyone, onBoard((*board).auditPage), nil},
		{"/file", anyone, onBoard((*board).filePage), nil},
		{"/files/{run}/{name}", anyone, onBoard((*board).serveKept), nil},
	}
}

// ask calls an operation, with its defaults but for what set changes.
func ask[A, R any](v *visit, name string, set func(*A)) (result R, err error) {
	operation := op.Named(op.All(), name)
	args, _ := operation.NewArgs()
	if set != nil {
		set(args.(*A))
	}
	answer, err := operation.Call(v.ctx, v.env, args)
	result, _ = answer.(R)
	return result, err
}

// explained shows on a page why an operation had no result.
func explained(p *page.Page, err error) (*page.Page, error) {
	if refused := refusalOf(err); refused != nil {
		if status, ok := errors.AsType[*op.Status](err); !ok || status.Status != op.StatusNoData {
			p.Status = int(refused.Kind)
		}
		return p.Add(&page.Table{Empty: prose(refused.Message)}), nil
	}
	return nil, err
}

// addQuarantine lists it, and gives each flake that it lacks a button.
func (b *board) addQuarantine(p *page.Page, flaky *page.Table, flakes []analytics.CostlyFlake) (*page.Page, error) {
	entries, err := ask[struct{}, []op.QuarantinedTest](b.visit, "quarantine_list", nil)
	if err != nil {
		return explained(p, err)
	}
	flaky.Head = append(flaky.Head, "Quarantine")
	for i := range flakes {
		cell := page.Button("Quarantine", "/flaky", "add", flakes[i].String())
		if at := slices.IndexFunc(entries, func(e op.QuarantinedTest) bool { return e.Test == flakes[i].String() && !e.Expired }); at >= 0 {
			cell = page.Text("until %s", entries[at].Until)
		}
		flaky.Rows[i] = append(flaky.Rows[i], page.Line{cell})
	}
	table := &page.Table{Name: "Quarantine", Head: []string{"Test", "Until", "Reason", "Action"}, Empty: prose("No test is quarantined. One that is does not fail the build for two weeks, once you commit `.winnow/quarantine.toml`.")}
	for _, e := range entries {
		until := page.Plain.Of(e.Until)
		if e.Expired {
			until = page.Bad.Of(e.Until + ", expired")
		}
		table.Row(page.Plain.Of(e.Test), until, page.Plain.Of(e.Reason), page.Button("Release", "/flaky", "remove", e.Test))
	}
	return p.Add(table), nil
}

func (v *visit) actOnQuarantine(action string) (_ string, err error) {
	switch action {
	case "add":
		_, err = ask[op.QuarantineAddArgs, any](v, "quarantine_add", func(a *op.QuarantineAddArgs) { a.Test = v.field("id") })
	case "remove":
		_, err = ask[op.QuarantineRemoveArgs, any](v, "quarantine_remove", func(a *op.QuarantineRemoveArgs) { a.Test = v.field("id") })
	default:
		err = errNoAction
	}
	return v.here(), err
}

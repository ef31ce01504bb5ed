// Package web is the pages that people and agents read: a project's history, the
// manual, and on a hub its accounts. They are made on the server, and load nothing from elsewhere.
package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"winnow/internal/op"
	"winnow/internal/refusal"
	"winnow/internal/team"
	"winnow/internal/web/page"
)

// A Site is the pages of one server. It has a Hub, or else is Local.
type Site struct {
	// Program is the name under which winnow runs, and Origin the server's address.
	Program, Version, Origin string
	// Hide logs an error that is not the visitor's, and returns what to say in its place.
	Hide func(error) string
	*Hub
	// Local is the project on this machine.
	Local *op.Env
}

// A visit is one request for a page.
type visit struct {
	*Site
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
	// user is nil unless someone has signed in. who is that user, or a key that reads.
	user *team.User
	who  *team.Actor
	// env is this visit's own copy of Local.
	env *op.Env
	// news is what an action has to say, above the page.
	news []page.Block
}

// An access says who may see a page of a hub.
type access int

const (
	anyone access = iota
	// readers takes a key too.
	readers
	people
)

// A screen is a page, and what its forms do.
type screen struct {
	path   string
	access access
	// show returns nil if it has answered by itself.
	show func(*visit) (*page.Page, error)
	// act returns where to go next, or "" to show the page again with the visit's news.
	act func(v *visit, action string) (string, error)
}

// AddTo adds the pages to a server, which must pass each request through Unsuffix.
func (s *Site) AddTo(mux *http.ServeMux) {
	guard := http.NewCrossOriginProtection()
	_ = guard.AddTrustedOrigin(s.Origin)
	screens := slices.Concat(docScreens(), boardScreens(""), localScreens())
	if s.Hub != nil {
		screens = slices.Concat(docScreens(), boardScreens("/projects/{project}"), signInScreens(), accountScreens(), projectScreens(), discoveryScreens())
	}
	for _, one := range screens {
		serve := func(w http.ResponseWriter, r *http.Request) {
			v := &visit{Site: s, ctx: r.Context(), w: w, r: r}
			if s.Local != nil {
				v.env = s.Local.Fork()
				defer v.env.Close()
			}
			v.answer(v.follow(&one, guard))
		}
		if mux.HandleFunc("GET "+one.path, serve); one.act != nil {
			mux.HandleFunc("POST "+one.path, serve)
		}
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { (&visit{Site: s, w: w, r: r}).answer(nil, errNoPage) })
}

var errNoPage = refusal.Missing.Errorf("there is no such page; check the address")

// Unsuffix turns a request for a page with ".md" into one for that page as Markdown. A folder's is "index.md".
func Unsuffix(r *http.Request) {
	escaped, ok := strings.CutSuffix(r.URL.EscapedPath(), ".md")
	if !ok || slices.ContainsFunc([]string{"/api/", "/files/", "/.well-known/"}, func(start string) bool { return strings.HasPrefix(escaped, start) }) {
		return
	}
	if escaped == "/docs" {
		escaped += "/"
	} else if escaped == "/index" || strings.HasPrefix(escaped, "/docs/") && strings.HasSuffix(escaped, "/index") {
		escaped = strings.TrimSuffix(escaped, "index")
	}
	r.URL.Path, _ = url.PathUnescape(escaped)
	r.URL.RawPath = escaped
	r.Header.Set("Accept", "text/markdown")
}

// maxForm is the size of the largest.
const maxForm = 64 << 10

func (v *visit) follow(s *screen, guard *http.CrossOriginProtection) (_ *page.Page, err error) {
	if admitted, err := v.admit(s.access); !admitted {
		return nil, err
	} else if v.r.Method != http.MethodPost {
		return s.show(v)
	}
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Now().Add(time.Minute))
	if v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxForm); guard.Check(v.r) != nil {
		return nil, refusal.Forbidden.Errorf("this form was sent from another site; open the page itself, and send it from there")
	} else if v.r.ParseForm() != nil {
		return nil, refusal.Invalid.Errorf("the form is too large, or cannot be read; load the page again")
	}
	next, failed := s.act(v, v.field("action"))
	refused := refusalOf(failed)
	if failed == nil && next != "" {
		return v.goTo(next)
	} else if failed != nil && (refused == nil || refused.Kind == refusal.TooOften) {
		return nil, failed
	}
	p, err := s.show(v)
	if p != nil && refused != nil {
		p.Status, v.news = int(refused.Kind), []page.Block{notice(page.Bad, sentence(refused.Message))}
	}
	return p, err
}

// refusalOf also takes an operation's status for one.
func refusalOf(err error) *refusal.Error {
	if status, ok := errors.AsType[*op.Status](err); ok && !status.Internal {
		return refusal.Invalid.Errorf("%s %s", sentence(status.Message), status.Hint)
	}
	return refusal.Of(err)
}

func (v *visit) answer(p *page.Page, err error) {
	if err != nil {
		refused := refusalOf(err)
		if refused == nil {
			refused = &refusal.Error{Kind: http.StatusInternalServerError, Message: v.Hide(err)}
		}
		p = &page.Page{Title: http.StatusText(int(refused.Kind)), Status: int(refused.Kind)}
		if p.Add(prose(sentence(refused.Message))); refused.Kind == refusal.Unauthorized {
			v.w.Header().Set("WWW-Authenticate", "Bearer")
		}
	} else if p == nil {
		return
	}
	switch p.Program, p.Blocks, p.Menu = v.Program, append(v.news, p.Blocks...), (page.Line{page.Link("Manual", "/docs/")}); {
	case v.user != nil:
		p.Menu = append(p.Menu, page.Link("Projects", "/"), page.Link(v.user.Name, "/account"), page.Button("Sign out", "/login", "out", ""))
	case v.Hub != nil:
		p.Menu = append(p.Menu, page.Link("Sign in", "/login"))
	default:
		p.Menu = append(p.Menu, page.Link("Dashboard", "/"))
	}
	if err := p.Serve(v.w, v.r); err != nil {
		http.Error(v.w, v.Hide(err), http.StatusInternalServerError)
	}
}

func (v *visit) goTo(address string) (*page.Page, error) {
	http.Redirect(v.w, v.r, address, http.StatusSeeOther)
	return nil, nil
}

// send answers with what is no page, and is open to any site.
func (v *visit) send(kind string, data []byte) (*page.Page, error) {
	if v.w.Header().Set("Cache-Control", "no-cache"); v.Hub != nil {
		v.w.Header().Set("Access-Control-Allow-Origin", "*")
	}
	page.ServeBytes(v.w, v.r, kind, data)
	return nil, nil
}

func (v *visit) sendJSON(kind string, value any) (*page.Page, error) {
	data, err := op.Marshal(value)
	if err != nil {
		return nil, err
	}
	return v.send(kind, data)
}

func (v *visit) field(name string) string { return v.r.PostFormValue(name) }

func (v *visit) query(name string) string { return v.r.URL.Query().Get(name) }

// bind fills a struct of op.Params from the address.
func (v *visit) bind(args any) error {
	for _, param := range op.Params(args) {
		if status := param.Parse(v.query(param.Name)); status != nil {
			return status
		}
	}
	return nil
}

// here is the page's own path, for an action that leads back to it.
func (v *visit) here() string { return cmp.Or(v.r.URL.RawPath, v.r.URL.EscapedPath()) }

// hereWith is the page's own address, with one value of its query changed or, if that is empty, removed.
func (v *visit) hereWith(name, value string) string {
	query := v.r.URL.Query()
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	return strings.TrimSuffix(v.here()+"?"+query.Encode(), "?")
}

func submit(action, label string) []page.Option { return []page.Option{{Value: action, Label: label}} }

var errNoAction = refusal.Invalid.Errorf("the form has no such action; load the page again")

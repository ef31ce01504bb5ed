// Package web is the pages that people use. They are made on the server, and load nothing from elsewhere.
package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"winnow/internal/identity"
	"winnow/internal/intake"
	"winnow/internal/refusal"
	"winnow/internal/team"
	"winnow/internal/web/page"
)

// A Hub is what the pages of a team's server need.
type Hub struct {
	*intake.Intake
	// SignOn is the team's provider, or nil. GitHub is the issuer of workflows' tokens.
	SignOn *identity.Provider
	GitHub string
	// From says who a client is, for limits on its tries.
	From func(*http.Request) string
	// Hide logs an error that is not the visitor's, and returns what to say in its place.
	Hide func(error) string
}

// A visit is one request for a page.
type visit struct {
	*Hub
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
	// user is nil unless someone has signed in.
	user *team.User
	// news is what an action has to say, above the page.
	news []page.Block
}

// A screen is a page, and what its forms do.
type screen struct {
	path   string
	isOpen bool
	// show returns nil if it has answered by itself.
	show func(*visit) (*page.Page, error)
	// act returns where to go next, or "" to show the page again with the visit's news.
	act func(v *visit, action string) (string, error)
}

// AddAccounts adds the pages by which people sign in, and manage projects and keys.
func AddAccounts(mux *http.ServeMux, h *Hub) {
	guard := http.NewCrossOriginProtection()
	_ = guard.AddTrustedOrigin(h.Team.Origin)
	for _, s := range slices.Concat(signInScreens(), accountScreens(), projectScreens()) {
		serve := func(w http.ResponseWriter, r *http.Request) {
			v := &visit{Hub: h, ctx: r.Context(), w: w, r: r}
			v.answer(v.follow(&s, guard))
		}
		if mux.HandleFunc("GET "+s.path, serve); s.act != nil {
			mux.HandleFunc("POST "+s.path, serve)
		}
	}
	mux.Handle("GET /assets/{name}", http.FileServerFS(page.Assets))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		(&visit{Hub: h, w: w, r: r}).answer(nil, refusal.Missing.Errorf("there is no such page; check the address"))
	})
}

// maxForm is the size of the largest.
const maxForm = 64 << 10

func (v *visit) follow(s *screen, guard *http.CrossOriginProtection) (_ *page.Page, err error) {
	if secret := v.cookie(sessionCookie); secret != "" {
		if v.user, err = v.Team.Session(v.ctx, secret); err != nil {
			return nil, err
		}
	}
	if v.user == nil && !s.isOpen {
		return v.goTo("/login?next=" + url.QueryEscape(v.r.URL.RequestURI()))
	} else if v.r.Method != http.MethodPost {
		return s.show(v)
	}
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Now().Add(time.Minute))
	if v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxForm); guard.Check(v.r) != nil {
		return nil, refusal.Forbidden.Errorf("this form was sent from another site; open the hub's own page, and send it from there")
	} else if v.r.ParseForm() != nil {
		return nil, refusal.Invalid.Errorf("the form is too large, or cannot be read; load the page again")
	}
	next, failed := s.act(v, v.field("action"))
	refused := refusal.Of(failed)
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

func (v *visit) answer(p *page.Page, err error) {
	if refused := refusal.Of(err); err != nil {
		refused = cmp.Or(refused, &refusal.Error{Kind: http.StatusInternalServerError})
		if refused.Message == "" {
			refused.Message = v.Hide(err)
		}
		p = &page.Page{Title: http.StatusText(int(refused.Kind)), Status: int(refused.Kind)}
		p.Add(page.Paragraph{page.Plain.Of(sentence(refused.Message))})
	} else if p == nil {
		return
	}
	if p.Blocks = append(v.news, p.Blocks...); v.user != nil {
		p.Menu = page.Line{page.Link("Projects", "/"), page.Link(v.user.Name, "/account"), page.Button("Sign out", "/login", "out", "")}
	}
	if err := p.Serve(v.w); err != nil {
		http.Error(v.w, v.Hide(err), http.StatusInternalServerError)
	}
}

func (v *visit) goTo(address string) (*page.Page, error) {
	http.Redirect(v.w, v.r, address, http.StatusSeeOther)
	return nil, nil
}

func (v *visit) field(name string) string { return v.r.PostFormValue(name) }

// here is the page's own address, for an action that leads back to it.
func (v *visit) here() string { return v.r.URL.EscapedPath() }

func (v *visit) actor() *team.Actor { return v.user.Actor() }

const (
	sessionCookie = "winnow_session"
	signOnCookie  = "winnow_sign_on"
)

func (v *visit) isSecure() bool { return strings.HasPrefix(v.Team.Origin, "https:") }

// cookieName has a prefix, where it can, that keeps other hosts of the domain from setting the cookie.
func (v *visit) cookieName(name string) string {
	if v.isSecure() {
		return "__Host-" + name
	}
	return name
}

func (v *visit) cookie(name string) string {
	if found, err := v.r.Cookie(v.cookieName(name)); err == nil {
		return found.Value
	}
	return ""
}

// setCookie removes one if it is to last no time.
func (v *visit) setCookie(name, value string, lasts time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: cmp.Or(int(lasts.Seconds()), -1), Secure: v.isSecure(), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func notice(style page.Style, text string) page.Notice {
	return page.Notice{Style: style, Line: page.Line{page.Plain.Of(text)}}
}

// sentence makes one of an error's text.
func sentence(text string) string {
	if text == "" || strings.Contains(strings.Fields(text)[0], "@") {
		return text
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

func day(t time.Time) page.Span {
	if t.IsZero() {
		return page.Faint.Of("never")
	}
	return page.Plain.Of(t.UTC().Format(time.DateOnly))
}

func submit(action, label string) []page.Option { return []page.Option{{Value: action, Label: label}} }

var errNoAction = refusal.Invalid.Errorf("the form has no such action; load the page again")

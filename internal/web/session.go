package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"winnow/internal/identity"
	"winnow/internal/intake"
	"winnow/internal/refusal"
	"winnow/internal/team"
	"winnow/internal/web/page"
)

// This file finds who visits a hub.

// A Hub is what the pages of a team's server need.
type Hub struct {
	*intake.Intake
	// SignOn is the team's provider, or nil. GitHub is the issuer of workflows' tokens.
	SignOn *identity.Provider
	GitHub string
	// From says who a client is, for limits on its tries, and KeyOf which key it has sent.
	From, KeyOf func(*http.Request) string
}

// admit reports whether a visitor may see a page. If not, it has answered or returns why.
func (v *visit) admit(needs access) (_ bool, err error) {
	if v.Hub == nil {
		return true, nil
	}
	if secret := v.cookie(sessionCookie); secret != "" {
		if v.user, err = v.Team.Session(v.ctx, secret); v.user != nil {
			v.who = v.user.Actor()
		}
	} else if key := v.KeyOf(v.r); key != "" && needs != people && v.r.Method != http.MethodPost {
		v.who, err = v.Team.Authenticate(v.ctx, key)
	}
	switch {
	case err != nil || needs == anyone || v.who != nil:
		return err == nil, err
	case page.WantsMarkdown(v.r):
		return false, refusal.Unauthorized.Errorf("this page needs a sign-in or, if it is a project's history, a key; /auth.md says how to get one")
	}
	_, err = v.goTo("/login?next=" + url.QueryEscape(v.r.URL.RequestURI()))
	return false, err
}

func (v *visit) actor() *team.Actor { return v.who }

const (
	sessionCookie = "winnow_session"
	signOnCookie  = "winnow_sign_on"
)

func (v *visit) isSecure() bool { return strings.HasPrefix(v.Origin, "https:") }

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

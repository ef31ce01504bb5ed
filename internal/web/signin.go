package web

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"winnow/internal/refusal"
	"winnow/internal/team"
	"winnow/internal/web/page"
)

// This file has the ways in: a password, the team's provider, the links that work once, and a device's code.

func signInScreens() []screen {
	return []screen{
		{"/login", anyone, (*visit).loginPage, (*visit).login},
		{"/login/provider", anyone, (*visit).startSignOn, nil},
		{"/login/callback", anyone, (*visit).finishSignOn, nil},
		{"/setup/{secret}", anyone, (*visit).setUpPage, (*visit).setUp},
		{"/join/{secret}", anyone, (*visit).joinPage, (*visit).join},
		{"/reset/{secret}", anyone, (*visit).resetPage, (*visit).reset},
		{"/device", people, (*visit).devicePage, (*visit).judgeDevice},
	}
}

// ownPath keeps a link from leading a visitor to another site once they have signed in.
func ownPath(next string) string {
	if u, err := url.Parse(next); err != nil || u.Host != "" || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

func (v *visit) enter(user *team.User, err error) (string, error) {
	if err != nil {
		return "", err
	}
	secret, err := v.Team.StartSession(v.ctx, user)
	v.setCookie(sessionCookie, secret, team.SessionTime)
	return ownPath(v.query("next")), err
}

func (v *visit) providerLink(text, next string) page.Paragraph {
	return page.Paragraph{page.Link(text, "/login/provider?next="+url.QueryEscape(next))}
}

func (v *visit) loginPage() (*page.Page, error) {
	p := &page.Page{Title: "Sign in"}
	if v.SignOn != nil {
		p.Add(v.providerLink("Sign in with your team's provider", v.query("next")))
	}
	return p.Add(page.Form{Buttons: submit("in", "Sign in"), Fields: []page.Field{
		{Name: "email", Label: "Email address", Type: "email", Fill: "username", Value: v.field("email")},
		{Name: "password", Label: "Password", Type: "password", Fill: "current-password"},
	}}, page.Paragraph{page.Faint.Of("Accounts are by invitation. Ask an admin of your organisation for a link.")}), nil
}

func (v *visit) login(action string) (string, error) {
	if action == "out" {
		v.setCookie(sessionCookie, "", 0)
		return "/login", v.Team.EndSession(v.ctx, v.cookie(sessionCookie))
	}
	return v.enter(v.Team.CheckPassword(v.ctx, v.field("email"), v.field("password"), v.From(v.r)))
}

var errNoProvider = refusal.Missing.Errorf("this hub has no provider; sign in with a password")

func (v *visit) startSignOn() (*page.Page, error) {
	if v.SignOn == nil {
		return nil, errNoProvider
	}
	address, secret, err := v.SignOn.Start(v.ctx)
	if err != nil {
		return nil, err
	}
	v.setCookie(signOnCookie, secret+"."+url.QueryEscape(v.query("next")), 10*time.Minute)
	return v.goTo(address)
}

func (v *visit) finishSignOn() (*page.Page, error) {
	if v.SignOn == nil {
		return nil, errNoProvider
	}
	secret, next, _ := strings.Cut(v.cookie(signOnCookie), ".")
	v.setCookie(signOnCookie, "", 0)
	person, err := v.SignOn.Finish(v.ctx, secret, v.query("state"), v.query("code"))
	if err == nil {
		_, err = v.enter(v.Team.Identify(v.ctx, team.Identity{Issuer: v.SignOn.Issuer, Subject: person.Subject, Name: person.Name, Email: person.Email}, v.user))
	}
	if next, _ = url.QueryUnescape(next); err != nil {
		return nil, err
	}
	return v.goTo(ownPath(next))
}

func newPassword(label string) page.Field {
	return page.Field{Name: "password", Label: label, Type: "password", Fill: "new-password", Help: fmt.Sprintf("At least %d characters.", team.MinPassword)}
}

func (v *visit) nameField() page.Field {
	return page.Field{Name: "name", Label: "Your name", Fill: "name", Value: v.field("name")}
}

func (v *visit) newcomer() team.Newcomer {
	return team.Newcomer{Email: v.field("email"), Name: v.field("name"), Password: v.field("password")}
}

func (v *visit) setUpPage() (*page.Page, error) {
	_, _, err := v.Team.Link(v.ctx, team.SetUp, v.r.PathValue("secret"))
	return (&page.Page{Title: "Set up this hub"}).Add(
		page.Paragraph{page.Text("You become its admin. Next you make a project, and invite your team.")},
		page.Form{Buttons: submit("setup", "Set up"), Fields: []page.Field{
			{Name: "organization", Label: "Your organisation", Fill: "organization", Value: v.field("organization")}, v.nameField(),
			{Name: "email", Label: "Email address", Type: "email", Fill: "username", Value: v.field("email")}, newPassword("Password"),
		}}), err
}

func (v *visit) setUp(string) (string, error) {
	return v.enter(v.Team.SetUp(v.ctx, v.r.PathValue("secret"), v.newcomer(), v.field("organization")))
}

func (v *visit) joinPage() (*page.Page, error) {
	link, organization, err := v.Team.Link(v.ctx, team.Join, v.r.PathValue("secret"))
	if err != nil {
		return nil, err
	}
	p := (&page.Page{Title: "Join " + organization}).Add(page.Paragraph{page.Text("This invitation is for "), page.Strong.Of(link.Email), page.Text(".")})
	if v.user != nil {
		return p.Add(page.Form{Buttons: submit("join", "Join")}), nil
	}
	if p.Add(page.Paragraph{page.Link("Sign in first, if you have an account", "/login?next="+url.QueryEscape(v.here()))}); v.SignOn != nil {
		p.Add(v.providerLink("Join with your team's provider", "/"))
	}
	return p.Add(page.Form{Buttons: submit("join", "Make an account"), Fields: []page.Field{v.nameField(), newPassword("Password")}}), nil
}

func (v *visit) join(string) (string, error) {
	return v.enter(v.Team.Accept(v.ctx, v.r.PathValue("secret"), v.user, v.newcomer()))
}

func (v *visit) resetPage() (*page.Page, error) {
	_, _, err := v.Team.Link(v.ctx, team.Reset, v.r.PathValue("secret"))
	return (&page.Page{Title: "Set a new password"}).Add(page.Form{Buttons: submit("reset", "Save"), Fields: []page.Field{newPassword("New password")}}), err
}

func (v *visit) reset(string) (string, error) {
	return v.enter(v.Team.ResetPassword(v.ctx, v.r.PathValue("secret"), v.field("password")))
}

func (v *visit) devicePage() (*page.Page, error) {
	p, code := &page.Page{Title: "Approve a device"}, cmp.Or(v.field("code"), v.query("code"))
	ask := page.Form{IsQuery: true, Buttons: submit("", "Continue"), Fields: []page.Field{{Name: "code", Label: "The code that winnow login shows"}}}
	if v.news != nil {
		return p, nil
	} else if code == "" {
		return p.Add(ask), nil
	}
	device, err := v.Team.Device(v.ctx, v.user, code)
	if refusal.Missing.Is(err) {
		p.Status = int(refusal.Missing)
		return p.Add(notice(page.Bad, sentence(err.Error())), ask), nil
	} else if err != nil {
		return nil, err
	}
	wish := map[team.Scope]string{team.Read: "read all your projects", team.Upload: "read one project and upload to it", team.Admin: "do all that you can, as you"}[device.Scope]
	p.Add(page.Paragraph{page.Text("A program asks to %s. Approve it only if you started it yourself, and it shows this code:", wish)}, page.Pre(device.Code))
	form := page.Form{Buttons: append(submit("approve", "Approve"), submit("deny", "Deny")...), Fields: []page.Field{{Name: "code", Type: "hidden", Value: device.Code}}}
	if device.Scope == team.Upload {
		projects, err := v.Team.Projects(v.ctx, v.actor(), "")
		if len(projects) == 0 {
			return p.Add(page.Paragraph{page.Text("You have no project yet. "), page.Link("Make one", "/"), page.Text(", and then open this page again.")}), err
		}
		choice := page.Field{Name: "project", Label: "Project"}
		for _, project := range projects {
			choice.Options = append(choice.Options, page.Option{Value: project.ID, Label: project.Organization.Name + " / " + project.Name})
		}
		form.Fields = append(form.Fields, choice)
	}
	return p.Add(form), nil
}

func (v *visit) judgeDevice(action string) (string, error) {
	err := v.Team.JudgeDevice(v.ctx, v.user, v.field("code"), action == "approve", v.field("project"))
	if err == nil && action == "approve" {
		v.news = []page.Block{notice(page.Good, "Approved. You can go back to your terminal.")}
	} else if err == nil {
		v.news = []page.Block{notice(page.Warn, "Denied. The program gets no key.")}
	}
	return "", err
}

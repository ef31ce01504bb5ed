package web

import (
	"cmp"
	"slices"
	"strconv"

	"winnow/internal/history"
	"winnow/internal/team"
	"winnow/internal/web/page"
)

// This file has the pages of a person and of their organisations.

func accountScreens() []screen {
	return []screen{
		{"/{$}", anyone, (*visit).homePage, (*visit).actAtHome},
		{"/account", people, (*visit).accountPage, (*visit).actOnAccount},
		{"/organizations/{organization}", people, (*visit).membersPage, (*visit).actOnMembers},
	}
}

// welcomePage is for one who has not signed in, and may have a key.
func (v *visit) welcomePage() (*page.Page, error) {
	p := (&page.Page{Title: "winnow hub"}).Add(page.Paragraph{page.Text(hubSummary)})
	if v.who == nil {
		return p.Add(page.Paragraph{
			page.Link("Sign in", "/login"), page.Text(" to see your projects, or read the "), page.Link("manual", "/docs/"), page.Text(". Agents start at "), page.Link("/llms.txt", "/llms.txt"), page.Text("."),
		}), nil
	}
	projects, err := v.Team.Projects(v.ctx, v.who, "")
	list, failed := v.projectTable("Projects", projects)
	return p.Add(list), cmp.Or(err, failed)
}

func (v *visit) projectTable(name string, projects []team.Project) (*page.Table, error) {
	list := &page.Table{Name: name, Head: []string{"Project", "Default branch", "Latest run (UTC)"}, Empty: page.Paragraph{page.Text("There is no project yet. An admin can make one.")}}
	for i := range projects {
		p := &projects[i]
		run, err := v.Project(p).History.Latest(v.ctx, history.RunFilter{Branch: &p.Branch, NotCoverageAlone: true})
		if err != nil {
			return list, err
		}
		state, when := page.Faint.Of("no run"), page.Span{}
		if run != nil {
			state, when = runOutcome(run), page.Plain.Of(moment(run.Started))
		}
		list.Rows = append(list.Rows, []page.Line{{page.Link(p.Name, "/projects/"+p.ID), page.Below.Of(*cmp.Or(p.Description, new("")))}, {state, page.Below.Of(p.Branch)}, {when}})
	}
	return list, nil
}

func (v *visit) homePage() (*page.Page, error) {
	if v.user == nil {
		return v.welcomePage()
	}
	organizations, err := v.Team.Organizations(v.ctx, v.actor())
	projects, failed := v.Team.Projects(v.ctx, v.actor(), "")
	p, managed := &page.Page{Title: "Projects"}, page.Field{Name: "organization", Label: "Organisation"}
	for _, o := range organizations {
		list, err := v.projectTable("Projects of "+o.Name, slices.DeleteFunc(slices.Clone(projects), func(p team.Project) bool { return p.Organization.ID != o.ID }))
		if err != nil {
			return nil, err
		}
		if p.Add(page.Heading(o.Name), list, page.Paragraph{page.Link("Members of "+o.Name, "/organizations/"+o.ID)}); o.Role == team.AdminRole {
			managed.Options = append(managed.Options, page.Option{Value: o.ID, Label: o.Name})
		}
	}
	if organizations == nil {
		p.Add(page.Paragraph{page.Text("You are in no organisation. Ask an admin for an invitation.")})
	}
	if managed.Options != nil {
		p.Add(page.Heading("New project"), page.Form{Buttons: submit("project", "Make the project"), Fields: []page.Field{managed, {Name: "name", Label: "Project's name"}}})
	}
	if v.user.IsAdmin {
		p.Add(page.Heading("New organisation"), page.Form{Buttons: submit("organization", "Make the organisation"), Fields: []page.Field{{Name: "name", Label: "Organisation's name"}}})
	}
	return p, cmp.Or(err, failed)
}

func (v *visit) actAtHome(action string) (string, error) {
	if v.user == nil {
		return "/login", nil
	} else if action == "organization" {
		_, err := v.Team.AddOrganization(v.ctx, v.actor(), v.field("name"))
		return "/", err
	}
	project, err := v.Team.AddProject(v.ctx, v.actor(), v.field("organization"), team.ProjectSettings{Name: new(v.field("name"))})
	if err != nil {
		return "", err
	}
	return "/projects/" + project.ID, nil
}

func options[T ~string](values ...T) (all []page.Option) {
	for _, value := range values {
		all = append(all, page.Option{Value: string(value), Label: string(value)})
	}
	return all
}

// keyBlocks lists the keys of a project or, with none, the user's own.
func (v *visit) keyBlocks(project string, scopes ...team.Scope) ([]page.Block, error) {
	keys, err := v.Team.Keys(v.ctx, v.actor(), project)
	list := &page.Table{Name: "Keys", Head: []string{"Name", "Key", "Scope", "Made", "Last used", "Expires", "Action"}, Empty: page.Paragraph{
		page.Text("There is no key yet. "), page.Code.Of("winnow login"), page.Text(" makes one too."),
	}}
	for _, k := range keys {
		list.Row(page.Plain.Of(k.Name), page.Code.Of(k.Hint), page.Plain.Of(string(k.Scope)), day(k.Created), day(k.Used), day(k.Expires), page.Button("Revoke", v.here(), "revoke", k.ID))
	}
	return []page.Block{page.Heading("Keys"), list, page.Form{Buttons: submit("key", "Make a key"), Fields: []page.Field{
		{Name: "name", Label: "What the key is for"}, {Name: "scope", Label: "Scope", Options: options(scopes...)},
		{Name: "days", Label: "Days until it expires", Type: "number", IsOptional: true, Help: "Leave it empty for a key that lasts until it is revoked."},
	}}}, err
}

func (v *visit) actOnKeys(project, action string) (string, error) {
	switch action {
	case "revoke":
		return v.here(), v.Team.RevokeKey(v.ctx, v.actor(), project, v.field("id"))
	case "key":
		days, err := strconv.Atoi(cmp.Or(v.field("days"), "0"))
		if err != nil {
			days = -1
		}
		key, err := v.Team.AddKey(v.ctx, v.actor(), project, team.KeyRequest{Name: v.field("name"), Scope: team.Scope(v.field("scope")), Days: days})
		if err == nil {
			v.news = []page.Block{notice(page.Good, "Copy this key now. It is not shown again."), page.Pre(key.Secret)}
		}
		return "", err
	}
	return "", errNoAction
}

func (v *visit) accountPage() (*page.Page, error) {
	keys, err := v.keyBlocks("", team.Read, team.Upload, team.Admin)
	p := (&page.Page{Title: v.user.Name}).Add(page.Paragraph{page.Plain.Of(v.user.Email)}).Add(keys...)
	if v.SignOn != nil && !v.user.HasProvider() {
		p.Add(page.Heading("Provider"), v.providerLink("Connect your team's provider to this account", v.here()))
	}
	if v.user.HasPassword() {
		p.Add(page.Heading("Password"), page.Form{Buttons: submit("password", "Change the password"), Fields: []page.Field{
			{Name: "old", Label: "Present password", Type: "password", Fill: "current-password"}, newPassword("New password"),
		}})
	}
	return p, err
}

func (v *visit) actOnAccount(action string) (string, error) {
	if action != "password" {
		return v.actOnKeys("", action)
	}
	v.news = []page.Block{notice(page.Good, "The password is changed, and every other browser is signed out.")}
	_, err := v.enter(v.user, v.Team.ChangePassword(v.ctx, v.user, v.field("old"), v.field("password"), v.From(v.r)))
	return "", err
}

func (v *visit) membersPage() (*page.Page, error) {
	o, err := v.Team.Organization(v.ctx, v.actor(), v.r.PathValue("organization"))
	if err != nil {
		return nil, err
	}
	members, err := v.Team.Members(v.ctx, v.actor(), o.ID)
	list := &page.Table{Name: "Members", Head: []string{"Name", "Email address", "Role"}}
	for i, m := range members {
		if list.Row(page.Plain.Of(m.Name), page.Plain.Of(m.Email), page.Plain.Of(string(m.Role))); o.Role == team.AdminRole {
			other := map[team.Role]team.Role{team.AdminRole: team.MemberRole, team.MemberRole: team.AdminRole}[m.Role]
			list.Rows[i] = append(list.Rows[i], page.Line{page.Button("Make "+string(other), v.here(), string(other), m.ID), page.Button("Remove", v.here(), "remove", m.ID)})
		}
	}
	p := (&page.Page{Title: "Members of " + o.Name, Trail: page.Line{page.Link("Projects", "/")}}).Add(list)
	if o.Role != team.AdminRole || err != nil {
		return p, err
	}
	list.Head = append(list.Head, "Actions")
	invitations, err := v.Team.Invitations(v.ctx, v.actor(), o.ID)
	open := &page.Table{Name: "Invitations", Head: []string{"Email address", "Role", "Expires", "Action"}}
	for _, l := range invitations {
		open.Row(page.Plain.Of(l.Email), page.Plain.Of(string(l.Role)), day(l.Expires), page.Button("Withdraw", v.here(), "withdraw", l.ID))
	}
	return p.Add(page.Heading("Invitations"), open, page.Form{Buttons: submit("invite", "Make a link"), Fields: []page.Field{
		{Name: "email", Label: "Email address", Type: "email"}, {Name: "role", Label: "Role", Options: options(team.MemberRole, team.AdminRole)},
	}}), err
}

func (v *visit) actOnMembers(action string) (string, error) {
	organization, id := v.r.PathValue("organization"), v.field("id")
	switch {
	case action == "invite":
		link, err := v.Team.Invite(v.ctx, v.actor(), organization, v.field("email"), team.Role(v.field("role")))
		if err == nil {
			v.news = []page.Block{notice(page.Good, "Send this link to "+link.Email+". It works once, within a week."), page.Pre(link.URL)}
		}
		return "", err
	case action == "withdraw":
		return v.here(), v.Team.Withdraw(v.ctx, v.actor(), organization, id)
	case action == "remove" && id == v.user.ID:
		return "/", v.Team.RemoveMember(v.ctx, v.actor(), organization, id)
	case action == "remove":
		return v.here(), v.Team.RemoveMember(v.ctx, v.actor(), organization, id)
	}
	return v.here(), v.Team.SetRole(v.ctx, v.actor(), organization, id, team.Role(action))
}

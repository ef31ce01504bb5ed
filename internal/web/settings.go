package web

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"

	"winnow/internal/analytics"
	"winnow/internal/refusal"
	"winnow/internal/team"
	"winnow/internal/web/page"
)

// This file has the pages that only a hub has of a project.

func projectScreens() []screen {
	return []screen{
		{"/projects/{project}", false, (*visit).uploadsPage, nil},
		{"/projects/{project}/uploads/{upload}", false, (*visit).uploadPage, nil},
		{"/projects/{project}/settings", false, (*visit).settingsPage, (*visit).actOnSettings},
	}
}

func (v *visit) project(scope team.Scope) (*team.Project, error) {
	return v.Team.Project(v.ctx, v.actor(), v.r.PathValue("project"), scope)
}

func trailTo(p *team.Project) page.Line {
	return page.Line{page.Link("Projects", "/"), page.Link(p.Name, "/projects/"+p.ID)}
}

func (v *visit) connecting(p *team.Project) []page.Block {
	return []page.Block{
		page.Paragraph{page.Text("Add this to "), page.Code.Of(".winnow/config.toml"), page.Text(". Then run "), page.Code.Of("winnow login"), page.Text(" and "), page.Code.Of("winnow test"), page.Text(".")},
		page.Pre(fmt.Sprintf("[hub]\nurl = %q\nproject = %q", v.Team.Origin, p.ID)),
	}
}

func (v *visit) uploadsPage() (*page.Page, error) {
	project, err := v.project(team.Read)
	if err != nil {
		return nil, err
	}
	uploads, _, err := v.Team.Uploads(v.ctx, project.Number, "", "", 50, 0)
	list := &page.Table{Name: "Uploads", Head: []string{"Upload", "Branch", "Status", "Day"}}
	for _, u := range uploads {
		list.Row(page.Link(fmt.Sprintf("%.8s", u.ID), v.here()+"/uploads/"+url.PathEscape(u.ID)), page.Plain.Of(u.Branch), page.Plain.Of(u.Status), day(u.Created))
	}
	p := (&page.Page{Title: project.Name, Trail: trailTo(project)[:1]}).Add(v.connecting(project)...).Add(list)
	if project.Organization.Role == team.AdminRole {
		p.Add(page.Paragraph{page.Link("Settings", v.here()+"/settings")})
	}
	return p, err
}

func (v *visit) uploadPage() (*page.Page, error) {
	project, err := v.project(team.Read)
	if err != nil {
		return nil, err
	}
	asked := v.Project(project)
	found, err := analytics.UploadStatus(v.ctx, asked, analytics.SessionArgs{SessionID: v.r.PathValue("upload")})
	if err != nil {
		return nil, err
	}
	s := found.Session
	p := (&page.Page{Title: fmt.Sprintf("Upload %.8s", s.ID), Trail: trailTo(project)}).Add(page.Paragraph{page.Text("Status: %s. %s", s.Status, sentence(s.Message))})
	for _, run := range found.Runs {
		p.Add(page.Paragraph{page.Text("%d passed, %d failed, %d skipped.", run.Summary.Passed, run.Summary.Failed, run.Summary.Skipped)})
	}
	files, err := asked.Files.List(v.ctx, s.ID, asked.Now)
	list := &page.Table{Name: "Files", Head: []string{"File", ">Bytes"}}
	for _, file := range files {
		list.Row(page.Link(file.Name, file.URL), page.Text("%d", file.Size))
	}
	return p.Add(list), err
}

func (v *visit) settingsPage() (*page.Page, error) {
	project, err := v.project(team.Admin)
	if err != nil {
		return nil, err
	}
	keys, err := v.keyBlocks(project.ID, team.Upload, team.Read)
	bindings, failed := v.Team.Bindings(v.ctx, v.actor(), project.ID)
	bound := &page.Table{Name: "Repositories", Head: []string{"Repository's id", "Label", "Events that may run a fork's code", "Action"}, Empty: page.Paragraph{
		page.Text("Bind a repository, and its workflows on GitHub Actions upload with no stored secret."),
	}}
	for _, b := range bindings {
		bound.Row(page.Code.Of(b.Repository), page.Plain.Of(b.Label), page.Plain.Of(map[bool]string{true: "allowed", false: "refused"}[b.AllowsForks]), page.Button("Remove", v.here(), "unbind", b.ID))
	}
	return (&page.Page{Title: "Settings", Trail: trailTo(project)}).Add(v.connecting(project)...).Add(
		page.Form{Buttons: submit("save", "Save"), Fields: []page.Field{
			{Name: "name", Label: "Name", Value: project.Name}, {Name: "description", Label: "Description", Value: *cmp.Or(project.Description, new("")), IsOptional: true},
			{Name: "branch", Label: "Default branch", Value: project.Branch, Help: "A failure is new unless this branch has it too."},
			{Name: "retention", Label: "Days to keep runs", Type: "number", Value: strconv.Itoa(project.Retention), Help: "The newest 100 are kept however old they are."},
		}}).Add(keys...).Add(
		page.Heading("Repositories"), bound, page.Form{Buttons: submit("bind", "Bind the repository"), Fields: []page.Field{
			{Name: "repository", Label: "Repository's id", Help: "gh api repos/OWNER/NAME --jq .id"}, {Name: "label", Label: "Label", IsOptional: true},
			{Name: "forks", Label: "Allow pull_request_target and workflow_run, which may run a fork's code", Type: "checkbox"},
		}},
		page.Heading("Delete the project"), page.Form{Buttons: submit("delete", "Delete it, and all its runs"), Fields: []page.Field{{Name: "confirm", Label: "Type its name to confirm"}}},
	), cmp.Or(err, failed)
}

func (v *visit) actOnSettings(action string) (string, error) {
	project, err := v.project(team.Admin)
	if err != nil {
		return "", err
	}
	switch action {
	case "save":
		days, _ := strconv.Atoi(v.field("retention"))
		v.news = []page.Block{notice(page.Good, "Saved.")}
		_, err = v.Team.ChangeProject(v.ctx, v.actor(), project.ID, team.ProjectSettings{
			Name: new(v.field("name")), Description: new(v.field("description")), Branch: new(v.field("branch")), Retention: &days,
		})
		return "", err
	case "bind":
		_, err = v.Team.Bind(v.ctx, v.actor(), project.ID, v.GitHub, team.BindingRequest{Repository: v.field("repository"), Label: v.field("label"), AllowsForks: v.field("forks") != ""})
		return v.here(), err
	case "unbind":
		return v.here(), v.Team.Unbind(v.ctx, v.actor(), project.ID, v.field("id"))
	case "delete":
		if v.field("confirm") != project.Name {
			return "", refusal.Invalid.Errorf("nothing was deleted; type the project's name as it is")
		}
		return "/", v.Team.DeleteProject(v.ctx, v.actor(), project.ID)
	}
	return v.actOnKeys(project.ID, action)
}

package web

import (
	"cmp"
	"fmt"
	"strconv"

	"winnow/internal/refusal"
	"winnow/internal/team"
	"winnow/internal/web/page"
)

// This file has the pages that only a hub has of a project.

func projectScreens() []screen {
	return []screen{
		{"/projects/{project}/uploads/{upload}", readers, onBoard((*board).uploadPage), nil},
		{"/projects/{project}/settings", people, onBoard((*board).settingsPage), (*visit).actOnSettings},
		{"/badge/{signed}/tests.svg", anyone, (*visit).serveBadge, nil},
	}
}

func (v *visit) hostedProject(scope team.Scope) (*team.Project, error) {
	return v.Team.Project(v.ctx, v.actor(), v.r.PathValue("project"), scope)
}

func (v *visit) connecting(p *team.Project) []page.Block {
	return []page.Block{
		page.Paragraph{page.Text("Add this to "), page.Code.Of(".winnow/config.toml"), page.Text(". Then run "), page.Code.Of("winnow login"), page.Text(" and "), page.Code.Of("winnow test"), page.Text(".")},
		page.Pre(fmt.Sprintf("[hub]\nurl = %q\nproject = %q", v.Origin, p.ID)),
	}
}

// uploadPage is that of the upload's run, if it has one.
func (b *board) uploadPage() (*page.Page, error) {
	u, err := b.Team.Upload(b.ctx, b.hosted.Number, b.r.PathValue("upload"))
	if err != nil {
		return nil, err
	} else if u.Status == team.Completed && u.Message == "" {
		b.r.SetPathValue("run", u.ID)
		b.r.URL.RawPath = b.runPath(u.ID)
		return b.runPage()
	}
	files, err := b.project.Files.List(b.ctx, u.ID, b.project.Now)
	said := notice(page.Warn, sentence(cmp.Or(u.Message, "its files are still coming in")))
	return b.page("/runs", "Upload of "+moment(u.Created)+" UTC").Add(said, b.fileTable(u.ID, files)), err
}

func (b *board) settingsPage() (*page.Page, error) {
	project, err := b.hostedProject(team.Admin)
	if err != nil {
		return nil, err
	}
	keys, err := b.keyBlocks(project.ID, team.Upload, team.Read)
	bindings, failed := b.Team.Bindings(b.ctx, b.actor(), project.ID)
	bound := &page.Table{Name: "Repositories", Head: []string{"Repository's id", "Label", "Events that may run a fork's code", "Action"}, Empty: page.Paragraph{
		page.Text("Bind a repository, and its workflows on GitHub Actions upload with no stored secret."),
	}}
	for _, one := range bindings {
		bound.Row(page.Code.Of(one.Repository), page.Plain.Of(one.Label), page.Plain.Of(map[bool]string{true: "allowed", false: "refused"}[one.AllowsForks]), page.Button("Remove", b.here(), "unbind", one.ID))
	}
	return b.page("/settings", "Settings").Add(b.connecting(project)...).Add(
		page.Form{Buttons: submit("save", "Save"), Fields: []page.Field{
			{Name: "name", Label: "Name", Value: project.Name}, {Name: "description", Label: "Description", Value: *cmp.Or(project.Description, new("")), IsOptional: true},
			{Name: "branch", Label: "Default branch", Value: project.Branch, Help: "A failure is new unless this branch has it too."},
			{Name: "retention", Label: "Days to keep runs", Type: "number", Value: strconv.Itoa(project.Retention), Help: "The newest 100 are kept however old they are."},
		}}).Add(keys...).Add(
		page.Heading("Repositories"), bound, page.Form{Buttons: submit("bind", "Bind the repository"), Fields: []page.Field{
			{Name: "repository", Label: "Repository's id", Help: "gh api repos/OWNER/NAME --jq .id"}, {Name: "label", Label: "Label", IsOptional: true},
			{Name: "forks", Label: "Allow pull_request_target and workflow_run, which may run a fork's code", Type: "checkbox"},
		}},
		page.Heading("Badge"), page.Paragraph{page.Text("It shows anyone who has its address whether the default branch passes.")},
		page.Pre(fmt.Sprintf("[![tests](%s%s)](%[1]s%[3]s)", b.Origin, b.badgePath(project), b.base)),
		page.Heading("Delete the project"), page.Form{Buttons: submit("delete", "Delete it, and all its runs"), Fields: []page.Field{{Name: "confirm", Label: "Type its name to confirm"}}},
	), cmp.Or(err, failed)
}

func (v *visit) actOnSettings(action string) (string, error) {
	project, err := v.hostedProject(team.Admin)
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

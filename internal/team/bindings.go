package team

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// A Binding lets the workflows of one GitHub repository upload to a project.
type Binding struct {
	ID      string `json:"id"`
	Issuer  string `json:"issuer"`
	Project string `json:"projectId"`
	BindingRequest
}

// A BindingRequest names a repository by its id, since a name can pass to a stranger.
type BindingRequest struct {
	Repository string `json:"repositoryId"`
	Label      string `json:"label,omitempty"`
	// AllowsForks admits the events that have the repository's identity and may run a fork's code.
	AllowsForks bool `json:"allowForkEvents,omitempty"`
}

func (s *Store) bindings(ctx context.Context, condition string, args ...any) ([]Binding, error) {
	return sqldb.List(ctx, s.conn(), func(b *Binding) []any {
		return []any{&b.ID, &b.Issuer, &b.Project, &b.Repository, &b.Label, &b.AllowsForks}
	}, "SELECT id, issuer, project, repository_id, label, allows_forks FROM bindings WHERE "+condition+" ORDER BY label, repository_id", args...)
}

// Bindings lists a project's.
func (s *Store) Bindings(ctx context.Context, a *Actor, project string) ([]Binding, error) {
	p, err := s.Project(ctx, a, project, Admin)
	if err != nil {
		return nil, err
	}
	return s.bindings(ctx, "project = ?", p.ID)
}

// Bind adds a binding, or changes the one that the project has for the repository.
func (s *Store) Bind(ctx context.Context, a *Actor, project, issuer string, want BindingRequest) (*Binding, error) {
	p, err := s.Project(ctx, a, project, Admin)
	if err = cmp.Or(err, checkLine("the label", want.Label, 0, 200)); err != nil {
		return nil, err
	}
	if want.Repository = strings.TrimSpace(want.Repository); want.Repository == "" || len(want.Repository) > 20 || strings.Trim(want.Repository, "0123456789") != "" {
		return nil, refusal.Invalid.Errorf("a repository's id is a number; `gh api repos/OWNER/NAME --jq .id` prints it")
	}
	b := &Binding{Issuer: issuer, Project: p.ID, BindingRequest: want}
	return b, s.write(ctx, func(tx *sqldb.Conn) error {
		b.ID, err = sqldb.One[string](ctx, tx, `INSERT INTO bindings VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT (issuer, repository_id, project) DO UPDATE SET label = excluded.label, allows_forks = excluded.allows_forks RETURNING id`,
			NewID(), p.ID, issuer, b.Repository, b.Label, b.AllowsForks)
		return err
	})
}

// Unbind also ends the keys that the binding gave.
func (s *Store) Unbind(ctx context.Context, a *Actor, project, id string) error {
	p, err := s.Project(ctx, a, project, Admin)
	if err != nil {
		return err
	}
	id = sqldb.AsText(id)
	return errors.Join(s.remove(ctx, "binding", "DELETE FROM bindings WHERE project = ? AND id = ?", p.ID, id),
		s.exec(ctx, "DELETE FROM api_keys WHERE project = ? AND binding = ? AND binding <> ''", p.ID, id))
}

// A Workflow is what a verified token of GitHub Actions says.
type Workflow struct {
	Issuer     string `json:"iss"`
	Repository string `json:"repository_id"`
	Event      string `json:"event_name"`
	Commit     string `json:"sha"`
}

// WorkflowTime is how long a workflow's key lasts.
const WorkflowTime = time.Hour

// Exchange returns a key for the project that a workflow is bound to. If there are several, one must be named.
func (s *Store) Exchange(ctx context.Context, w Workflow, project string) (*Key, error) {
	all, err := s.bindings(ctx, "issuer = ? AND repository_id = ?", sqldb.AsText(w.Issuer), sqldb.AsText(w.Repository))
	switch all = slices.DeleteFunc(all, func(b Binding) bool { return project != "" && b.Project != project }); {
	case err != nil:
		return nil, err
	case len(all) == 0:
		return nil, Grant("invalid_grant", "the repository with the id %.30s is not bound to the project; its admin can bind it in the project's settings", w.Repository)
	case len(all) > 1:
		return nil, Grant("invalid_target", "this repository is bound to several projects; name one in WINNOW_PROJECT_ID")
	case (w.Event == "pull_request_target" || w.Event == "workflow_run") && !all[0].AllowsForks:
		return nil, Grant("invalid_grant", "the event %s may run a fork's code; the project's admin can allow it in the binding", w.Event)
	}
	k := &Key{Name: "Workflow", Scope: Upload, Project: all[0].Project, binding: all[0].ID, commit: cmp.Or(sqldb.AsText(w.Commit), "unknown")}
	return k, s.write(ctx, func(tx *sqldb.Conn) error { return s.addKey(ctx, tx, k, WorkflowTime) })
}

// Trusts reports whether any project is bound to a repository of an issuer.
func (s *Store) Trusts(ctx context.Context, issuer string) (bool, error) {
	count, err := sqldb.One[int](ctx, s.conn(), "SELECT COUNT(*) FROM bindings WHERE issuer = ?", issuer)
	return count > 0, err
}

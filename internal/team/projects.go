package team

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// A Project has one history.
type Project struct {
	// Number is the history's name for it.
	Number       int64        `json:"-"`
	ID           string       `json:"id"`
	Name         string       `json:"name"`
	Description  *string      `json:"description"`
	Branch       string       `json:"defaultBranch"`
	Retention    int          `json:"retentionDays"`
	Organization Organization `json:"organization"`
	Created      time.Time    `json:"createdAt"`
	Updated      time.Time    `json:"updatedAt"`
}

const selectProjects = `SELECT p.seq, p.id, p.name, NULLIF(p.description, ''), p.default_branch, p.retention_days, p.created_at, p.updated_at,
	p.organization, COALESCE(o.name, ''), COALESCE(o.slug, ''), COALESCE(m.role, '')
	FROM projects p LEFT JOIN organizations o ON o.id = p.organization LEFT JOIN members m ON m.organization = p.organization AND m.user_id = ?`

func (p *Project) fields() []any {
	o := &p.Organization
	return []any{&p.Number, &p.ID, &p.Name, &p.Description, &p.Branch, &p.Retention, sqldb.AsTime(&p.Created), sqldb.AsTime(&p.Updated), &o.ID, &o.Name, &o.Slug, &o.Role}
}

// projects is the one place that says which an actor reaches.
func (s *Store) projects(ctx context.Context, a *Actor, column, value string) ([]Project, error) {
	query, args := selectProjects+" WHERE p.organization <> ''", []any{a.User}
	if a.User != "" || a.Project == "" {
		query += " AND m.role IS NOT NULL"
	}
	for _, bound := range [][2]string{{"p.id", a.Project}, {column, value}} {
		if bound[1] != "" {
			query, args = query+" AND "+bound[0]+" = ?", append(args, sqldb.AsText(bound[1]))
		}
	}
	return sqldb.List(ctx, s.conn(), (*Project).fields, query+" ORDER BY o.slug, p.name, p.seq", args...)
}

// Projects returns those that an actor reaches, in one organisation or with "" in any.
func (s *Store) Projects(ctx context.Context, a *Actor, organization string) ([]Project, error) {
	return s.projects(ctx, a, "p.organization", organization)
}

// Project returns one in which an actor has a scope. With no id, it is the only one that the actor reaches.
func (s *Store) Project(ctx context.Context, a *Actor, id string, scope Scope) (*Project, error) {
	if err := a.Needs(scope); err != nil {
		return nil, err
	}
	rows, err := s.projects(ctx, a, "p.id", id)
	if len(rows) > 1 {
		return nil, refusal.Invalid.Errorf("this key reaches several projects; say which by projectId, or for winnow itself by WINNOW_PROJECT_ID or [hub] project")
	}
	p, err := found("project", rows, err)
	if err == nil && scope == Admin {
		err = s.mayManage(ctx, a, p.Organization.ID)
	}
	return p, err
}

// AllProjects is for upkeep. One that was deleted has no organisation.
func (s *Store) AllProjects(ctx context.Context) ([]Project, error) {
	return sqldb.List(ctx, s.conn(), (*Project).fields, selectProjects, "")
}

// ProjectSettings is what an admin may set. A field that is nil stays as it is.
type ProjectSettings struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
	Branch      *string `json:"defaultBranch,omitempty"`
	Retention   *int    `json:"retentionDays,omitempty"`
}

// MaxRetention is in days.
const MaxRetention = 3650

func (p *Project) apply(settings ProjectSettings) error {
	p.Name, p.Branch = strings.TrimSpace(*cmp.Or(settings.Name, &p.Name)), strings.TrimSpace(*cmp.Or(settings.Branch, &p.Branch))
	p.Description, p.Retention = cmp.Or(settings.Description, p.Description, new("")), *cmp.Or(settings.Retention, &p.Retention)
	if p.Retention < 1 || p.Retention > MaxRetention {
		return refusal.Invalid.Errorf("the retention must be from 1 to %d days", MaxRetention)
	}
	return cmp.Or(checkLine("the project's name", p.Name, 1, 100), checkLine("the description", *p.Description, 0, 500), checkLine("the default branch", p.Branch, 1, 256))
}

// AddProject makes one in an organisation.
func (s *Store) AddProject(ctx context.Context, a *Actor, organization string, settings ProjectSettings) (*Project, error) {
	p := &Project{ID: NewID(), Branch: "main", Retention: 90}
	if err := cmp.Or(s.mayManage(ctx, a, organization), p.apply(settings)); err != nil {
		return nil, err
	}
	err := s.exec(ctx, `INSERT INTO projects (id, organization, name, description, default_branch, retention_days, created_at, updated_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, p.ID, organization, p.Name, *p.Description, p.Branch, p.Retention, s.now(), s.now())
	if err != nil {
		return nil, err
	}
	return s.Project(ctx, a, p.ID, Read)
}

// ChangeProject sets some of its settings.
func (s *Store) ChangeProject(ctx context.Context, a *Actor, id string, settings ProjectSettings) (*Project, error) {
	p, err := s.Project(ctx, a, id, Admin)
	if err == nil {
		err = p.apply(settings)
	}
	if err == nil {
		err = s.exec(ctx, "UPDATE projects SET name = ?, description = ?, default_branch = ?, retention_days = ?, updated_at = ? WHERE id = ?",
			p.Name, *p.Description, p.Branch, p.Retention, s.now(), p.ID)
	}
	if err != nil {
		return nil, err
	}
	return s.Project(ctx, a, p.ID, Read)
}

// DeleteProject puts one out of everyone's reach. Upkeep then removes what it held.
func (s *Store) DeleteProject(ctx context.Context, a *Actor, id string) error {
	p, err := s.Project(ctx, a, id, Admin)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *sqldb.Conn) error {
		return errors.Join(
			tx.Exec(ctx, "UPDATE projects SET organization = '', updated_at = ? WHERE id = ?", s.now(), p.ID),
			tx.Exec(ctx, "DELETE FROM api_keys WHERE project = ?", p.ID), tx.Exec(ctx, "DELETE FROM bindings WHERE project = ?", p.ID))
	})
}

// Forget removes the last trace of a deleted project.
func (s *Store) Forget(ctx context.Context, p *Project) error {
	return s.exec(ctx, "DELETE FROM projects WHERE seq = ? AND organization = ''", p.Number)
}

package team

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// A Role is a person's in an organisation. A member reads and uploads to all its
// projects, and an admin also manages them, and its people.
type Role string

// The roles.
const (
	AdminRole  Role = "admin"
	MemberRole Role = "member"
)

func (r Role) check() error {
	if r != AdminRole && r != MemberRole {
		return refusal.Invalid.Errorf("role must be admin or member; got %.100q", r)
	}
	return nil
}

// An Organization has people and projects.
type Organization struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Slug string `json:"slug"`
	// Role is the actor's.
	Role Role `json:"role,omitempty" enum:"admin member"`
}

// asPerson refuses a project's key what is about people.
func (a *Actor) asPerson(scope Scope) error {
	if a.Project != "" {
		return refusal.Forbidden.Errorf("this key is for one project; use a user's key")
	}
	return a.Needs(scope)
}

func (s *Store) organizations(ctx context.Context, a *Actor, condition string, args ...any) ([]Organization, error) {
	if err := a.asPerson(Read); err != nil {
		return nil, err
	}
	return sqldb.List(ctx, s.conn(), func(o *Organization) []any { return []any{&o.ID, &o.Name, &o.Slug, &o.Role} },
		"SELECT o.id, o.name, o.slug, m.role FROM members m JOIN organizations o ON o.id = m.organization WHERE "+condition+" m.user_id = ? ORDER BY o.slug", append(args, a.User)...)
}

// Organizations returns those that an actor is in.
func (s *Store) Organizations(ctx context.Context, a *Actor) ([]Organization, error) {
	return s.organizations(ctx, a, "")
}

// Organization returns one that an actor is in.
func (s *Store) Organization(ctx context.Context, a *Actor, id string) (*Organization, error) {
	rows, err := s.organizations(ctx, a, "o.id = ? AND", sqldb.AsText(id))
	return found("organisation", rows, err)
}

func (s *Store) mayManage(ctx context.Context, a *Actor, organization string) error {
	if err := a.asPerson(Admin); err != nil {
		return err
	}
	o, err := s.Organization(ctx, a, organization)
	if err == nil && o.Role != AdminRole {
		return refusal.Forbidden.Errorf("only an admin of %s may do that; ask one", o.Name)
	}
	return err
}

// AddOrganization is for the hub's admin, who becomes its first.
func (s *Store) AddOrganization(ctx context.Context, a *Actor, name string) (o *Organization, err error) {
	if err := a.asPerson(Admin); err != nil {
		return nil, err
	}
	err = s.write(ctx, func(tx *sqldb.Conn) error {
		if user, err := userBy(ctx, tx, "id", a.User); err != nil {
			return err
		} else if !user.IsAdmin {
			return refusal.Forbidden.Errorf("only the hub's admin may make an organisation; ask them")
		}
		o, err = s.addOrganization(ctx, tx, a.User, name)
		return err
	})
	return o, err
}

func (s *Store) addOrganization(ctx context.Context, tx *sqldb.Conn, user, name string) (*Organization, error) {
	o := &Organization{ID: NewID(), Name: strings.TrimSpace(name), Role: AdminRole}
	if err := checkLine("the organisation's name", o.Name, 1, 100); err != nil {
		return nil, err
	}
	o.Slug = strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	if taken, err := sqldb.One[int](ctx, tx, "SELECT COUNT(*) FROM organizations WHERE slug = ?", o.Slug); err != nil {
		return nil, err
	} else if taken > 0 || o.Slug == "" {
		o.Slug = strings.TrimPrefix(o.Slug+"-"+o.ID[:8], "-")
	}
	return o, errors.Join(
		tx.Exec(ctx, "INSERT INTO organizations VALUES (?, ?, ?, ?)", o.ID, o.Name, o.Slug, s.now()),
		tx.Exec(ctx, "INSERT INTO members VALUES (?, ?, ?)", user, o.ID, string(AdminRole)))
}

// A Member is a user in an organisation.
type Member struct {
	User
	Role Role `json:"role" enum:"admin member"`
}

// Members lists the people of an organisation that an actor is in.
func (s *Store) Members(ctx context.Context, a *Actor, organization string) ([]Member, error) {
	if _, err := s.Organization(ctx, a, organization); err != nil {
		return nil, err
	}
	return sqldb.List(ctx, s.conn(), func(m *Member) []any { return append(m.fields(), &m.Role) },
		"SELECT "+userColumns+", m.role FROM members m JOIN users u ON u.id = m.user_id WHERE m.organization = ? ORDER BY u.email", organization)
}

// SetRole changes a member's.
func (s *Store) SetRole(ctx context.Context, a *Actor, organization, user string, role Role) error {
	if err := cmp.Or(s.mayManage(ctx, a, organization), role.check()); err != nil {
		return err
	}
	return s.changeMember(ctx, "UPDATE members SET role = '"+string(role)+"'", organization, user)
}

// RemoveMember also ends what the user's keys reach in the organisation.
func (s *Store) RemoveMember(ctx context.Context, a *Actor, organization, user string) error {
	if err := s.mayManage(ctx, a, organization); err != nil {
		return err
	}
	return s.changeMember(ctx, "DELETE FROM members", organization, user)
}

func (s *Store) changeMember(ctx context.Context, statement, organization, user string) error {
	return s.write(ctx, func(tx *sqldb.Conn) error {
		if count, err := tx.Count(ctx, statement+" WHERE organization = ? AND user_id = ?", organization, sqldb.AsText(user)); err != nil || count == 0 {
			return cmp.Or(err, missing("member"))
		}
		admins, err := sqldb.One[int](ctx, tx, "SELECT COUNT(*) FROM members WHERE organization = ? AND role = ?", organization, string(AdminRole))
		if err == nil && admins == 0 {
			return refusal.Conflict.Errorf("an organisation needs an admin; make another first")
		}
		return err
	})
}

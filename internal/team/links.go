package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"winnow/internal/apikey"
	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// A Purpose is what a link does. It is also the start of its path.
type Purpose string

// The purposes.
const (
	SetUp Purpose = "setup"
	Join  Purpose = "join"
	Reset Purpose = "reset"
)

// A Link works once.
type Link struct {
	ID      string    `json:"id"`
	Email   string    `json:"email"`
	Role    Role      `json:"role" enum:"admin member"`
	Expires time.Time `json:"expiresAt"`
	// URL is known only when the link is made.
	URL string `json:"url,omitempty"`

	organization string
}

func (s *Store) links(ctx context.Context, c *sqldb.Conn, condition string, args ...any) ([]Link, error) {
	return sqldb.List(ctx, c, func(l *Link) []any { return []any{&l.ID, &l.Email, &l.Role, sqldb.AsTime(&l.Expires), &l.organization} },
		"SELECT id, email, role, expires_at, organization FROM links WHERE "+condition+" AND expires_at > ? ORDER BY email, id", append(args, s.now())...)
}

func (s *Store) addLink(ctx context.Context, purpose Purpose, l *Link, lasts time.Duration) (*Link, error) {
	secret := rand.Text()
	l.ID, l.URL, l.Expires = NewID(), s.Origin+"/"+string(purpose)+"/"+secret, time.UnixMilli(s.after(lasts)).UTC()
	return l, s.exec(ctx, "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", l.ID, apikey.Hash(secret), string(purpose), l.Email, l.organization, string(l.Role), l.Expires.UnixMilli())
}

func (s *Store) link(ctx context.Context, c *sqldb.Conn, purpose Purpose, secret string) (*Link, error) {
	l, err := sqldb.First(s.links(ctx, c, "purpose = ? AND hash = ?", string(purpose), apikey.Hash(secret)))
	if l == nil && err == nil {
		err = refusal.Missing.Errorf("this link has been used, or has expired; sign in, or ask for a new one")
	}
	return l, err
}

// Link returns one that is still open, and the name of the organisation that it is for.
func (s *Store) Link(ctx context.Context, purpose Purpose, secret string) (l *Link, organization string, err error) {
	if l, err = s.link(ctx, s.conn(), purpose, secret); err == nil {
		organization, err = sqldb.One[string](ctx, s.conn(), "SELECT name FROM organizations WHERE id = ?", l.organization)
	}
	return l, organization, err
}

// use calls a function with a link, in the transaction that spends it.
func (s *Store) use(ctx context.Context, purpose Purpose, secret string, do func(*sqldb.Conn, *Link) error) error {
	return s.write(ctx, func(tx *sqldb.Conn) error {
		l, err := s.link(ctx, tx, purpose, secret)
		if err == nil {
			err = do(tx, l)
		}
		if err != nil {
			return err
		}
		return tx.Exec(ctx, "DELETE FROM links WHERE purpose = ? AND email = ? AND organization = ?", string(purpose), l.Email, l.organization)
	})
}

// SetUpLink returns a link that makes the first admin, or nil if there is one.
func (s *Store) SetUpLink(ctx context.Context) (*Link, error) {
	if users, err := sqldb.One[int](ctx, s.conn(), "SELECT COUNT(*) FROM users"); users > 0 || err != nil {
		return nil, err
	}
	return s.addLink(ctx, SetUp, &Link{}, 24*time.Hour)
}

// A Newcomer is what a person gives to get an account.
type Newcomer struct{ Email, Name, Password string }

// SetUp makes the first admin, and their organisation.
func (s *Store) SetUp(ctx context.Context, secret string, who Newcomer, organization string) (*User, error) {
	user := &User{Email: who.Email, Name: who.Name, IsAdmin: true}
	return user, s.use(ctx, SetUp, secret, func(tx *sqldb.Conn, _ *Link) error {
		users, err := sqldb.One[int](ctx, tx, "SELECT COUNT(*) FROM users")
		if err == nil && users > 0 {
			return refusal.Conflict.Errorf("this hub has been set up; sign in, or ask an admin for an invitation")
		}
		if err == nil {
			err = s.enrol(ctx, tx, user, who.Password)
		}
		if err == nil {
			_, err = s.addOrganization(ctx, tx, user.ID, organization)
		}
		return err
	})
}

func (s *Store) enrol(ctx context.Context, tx *sqldb.Conn, user *User, password string) (err error) {
	if user.password, err = hashPassword(password); err != nil {
		return err
	}
	return s.addUser(ctx, tx, user)
}

// Invite returns a link by which someone joins an organisation. The hub sends no mail.
func (s *Store) Invite(ctx context.Context, a *Actor, organization, email string, role Role) (*Link, error) {
	l := &Link{Email: plainEmail(email), Role: role, organization: organization}
	if err := cmp.Or(s.mayManage(ctx, a, organization), checkEmail(l.Email), role.check()); err != nil {
		return nil, err
	}
	return s.addLink(ctx, Join, l, 7*24*time.Hour)
}

// Invitations returns those that are open.
func (s *Store) Invitations(ctx context.Context, a *Actor, organization string) ([]Link, error) {
	if err := s.mayManage(ctx, a, organization); err != nil {
		return nil, err
	}
	return s.links(ctx, s.conn(), "organization = ?", organization)
}

// Withdraw ends an invitation.
func (s *Store) Withdraw(ctx context.Context, a *Actor, organization, id string) error {
	if err := s.mayManage(ctx, a, organization); err != nil {
		return err
	}
	return s.remove(ctx, "invitation", "DELETE FROM links WHERE organization = ? AND id = ?", organization, sqldb.AsText(id))
}

// Accept takes up an invitation, for the user who is signed in or else for a new one.
func (s *Store) Accept(ctx context.Context, secret string, user *User, who Newcomer) (*User, error) {
	err := s.use(ctx, Join, secret, func(tx *sqldb.Conn, l *Link) error {
		if user == nil {
			user = &User{Email: l.Email, Name: who.Name}
			if err := s.enrol(ctx, tx, user, who.Password); err != nil {
				return err
			}
		} else if user.Email != l.Email {
			return refusal.Forbidden.Errorf("this invitation is for %s; sign out, and open it again", l.Email)
		}
		return join(ctx, tx, l, user)
	})
	return user, err
}

func join(ctx context.Context, tx *sqldb.Conn, l *Link, user *User) error {
	return errors.Join(
		tx.Exec(ctx, "INSERT INTO members VALUES (?, ?, ?) ON CONFLICT DO NOTHING", user.ID, l.organization, string(l.Role)),
		tx.Exec(ctx, "DELETE FROM links WHERE id = ?", l.ID))
}

// ResetLink returns a link by which a user sets a new password. It is for the hub's operator.
func (s *Store) ResetLink(ctx context.Context, email string) (*Link, error) {
	user, err := userBy(ctx, s.conn(), "email", plainEmail(email))
	if err != nil {
		return nil, err
	} else if user == nil {
		return nil, refusal.Missing.Errorf("no user has the address %.100q; check it, or invite them", email)
	}
	return s.addLink(ctx, Reset, &Link{Email: user.Email}, 24*time.Hour)
}

// ResetPassword ends all of the user's sessions.
func (s *Store) ResetPassword(ctx context.Context, secret, password string) (user *User, err error) {
	err = s.use(ctx, Reset, secret, func(tx *sqldb.Conn, l *Link) error {
		hash, err := hashPassword(password)
		if err == nil {
			user, err = userBy(ctx, tx, "email", l.Email)
		}
		if err != nil {
			return err
		}
		return setPassword(ctx, tx, user.ID, hash)
	})
	return user, err
}

package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/mail"
	"strings"
	"time"

	"winnow/internal/apikey"
	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// A User is a person.
type User struct {
	ID    string `json:"id"`
	Email string `json:"email"`
	Name  string `json:"name"`
	// IsAdmin lets them make organisations. It shows them no other's projects.
	IsAdmin bool `json:"-"`

	password, subject string
}

const userColumns = "u.id, u.email, u.name, u.is_admin, u.password, u.subject"

func (u *User) fields() []any {
	return []any{&u.ID, &u.Email, &u.Name, &u.IsAdmin, &u.password, &u.subject}
}

// Actor returns the user as they act in a browser.
func (u *User) Actor() *Actor { return &Actor{User: u.ID, Scope: Admin} }

// HasPassword reports whether they can sign in with one.
func (u *User) HasPassword() bool { return u.password != "" }

// HasProvider reports whether they can sign in through the team's provider.
func (u *User) HasProvider() bool { return u.subject != "" }

func userBy(ctx context.Context, c *sqldb.Conn, column, value string) (*User, error) {
	return sqldb.First(sqldb.List(ctx, c, (*User).fields, "SELECT "+userColumns+" FROM users u WHERE "+column+" = ?", sqldb.AsText(value)))
}

func plainEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

func checkEmail(email string) error {
	if address, err := mail.ParseAddress(email); err != nil || address.Address != email || checkLine("", email, 3, 254) != nil {
		return refusal.Invalid.Errorf("%.100q is not an email address; write it as NAME@HOST", email)
	}
	return nil
}

func (s *Store) addUser(ctx context.Context, tx *sqldb.Conn, u *User) error {
	u.ID, u.Email = NewID(), plainEmail(u.Email)
	u.Name = cmp.Or(strings.TrimSpace(u.Name), u.Email)
	if err := cmp.Or(checkEmail(u.Email), checkLine("the name", u.Name, 1, 254)); err != nil {
		return err
	}
	if other, err := userBy(ctx, tx, "email", u.Email); err != nil {
		return err
	} else if other != nil {
		return refusal.Conflict.Errorf("%s has an account already; sign in to it first", u.Email)
	}
	return tx.Exec(ctx, "INSERT INTO users VALUES (?, ?, ?, ?, ?, ?, ?)", u.ID, u.Email, u.Name, u.password, u.subject, u.IsAdmin, s.now())
}

// The most wrong passwords within attemptWindow, for one account and from one address.
const (
	triesPerAccount = 10
	triesPerAddress = 50
)

// CheckPassword returns the user who has an email address and a password. From is the client's address.
func (s *Store) CheckPassword(ctx context.Context, email, password, from string) (*User, error) {
	account, address := "account "+plainEmail(email), "address "+from
	if err := s.Attempt(ctx, address, triesPerAddress); err != nil {
		return nil, err
	}
	if err := s.Attempt(ctx, account, triesPerAccount); err != nil {
		return nil, err
	}
	user, err := userBy(ctx, s.conn(), "email", plainEmail(email))
	if err != nil {
		return nil, err
	}
	if !fits(password, cmp.Or(user, &User{}).password) {
		return nil, refusal.Unauthorized.Errorf("the email address or the password is wrong; try again, or ask the hub's operator for a link to set a new password")
	}
	return user, errors.Join(s.forgive(ctx, account), s.forgive(ctx, address))
}

// ChangePassword ends all of a user's sessions.
func (s *Store) ChangePassword(ctx context.Context, user *User, old, password, from string) error {
	hash, err := hashPassword(password)
	if err == nil {
		_, err = s.CheckPassword(ctx, user.Email, old, from)
	}
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *sqldb.Conn) error { return setPassword(ctx, tx, user.ID, hash) })
}

func setPassword(ctx context.Context, tx *sqldb.Conn, user, hash string) error {
	return errors.Join(tx.Exec(ctx, "UPDATE users SET password = ? WHERE id = ?", hash, user), tx.Exec(ctx, "DELETE FROM sessions WHERE user_id = ?", user))
}

// An Identity is what the team's provider says of a person.
type Identity struct {
	Issuer, Subject, Name string
	// Email is empty unless the provider has verified it.
	Email string
}

// Identify returns the user that an identity is. One that is new joins the account
// that is signed in, or else needs an invitation. An equal email address alone joins
// no account, since whoever invited that address may have made it.
func (s *Store) Identify(ctx context.Context, id Identity, signedIn *User) (user *User, err error) {
	subject := sqldb.AsText(id.Issuer + " " + id.Subject)
	err = s.write(ctx, func(tx *sqldb.Conn) error {
		if user, err = userBy(ctx, tx, "subject", subject); user != nil || err != nil {
			return err
		}
		if user = signedIn; user != nil {
			return tx.Exec(ctx, "UPDATE users SET subject = ? WHERE id = ?", subject, user.ID)
		}
		invitations, err := s.links(ctx, tx, "purpose = ? AND email = ?", string(Join), sqldb.AsText(plainEmail(id.Email)))
		if err != nil {
			return err
		} else if len(invitations) == 0 {
			return refusal.Forbidden.Errorf("no invitation is open for your verified email address; ask an admin for one. If you have a password, sign in with it and connect the provider on your account's page")
		}
		user = &User{Email: id.Email, Name: id.Name, subject: subject}
		err = s.addUser(ctx, tx, user)
		for i := 0; err == nil && i < len(invitations); i++ {
			err = join(ctx, tx, &invitations[i], user)
		}
		return err
	})
	return user, err
}

// SessionTime is how long a sign-in lasts.
const SessionTime = 30 * 24 * time.Hour

// StartSession returns the secret of a new sign-in.
func (s *Store) StartSession(ctx context.Context, user *User) (string, error) {
	secret := rand.Text()
	return secret, s.exec(ctx, "INSERT INTO sessions VALUES (?, ?, ?)", apikey.Hash(secret), user.ID, s.after(SessionTime))
}

// Session returns who has signed in with a secret, or nil.
func (s *Store) Session(ctx context.Context, secret string) (*User, error) {
	return sqldb.First(sqldb.List(ctx, s.conn(), (*User).fields,
		"SELECT "+userColumns+" FROM sessions s JOIN users u ON u.id = s.user_id WHERE s.hash = ? AND s.expires_at > ?", apikey.Hash(secret), s.now()))
}

// EndSession signs out.
func (s *Store) EndSession(ctx context.Context, secret string) error {
	return s.exec(ctx, "DELETE FROM sessions WHERE hash = ?", apikey.Hash(secret))
}

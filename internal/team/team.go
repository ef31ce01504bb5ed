// Package team stores who may do what on a hub: people, organisations, projects and
// keys, and the uploads that they send.
//
// Each method that takes an Actor checks its rights. What an actor may not see is
// reported as missing, in the same words as what does not exist.
package team

import (
	"context"
	"crypto/rand"
	"embed"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Schema is the tables of this package.
var Schema = &sqldb.Schema{Name: "the hub's database", Table: "hub_versions", Files: migrations}

// A Store is safe for concurrent use, also by many processes.
type Store struct {
	db *sqldb.DB
	// Origin is the hub's public address.
	Origin string
	Now    func() time.Time
}

// New returns the store in a database that has been migrated.
func New(db *sqldb.DB, origin string) *Store { return &Store{db, origin, time.Now} }

func (s *Store) conn() *sqldb.Conn { return &s.db.Conn }

func (s *Store) now() int64 { return s.Now().UnixMilli() }

func (s *Store) after(d time.Duration) int64 { return s.Now().Add(d).UnixMilli() }

// accountsLock is no project's number.
const accountsLock = -2

func (s *Store) write(ctx context.Context, write func(*sqldb.Conn) error) error {
	return s.db.Write(ctx, accountsLock, write)
}

// exec runs one statement as a transaction, which waits for other writers.
func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.write(ctx, func(tx *sqldb.Conn) error { return tx.Exec(ctx, query, args...) })
}

// remove runs a statement that must change a row, or else something is missing.
func (s *Store) remove(ctx context.Context, what, query string, args ...any) error {
	return s.write(ctx, func(tx *sqldb.Conn) error {
		count, err := tx.Count(ctx, query, args...)
		if err == nil && count == 0 {
			return missing(what)
		}
		return err
	})
}

// NewID returns an id that cannot be guessed.
func NewID() string { return strings.ToLower(rand.Text()[:20]) }

func missing(what string) error {
	return refusal.Missing.Errorf("there is no such %s; check its id, and that you have access to it", what)
}

// found turns the want of a row into an error.
func found[T any](what string, rows []T, err error) (*T, error) {
	if err == nil && len(rows) == 0 {
		err = missing(what)
	}
	return sqldb.First(rows, err)
}

// checkLine refuses a text that is not one line of at least and at most some characters.
func checkLine(what, text string, least, most int) error {
	if n := utf8.RuneCountInString(text); n < least || n > most || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) || least > 0 && strings.TrimSpace(text) == "" {
		return refusal.Invalid.Errorf("%s must be one line of %d to %d characters", what, least, most)
	}
	return nil
}

// A Scope is how much a key may do. Each includes those before it.
type Scope string

// The scopes.
const (
	Read   Scope = "read"
	Upload Scope = "upload"
	Admin  Scope = "admin"
)

func (s Scope) rank() int { return slices.Index([]Scope{Read, Upload, Admin}, s) }

// An Actor is who makes a request: a person who has signed in, or a key.
type Actor struct {
	// User and Project are ids. Each that is set bounds what the actor reaches.
	User, Project string
	Scope         Scope
	// Key is the key's id, if it is one. Commit is set if it is a workflow's.
	Key, Commit string
}

// Needs refuses an actor that lacks a scope.
func (a *Actor) Needs(scope Scope) error {
	if a.Scope.rank() < scope.rank() {
		return refusal.Forbidden.Errorf("this key has the scope %s, and that needs %s; use another, such as one from `winnow login --scope %[2]s`", a.Scope, scope)
	}
	return nil
}

// Secret returns a random text that all copies of the hub share.
func (s *Store) Secret(ctx context.Context, name string) (string, error) {
	if err := s.exec(ctx, "INSERT INTO secrets VALUES (?, ?) ON CONFLICT DO NOTHING", name, rand.Text()+rand.Text()); err != nil {
		return "", err
	}
	return sqldb.One[string](ctx, s.conn(), "SELECT value FROM secrets WHERE name = ?", name)
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := sqldb.One[int](ctx, s.conn(), "SELECT COUNT(*) FROM secrets")
	return err
}

// Expire removes all that has run out.
func (s *Store) Expire(ctx context.Context) error {
	for _, table := range []string{"api_keys", "sessions", "links", "devices", "attempts"} {
		// A device that polls late is told that its code has expired, and not that it is wrong.
		if err := s.exec(ctx, "DELETE FROM "+table+" WHERE expires_at < ?", s.after(-time.Hour)); err != nil {
			return err
		}
	}
	return nil
}

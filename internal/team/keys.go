package team

import (
	"cmp"
	"context"
	"strings"
	"time"

	"winnow/internal/apikey"
	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// A Key lets a program act.
type Key struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Hint  string `json:"hint"`
	Scope Scope  `json:"scope" enum:"read upload admin"`
	// User and Project are ids. A key has one of them, or both.
	User    string    `json:"userId,omitempty"`
	Project string    `json:"projectId,omitempty"`
	Created time.Time `json:"createdAt"`
	// Used is right to within usePrecision.
	Used    time.Time `json:"lastUsedAt,omitzero"`
	Expires time.Time `json:"expiresAt,omitzero"`
	// Secret is known only when the key is made.
	Secret string `json:"key,omitempty"`

	binding, commit string
}

const (
	// never is when a key expires that does not.
	never int64 = 1 << 62
	// usePrecision spares most requests a write.
	usePrecision = time.Hour
)

func (s *Store) keys(ctx context.Context, condition string, args ...any) ([]Key, error) {
	keys, err := sqldb.List(ctx, s.conn(), func(k *Key) []any {
		return []any{&k.ID, &k.Name, &k.Hint, &k.Scope, &k.User, &k.Project, sqldb.AsTime(&k.Created), sqldb.AsTime(&k.Used), sqldb.AsTime(&k.Expires), &k.commit}
	}, "SELECT id, name, hint, scope, user_id, project, created_at, used_at, expires_at, commit_sha FROM api_keys WHERE "+condition+" AND expires_at > ? ORDER BY created_at DESC, id",
		append(args, s.now())...)
	for i := range keys {
		if keys[i].Used.UnixMilli() == 0 {
			keys[i].Used = time.Time{}
		}
		if keys[i].Expires.UnixMilli() == never {
			keys[i].Expires = time.Time{}
		}
	}
	return keys, err
}

// addKey makes one that lasts some time, or with 0 until it is revoked.
func (s *Store) addKey(ctx context.Context, tx *sqldb.Conn, k *Key, lasts time.Duration) error {
	prefix, expires := apikey.User, never
	if k.Project != "" {
		prefix = apikey.Project
	}
	if lasts > 0 {
		expires = s.after(lasts)
		k.Expires = time.UnixMilli(expires).UTC()
	}
	k.ID, k.Secret, k.Created = NewID(), apikey.New(prefix, s.Origin), time.UnixMilli(s.now()).UTC()
	k.Hint = apikey.Hint(k.Secret)
	return tx.Exec(ctx, "INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
		k.ID, apikey.Hash(k.Secret), k.Hint, k.Name, k.User, k.Project, string(k.Scope), k.binding, k.commit, k.Created.UnixMilli(), expires)
}

// Authenticate returns the actor that a key is.
func (s *Store) Authenticate(ctx context.Context, secret string) (*Actor, error) {
	k, err := sqldb.First(s.keys(ctx, "hash = ?", apikey.Hash(secret)))
	if err != nil {
		return nil, err
	} else if k == nil {
		return nil, refusal.Unauthorized.Errorf("this key is unknown, revoked or expired; run `winnow login`, or make a new one on the hub")
	}
	if k.commit == "" && s.Now().Sub(k.Used) > usePrecision {
		// The request does not depend on it.
		_ = s.exec(ctx, "UPDATE api_keys SET used_at = ? WHERE id = ?", s.now(), k.ID)
	}
	return &Actor{User: k.User, Project: k.Project, Scope: k.Scope, Key: k.ID, Commit: k.commit}, nil
}

// A KeyRequest describes a new key.
type KeyRequest struct {
	Name  string `json:"name"`
	Scope Scope  `json:"scope" enum:"read upload admin"`
	// Days is how long it lasts, or 0 for no limit.
	Days int `json:"expiresInDays,omitempty"`
}

// keysOf returns the condition for the keys of a project or, with none, for the actor's own.
func (s *Store) keysOf(ctx context.Context, a *Actor, project string) (condition, id string, err error) {
	if project == "" {
		return "user_id = ?", a.User, a.asPerson(Admin)
	}
	_, err = s.Project(ctx, a, project, Admin)
	return "binding = '' AND project = ?", project, err
}

// AddKey makes a key of a project or, with none, of the actor's own.
func (s *Store) AddKey(ctx context.Context, a *Actor, project string, want KeyRequest) (*Key, error) {
	k := &Key{Name: strings.TrimSpace(want.Name), Scope: want.Scope, Project: project}
	_, _, err := s.keysOf(ctx, a, project)
	switch err = cmp.Or(err, checkLine("the key's name", k.Name, 1, 100)); {
	case err != nil:
		return nil, err
	case k.Scope.rank() < 0, k.Scope == Admin && project != "":
		return nil, refusal.Invalid.Errorf("scope must be read or upload, or for a user's key admin; got %.100q", k.Scope)
	case want.Days < 0 || want.Days > MaxRetention:
		return nil, refusal.Invalid.Errorf("a key lasts from 1 to %d days, or with 0 until it is revoked", MaxRetention)
	case project == "":
		k.User = a.User
	}
	return k, s.write(ctx, func(tx *sqldb.Conn) error { return s.addKey(ctx, tx, k, time.Duration(want.Days)*24*time.Hour) })
}

// Keys lists those of a project or, with none, the actor's own.
func (s *Store) Keys(ctx context.Context, a *Actor, project string) ([]Key, error) {
	condition, id, err := s.keysOf(ctx, a, project)
	if err != nil {
		return nil, err
	}
	return s.keys(ctx, condition, id)
}

// RevokeKey ends one that Keys lists.
func (s *Store) RevokeKey(ctx context.Context, a *Actor, project, key string) error {
	condition, id, err := s.keysOf(ctx, a, project)
	if err != nil {
		return err
	}
	return s.remove(ctx, "key", "DELETE FROM api_keys WHERE id = ? AND "+condition, sqldb.AsText(key), id)
}

// RevokeSecret ends a key for whoever holds it. One that is unknown is no error.
func (s *Store) RevokeSecret(ctx context.Context, secret string) error {
	if k, err := sqldb.First(s.keys(ctx, "hash = ?", apikey.Hash(secret))); k == nil {
		return err
	}
	return s.exec(ctx, "DELETE FROM api_keys WHERE hash = ?", apikey.Hash(secret))
}

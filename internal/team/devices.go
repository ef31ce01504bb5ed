package team

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"winnow/internal/apikey"
	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// This file is the device flow of RFC 8628.

// DeviceTime is how long a device's codes last, and PollTime how long it waits between polls.
const (
	DeviceTime = 15 * time.Minute
	PollTime   = 2 * time.Second
)

// A Device is a program that waits for a person to approve it.
type Device struct {
	// Code is what the person compares, and Secret what the program polls with.
	Code, Secret string
	Scope        Scope

	status, user, project string
	polled, expires       time.Time
}

// The statuses of a Device.
const (
	waiting  = "waiting"
	approved = "approved"
	denied   = "denied"
)

// The most devices from one address, and wrong codes from one user, within attemptWindow.
const (
	devicesPerAddress = 100
	triesPerCode      = 10
)

// plainCode ignores case and dashes.
func plainCode(code string) string {
	code = strings.NewReplacer("-", "", " ", "").Replace(strings.ToUpper(sqldb.AsText(code)))
	if len(code) != 8 {
		return code
	}
	return code[:4] + "-" + code[4:]
}

func device(ctx context.Context, c *sqldb.Conn, column, value string) (*Device, error) {
	return sqldb.First(sqldb.List(ctx, c, func(d *Device) []any {
		return []any{&d.Code, &d.Scope, &d.status, &d.user, &d.project, sqldb.AsTime(&d.polled), sqldb.AsTime(&d.expires)}
	}, "SELECT user_code, scope, status, user_id, project, polled_at, expires_at FROM devices WHERE "+column+" = ?", sqldb.AsText(value)))
}

// Grant returns an error that has one of OAuth's codes.
func Grant(code, format string, args ...any) *refusal.Error {
	refused := refusal.Invalid.Errorf(format, args...)
	refused.Code = code
	return refused
}

// StartDevice begins a sign-in for a client at an address.
func (s *Store) StartDevice(ctx context.Context, scope Scope, from string) (*Device, error) {
	if scope.rank() < 0 {
		return nil, Grant("invalid_scope", "scope must be read, upload or admin")
	}
	if err := s.Attempt(ctx, "devices "+from, devicesPerAddress); err != nil {
		return nil, err
	}
	// With no vowels, a code spells no word.
	const letters = "BCDFGHJKLMNPQRSTVWXZ"
	code := make([]byte, 8)
	_, _ = rand.Read(code)
	for i := range code {
		code[i] = letters[int(code[i])%len(letters)]
	}
	d := &Device{Code: plainCode(string(code)), Secret: rand.Text(), Scope: scope}
	return d, s.exec(ctx, "INSERT INTO devices VALUES (?, ?, ?, ?, '', '', 0, ?)", apikey.Hash(d.Secret), d.Code, string(scope), waiting, s.after(DeviceTime))
}

// Device returns the one that waits with a code, for a user to judge.
func (s *Store) Device(ctx context.Context, user *User, code string) (*Device, error) {
	if err := s.Attempt(ctx, "codes "+user.ID, triesPerCode); err != nil {
		return nil, err
	}
	d, err := device(ctx, s.conn(), "user_code", plainCode(code))
	if err != nil {
		return nil, err
	} else if d == nil || d.status != waiting || !s.Now().Before(d.expires) {
		return nil, refusal.Missing.Errorf("no device is waiting with this code; check it, or run `winnow login` again")
	}
	return d, s.forgive(ctx, "codes "+user.ID)
}

// JudgeDevice approves or denies one. A device that is to upload gets one project.
func (s *Store) JudgeDevice(ctx context.Context, user *User, code string, approves bool, project string) error {
	d, err := s.Device(ctx, user, code)
	if err != nil {
		return err
	}
	if d.status = denied; approves {
		d.status = approved
	}
	if approves && d.Scope == Upload {
		p, err := s.Project(ctx, user.Actor(), project, Upload)
		if err != nil {
			return err
		}
		d.project = p.ID
	}
	return s.remove(ctx, "device", "UPDATE devices SET status = ?, user_id = ?, project = ? WHERE user_code = ? AND status = ?", d.status, user.ID, d.project, d.Code, waiting)
}

// PollDevice returns a device's key, once.
func (s *Store) PollDevice(ctx context.Context, secret string) (k *Key, err error) {
	var refused error
	hash := apikey.Hash(secret)
	err = s.write(ctx, func(tx *sqldb.Conn) error {
		switch d, err := device(ctx, tx, "hash", hash); {
		case err != nil:
			return err
		case d == nil:
			return Grant("invalid_grant", "this code is unknown, or has been used; sign in again")
		case !s.Now().Before(d.expires):
			return Grant("expired_token", "nobody approved this code in time; sign in again")
		case d.status == denied:
			return Grant("access_denied", "the sign-in was denied")
		case d.status == waiting:
			// The time of this poll must be committed.
			if refused = Grant("authorization_pending", "the code is not approved yet"); s.Now().Sub(d.polled) < PollTime/2 {
				refused = Grant("slow_down", "poll less often")
			}
			return tx.Exec(ctx, "UPDATE devices SET polled_at = ? WHERE hash = ?", s.now(), hash)
		default:
			k = &Key{Name: "Sign-in " + d.Code, Scope: d.Scope, User: d.user, Project: d.project}
			if err := s.addKey(ctx, tx, k, 0); err != nil {
				return err
			}
			return tx.Exec(ctx, "DELETE FROM devices WHERE hash = ?", hash)
		}
	})
	if err != nil {
		return nil, err
	}
	return k, refused
}

package team

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"winnow/internal/refusal"
)

// MinPassword is the least number of characters in a password.
const MinPassword = 10

// hashing bounds the memory that sign-ins take at once.
var hashing = make(chan struct{}, 4)

// hashWith has OWASP's parameters for Argon2id. Others would need another prefix.
func hashWith(salt, password string) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	return "argon2id$" + salt + "$" + hex.EncodeToString(argon2.IDKey([]byte(norm.NFKC.String(password)), []byte(salt), 2, 19<<10, 1, 32))
}

func hashPassword(password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < MinPassword || n > 256 {
		return "", refusal.Invalid.Errorf("a password must have %d to 256 characters", MinPassword)
	}
	return hashWith(rand.Text(), password), nil
}

// fits takes as long for a user who has no password, or does not exist.
func fits(password, stored string) bool {
	salt, _, _ := strings.Cut(strings.TrimPrefix(stored, "argon2id$"), "$")
	return subtle.ConstantTimeCompare([]byte(hashWith(salt, password)), []byte(stored)) == 1
}

// Package apikey gives the form of a hub's keys. A key bears a mark of the hub that
// issued it, so that a client can tell where it may be sent.
package apikey

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
)

// The prefixes, which are those that Gaffer's clients accept.
const (
	User    = "gaf_"
	Project = "gfr_"
)

// New returns a key of the hub at an origin.
func New(prefix, origin string) string { return prefix + mark(origin) + rand.Text() }

// mark is long enough that nobody can find another address which has it.
func mark(origin string) string { return Hash(origin)[:24] }

// IsFrom reports whether the hub at an origin issued a key.
func IsFrom(key, origin string) bool {
	_, rest, _ := strings.Cut(key, "_")
	return strings.HasPrefix(rest, mark(origin))
}

// Hash returns what is stored in place of a secret that is too long to guess.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Hint returns enough of a key to tell it from others.
func Hint(key string) string {
	if len(key) < 20 {
		return "…"
	}
	return key[:4] + "…" + key[len(key)-4:]
}

// Origin returns the one spelling of a hub's address. It drops any path, since a hub has a host to itself.
func Origin(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return "", fmt.Errorf("%.100q is not a hub's address; write it as https://HOST", address)
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.Scheme + "://" + host, nil
}

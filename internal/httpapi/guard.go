package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"winnow/internal/loopback"
)

// ErrNeedsToken reports an address that other machines could reach.
var ErrNeedsToken = errors.New("needs a token")

// A Listener is an address, and the terms on which it is served.
type Listener struct {
	net.Listener
	token string
}

// Listen opens an address. Any but a loopback one needs a token, and fails with
// ErrNeedsToken before it is opened.
func Listen(host string, port int, token string) (*Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; check --host and --port", err)
	}
	if token == "" && !address.IP.IsLoopback() {
		return nil, ErrNeedsToken
	}
	l, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --host or --port, or --port 0 for any that is free", err)
	}
	return &Listener{l, token}, nil
}

// guard keeps out web pages and strangers. A page can reach a loopback address
// under its own site's name, which Host gives away, or from afar, which Origin does.
func (l *Listener) guard(next http.Handler) http.Handler {
	local := l.Addr().(*net.TCPAddr).IP.IsLoopback()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case local && !loopback.Is(r.Host):
			refuse(w, http.StatusForbidden, "the Host %.100q is not this machine; use http://%s", r.Host, l.Addr())
		case !isSameOrigin(r):
			refuse(w, http.StatusForbidden, "requests from other web pages are refused; call from a program, with no Origin")
		case l.token != "" && !bears(r, l.token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the token is missing or wrong; send Authorization: Bearer TOKEN")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isSameOrigin(r *http.Request) bool {
	if len(r.Header.Values("Origin")) == 0 {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return err == nil && origin.Host != "" && strings.EqualFold(origin.Host, r.Host)
}

func bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// The hashes are of one length, which the time then cannot tell.
	a, b := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

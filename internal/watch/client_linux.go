package watch

import (
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"winnow/internal/git"
)

const (
	// patience is how long a command waits for a sign of life. A watcher may have been suspended.
	patience = 50 * time.Millisecond
	// longestAnswer bounds the wait for the rest.
	longestAnswer = 5 * time.Second
)

// A client asks the watcher of a work tree. Once that has failed to show itself, it is asked no more.
type client struct {
	address func() *net.UnixAddr
	isThere func() bool
	gone    atomic.Bool
}

// NewClient returns the watcher of the work tree at root, which need not be running.
func NewClient(root string) git.Watcher {
	c := &client{address: sync.OnceValue(func() *net.UnixAddr { return address(root) })}
	c.isThere = sync.OnceValue(func() bool {
		conn, err := net.DialUnix("unix", nil, c.address())
		return err == nil && conn.Close() == nil
	})
	return c
}

// IsThere implements git.Watcher.
func (c *client) IsThere() bool { return c.isThere() && !c.gone.Load() }

// Scan implements git.Watcher.
func (c *client) Scan(ctx context.Context) (*git.Scan, bool) { return decodeScan(c.ask(ctx, askScan)) }

// Output implements git.Watcher.
func (c *client) Output(ctx context.Context, args []string) (string, bool) {
	if answer := c.ask(ctx, append([]string{askOutput}, args...)...); len(answer) == 1 {
		return answer[0], true
	}
	return "", false
}

// Object implements git.Watcher.
func (c *client) Object(ctx context.Context, name string) (id string, data []byte, ok bool) {
	if answer := c.ask(ctx, askObject, name); len(answer) == 2 {
		return answer[0], []byte(answer[1]), true
	}
	return "", nil, false
}

// ask returns nil if there is no answer.
func (c *client) ask(ctx context.Context, question ...string) []string {
	if c.gone.Load() {
		return nil
	}
	conn, err := net.DialUnix("unix", nil, c.address())
	if err != nil {
		c.gone.Store(true)
		return nil
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if !isOwnUser(conn) || !greets(conn, question) {
		c.gone.Store(true)
		return nil
	}
	answer, err := receive(conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.gone.Store(true)
	}
	return answer
}

// greets sends a question, and reports whether the watcher has taken it up.
func greets(conn *net.UnixConn, question []string) bool {
	if conn.SetDeadline(time.Now().Add(patience)) != nil || send(conn, question) != nil {
		return false
	}
	_, err := conn.Read(make([]byte, 1))
	return err == nil && conn.SetDeadline(time.Now().Add(longestAnswer)) == nil
}

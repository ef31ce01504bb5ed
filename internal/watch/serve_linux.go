package watch

import (
	"context"
	"net"
	"time"
)

// listen answers commands, unless another watcher of the tree does.
func (t *tracker) listen(ctx context.Context) {
	if t.listener.Load() != nil {
		return
	}
	listener, err := net.ListenUnix("unix", address(t.Root))
	if err != nil {
		return
	}
	t.listener.Store(listener)
	t.running.Go(func() {
		// Closed, it turns commands away at once, until the next round listens again.
		defer t.listener.Store(nil)
		defer func() { _ = listener.Close() }()
		for {
			conn, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			t.running.Go(func() { t.serve(ctx, conn) })
		}
	})
}

func (t *tracker) serve(ctx context.Context, conn *net.UnixConn) {
	defer func() { _ = conn.Close() }()
	if !isOwnUser(conn) || conn.SetDeadline(time.Now().Add(longestAnswer)) != nil {
		return
	}
	question, err := receive(conn)
	if err != nil || len(question) == 0 {
		return
	}
	if _, err := conn.Write([]byte{protocol}); err != nil {
		return
	}
	if answer, err := t.answer(ctx, question[0], question[1:]); err == nil {
		_ = send(conn, answer)
	}
}

func (t *tracker) answer(ctx context.Context, kind string, args []string) ([]string, error) {
	if kind == askScan {
		scan, err := t.scan(ctx)
		if err != nil {
			return nil, err
		}
		return encodeScan(scan), nil
	}
	known, err := t.currentCommits(ctx)
	switch {
	case err != nil:
		return nil, err
	case kind == askOutput:
		out, err := known.output(ctx, args)
		return []string{out}, err
	case kind == askObject && len(args) == 1:
		id, data, err := known.objects.Named(args[0])
		return []string{id, string(data)}, err
	}
	return nil, errMalformed
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// This file times other tools at the work of the table. None of them runs a test.

const (
	// peerEdits is fewer than winnow gets, since an answer can take many seconds.
	peerEdits = 5
	// peerLimit is the longest that one command may take.
	peerLimit = 3 * time.Minute
)

var errTooSlow = errors.New("unfinished after " + span(peerLimit.Seconds()))

// A peer says which tests an edit needs.
type peer struct {
	name string
	argv func(edit) []string
}

func (b *bench) measurePeers(s *subject) error {
	modules, err := filepath.Abs(filepath.Join(".cache", "tools", "node_modules"))
	if err != nil {
		return err
	}
	peers := []peer{{"`winnow affected`", func(edit) []string { return []string{b.winnow, "affected", "--json"} }}}
	switch {
	case s.share(".go") > 0.5:
		peers = append(peers, peer{"`go list -deps -test`", func(edit) []string { return goList(s) }})
	case s.share(".ts", ".tsx", ".js") > 0.5:
		if peers, err = withNodePeers(peers, s, modules); err != nil {
			return err
		}
	}
	if b.chisel != "" {
		start := time.Now()
		switch err := limited(s.dir, b.chisel, "analyze", "--json", "--storage-dir", s.dir+".chisel"); {
		case errors.Is(err, errTooSlow):
			b.others.set("Chisel's `analyze`", s, "%v", err)
		case err != nil:
			return err
		default:
			b.others.set("Chisel's `analyze`", s, "%s", span(time.Since(start).Seconds()))
			peers = append(peers, peer{"Chisel's `diff-impact`", func(edit) []string {
				return []string{b.chisel, "diff-impact", "--json", "--storage-dir", s.dir + ".chisel"}
			}})
		}
	}
	for _, p := range peers {
		if err := b.timePeer(s, p); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

func (b *bench) timePeer(s *subject, p peer) error {
	var times, ratios []float64
	err := afterEdits(s, peerEdits, func(e edit) error {
		_, took, ratio, err := inTurns(1, quietly(s.dir, "git", "status"), func() error { return limited(s.dir, p.argv(e)...) })
		times, ratios = append(times, took), append(ratios, ratio)
		return err
	})
	if errors.Is(err, errTooSlow) {
		b.others.set(p.name, s, "%v", errTooSlow)
		return nil
	} else if err == nil {
		b.others.set(p.name, s, "%.1f× (%s)", quantile(ratios, 0.5), span(quantile(times, 0.5)))
	}
	return err
}

func limited(dir string, argv ...string) error {
	ctx, stop := context.WithTimeout(context.Background(), peerLimit)
	defer stop()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, command(dir, argv...).Env, time.Second
	out, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return errTooSlow
	} else if err != nil {
		return fmt.Errorf("%s: %w: %.2000s", strings.Join(argv, " "), err, out)
	}
	return nil
}

// goList gives the import graph, which a script would still have to search.
func goList(s *subject) []string {
	argv := []string{"go", "list", "-deps", "-test", "-f", "{{.ImportPath}} {{.Deps}}"}
	if module, _ := os.ReadFile(filepath.Join(s.dir, "go.mod")); strings.HasPrefix(string(module), "module std\n") {
		// Only the toolchain's own copy can be listed as these modules.
		return append([]string{"env", "-C", "/"}, append(argv, "std", "cmd")...)
	}
	return append(argv, "./...")
}

// withNodePeers gives Vitest and Jest settings of their own, so that the subject's packages need not be installed.
func withNodePeers(peers []peer, s *subject, modules string) ([]peer, error) {
	vitest, jest := s.dir+".vitest.mjs", s.dir+".jest.json"
	err := errors.Join(
		os.WriteFile(vitest, fmt.Appendf(nil, `export default {root: %q, cacheDir: %q, esbuild: {tsconfigRaw: "{}"}, test: {include: ["**/{test,*.test,*.spec}.ts"]}}`, s.dir, s.dir+".vite"), 0o644),
		os.WriteFile(jest, fmt.Appendf(nil, `{"rootDir": %q, "cacheDirectory": %q, "testRegex": "[./](test|spec)\\.ts$", "transform": {}}`, s.dir, s.dir+".jest"), 0o644),
	)
	// vitest related would run the tests too. This finds the same files, from git's list of changes.
	return append(peers, peer{"`vitest related`, listing only", func(edit) []string {
		return []string{filepath.Join(modules, ".bin", "vitest"), "list", "--filesOnly", "--changed", "--config", vitest}
	}}, peer{"`jest --findRelatedTests`", func(e edit) []string {
		return []string{filepath.Join(modules, ".bin", "jest"), "--config", jest, "--listTests", "--findRelatedTests", e.path}
	}}), err
}

package cli

import (
	"cmp"

	"winnow/internal/backup"
	"winnow/internal/op"
)

func (p page) teamResult(result any) {
	switch r := result.(type) {
	case *op.SignIn:
		if r.Status == op.StatusSignedOut {
			p.line("Signed out of %s.", r.URL)
			return
		}
		p.line("Signed in to %s, for %s. The key is in %s.", r.URL, cmp.Or(r.Folder, "all projects"), r.File)
		if r.Folder != "" && r.Project != "" {
			p.line("\nSo that your team and CI find the hub, add this to .winnow/config.toml:\n\n[hub]\nurl = %q\nproject = %q", r.URL, r.Project)
		}
	case *op.Uploaded:
		p.line("Uploaded %s: %s", op.Plural(r.Files, "file"), r.URL)
	case *op.Sync:
		if p.sent(r); r.Purged > 0 {
			p.line("Dropped %s from the queue.", op.Plural(r.Purged, "run"))
		}
		if r.Elsewhere > 0 {
			p.line("Queued for another hub or project: %s.", op.Plural(r.Elsewhere, "run"))
		}
		if r.Synced+r.Pending+r.Exhausted+r.Purged+r.Elsewhere == 0 {
			p.line("No run waits for the hub.")
		}
	case *backup.Counts:
		p.line("Copied %s and %s.", op.Plural(r.Rows, "row"), op.Plural(r.Blobs, "blob"))
	}
}

func (p page) sent(s *op.Sync) {
	if s.Synced > 0 {
		p.line("Sent %s to the hub: %s", op.Plural(s.Synced, "run"), s.URLs[len(s.URLs)-1])
	}
	if s.Pending > 0 {
		p.line("Queued for the hub: %s.", op.Plural(s.Pending, "run"))
	}
	if s.Exhausted > 0 {
		p.line("The hub keeps refusing %s; run `winnow sync` with --retry-exhausted or --purge-exhausted.", op.Plural(s.Exhausted, "run"))
	}
}

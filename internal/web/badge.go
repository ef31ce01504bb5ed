package web

import (
	"fmt"
	"strings"

	"winnow/internal/history"
	"winnow/internal/team"
	"winnow/internal/web/page"
)

// badgePath is signed, since a README shows it to people who have no account, and a project's id is no secret.
func (v *visit) badgePath(p *team.Project) string {
	return "/badge/" + v.Sign(badgeClaim+p.ID) + "/tests.svg"
}

const badgeClaim = "project-"

const badge = `<svg xmlns="http://www.w3.org/2000/svg" width="106" height="20" role="img" aria-label="tests: %[1]s"><title>tests: %[1]s</title>` +
	`<rect width="106" height="20" rx="3" fill="%[2]s"/><path d="M3 0h39v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444"/>` +
	`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle"><text x="21" y="14">tests</text><text x="74" y="14">%[1]s</text></g></svg>`

// serveBadge shows the default branch's latest run that had no uncommitted edits.
func (v *visit) serveBadge() (*page.Page, error) {
	id, ok := strings.CutPrefix(v.Verify(v.r.PathValue("signed")), badgeClaim)
	if !ok {
		return nil, errNoPage
	}
	p, err := v.Team.Project(v.ctx, &team.Actor{Project: id, Scope: team.Read}, id, team.Read)
	if err != nil {
		return nil, err
	}
	word, colour := "no runs", "#666"
	switch run, err := v.Project(p).History.Latest(v.ctx, history.RunFilter{Branch: &p.Branch, Clean: true, NotCoverageAlone: true}); {
	case err != nil:
		return nil, err
	case run != nil && run.Green:
		word, colour = "passing", "#1a7f37"
	case run != nil:
		word, colour = "failing", "#c62828"
	}
	return v.send("image/svg+xml", fmt.Appendf(nil, badge, word, colour))
}

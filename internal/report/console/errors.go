package console

import (
	"slices"
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/report"
)

// An Error is one of several that a test had, as in its body and its teardown.
type Error struct {
	Message string `json:"message"`
	Detail  string `json:"detail"`
}

// AddErrors gives a failed test its later errors. Those of another kind join the
// first in one line, so that a known failure cannot stand for a new one.
func AddErrors(c *report.Case, later ...Error) {
	if len(later) == 0 {
		return
	}
	var kinds, lines, details []string
	for _, e := range append([]Error{{c.Message, c.Detail}}, later...) {
		kind, line := errtext.Kind(e.Message, e.Detail), errtext.Headline(e.Message, e.Detail)
		if kind != "" && !slices.Contains(kinds, kind) {
			kinds, lines = append(kinds, kind), append(lines, line)
		}
		if !strings.Contains(e.Detail, line) {
			e.Detail = strings.TrimSpace(e.Message + "\n" + e.Detail)
		}
		details = append(details, e.Detail)
	}
	for i := range details {
		details[i] = report.Cap(details[i], max(report.MaxDetail/len(details), 1<<10))
	}
	if c.Detail = strings.Join(details, "\n\n"); len(kinds) < 2 {
		return
	}
	// A kind is short, and the last error has to fit in it too.
	if len(lines) > 3 {
		lines = slices.Delete(lines, 2, len(lines)-1)
	}
	room := 90 / (len(lines) - 1)
	for i := range len(lines) - 1 {
		if len(lines[i]) > room {
			// Values of changing length would move the cut, and a kind has none.
			if lines[i] = kinds[i]; len(kinds[i]) > room {
				lines[i] = strings.ToValidUTF8(kinds[i][:room], "") + "…"
			}
		}
	}
	c.Message = strings.Join(lines, "; then ")
}

// addError takes in an error that a runner printed for a test, perhaps twice.
func addError(c *report.Case, message, text string) {
	if c.Detail == "" {
		c.Message, c.Detail = message, text
	} else if !strings.Contains(c.Detail, text) {
		AddErrors(c, Error{message, text})
	}
}

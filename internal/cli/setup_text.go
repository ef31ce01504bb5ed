package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"winnow/internal/op"
)

// setupResult prints a result that is about the set-up.
func (p page) setupResult(result any) {
	switch r := result.(type) {
	case *op.Diagnosis:
		p.diagnosis(r)
	case []op.Setting:
		p.settings(r)
	case *op.HookInstall:
		p.hookInstall(r)
	}
}

func (p page) diagnosis(d *op.Diagnosis) {
	styles, count, width := map[string]style{op.StatusOK: green, op.CheckWarn: yellow, op.CheckFail: red}, map[string]int{}, 0
	for _, check := range d.Checks {
		count[check.Status]++
		width = max(width, len(check.Name))
	}
	for _, check := range d.Checks {
		status, name := check.Status, check.Name
		// git's messages may have several lines.
		for line := range strings.SplitSeq(check.Message, "\n") {
			p.cells(styles[status].of("%-6s", status), plain.of("%-*s  %s", width, name, line))
			status, name = "", ""
		}
		if check.Hint != "" {
			p.cells(plain.of("%*s", width+8, ""), bold.of("%s", check.Hint))
		}
	}
	if count[op.StatusOK] == len(d.Checks) {
		p.line("\nAll is well.")
	} else {
		p.line("\n%s, %s.", op.Plural(count[op.CheckFail], "failure"), op.Plural(count[op.CheckWarn], "warning"))
	}
}

// settings puts the value last, since it may be long, and must not be cut.
func (p page) settings(all []op.Setting) {
	var rows [][]cell
	for _, setting := range all {
		rows = append(rows, []cell{plain.of("%s", setting.Key), faint.of("%s", setting.Source), plain.of("%s", settingText(setting.Value))})
	}
	p.table("KEY|SOURCE|VALUE", rows)
}

func settingText(value any) string {
	switch value := value.(type) {
	case string, int:
		return fmt.Sprint(value)
	}
	var out strings.Builder
	_ = writeJSON(&out, value, false)
	return strings.TrimSpace(out.String())
}

func (p page) hookInstall(r *op.HookInstall) {
	if r.HooksWritten == nil {
		block, _ := json.MarshalIndent(r, "", "  ")
		p.line("%s", block)
		return
	}
	if len(r.Added) > 0 {
		p.line("Added hooks for %s.", strings.Join(r.Added, ", "))
	}
	if len(r.Updated) > 0 {
		p.line("Updated the hooks for %s.", strings.Join(r.Updated, ", "))
	}
	if len(r.Added)+len(r.Updated) == 0 {
		p.line("The hooks are already in %s.", r.File)
		return
	}
	p.line("Wrote %s. Start a new Claude Code session to use it.", r.File)
}

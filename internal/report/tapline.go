package report

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"winnow/internal/text/ascii"
)

// parseTAPPlan reads "1..N", which a comment may follow.
func parseTAPPlan(line string) (int, bool) {
	rest, ok := strings.CutPrefix(line, "1..")
	if !ok {
		return 0, false
	}
	rest, _, _ = strings.Cut(rest, "#")
	n, err := strconv.ParseUint(strings.TrimSpace(rest), 10, 31)
	return int(n), err == nil
}

// parseTAPPoint reads "[not] ok [number] [-] [description] [# directive]".
func parseTAPPoint(line string) (c Case, ok bool) {
	line, failed := strings.CutPrefix(line, "not ")
	line, ok = strings.CutPrefix(line, "ok")
	if !ok || line != "" && !strings.ContainsRune(" \t-#", rune(line[0])) {
		return c, false
	}
	if failed {
		c.Status = Failed
	}
	line = strings.TrimSpace(line)
	if rest := strings.TrimLeft(line, "0123456789"); rest == "" || strings.ContainsRune(" \t-#", rune(rest[0])) {
		line = strings.TrimSpace(rest)
	}
	line, isBraced := strings.CutSuffix(strings.TrimPrefix(line, "-"), " {")
	var name []byte
	for i := 0; i < len(line); i++ {
		if line[i] == '\\' && ascii.HasAnyPrefix(line[i+1:], "#", `\`) {
			i++
		} else if line[i] == '#' && c.tapDirective(strings.TrimSpace(line[i+1:min(i+64, len(line))])) {
			break
		}
		name = append(name, line[i])
	}
	if c.Name = strings.TrimSpace(string(name)); isBraced {
		c.Name += " {"
	}
	return c, true
}

// tapDirective applies what follows a "#", and reports whether it is a directive.
func (c *Case) tapDirective(text string) bool {
	text = strings.ToLower(text)
	if value, ok := strings.CutPrefix(text, "time="); ok {
		d, _ := time.ParseDuration(value)
		c.Duration = duration(float64(d), 1)
		return true
	}
	// "SKIPPED" is a directive, but a word that starts with "todo" is not.
	if rest, isTodo := strings.CutPrefix(text, "todo"); strings.HasPrefix(text, "skip") || isTodo && (rest == "" || rest[0] < 'a' || rest[0] > 'z') {
		c.Status = Skipped
		return true
	}
	return false
}

// describe fills in a point from its diagnostics, and returns node:test's type for it.
func (p *tapPoint) describe() string {
	block := p.yaml.String()
	fields := tapFields(block)
	if ms, err := strconv.ParseFloat(fields["duration_ms"], 64); err == nil {
		p.Duration = duration(ms, time.Millisecond)
	}
	p.File = fields["file"]
	line := fields["line"]
	// node:test gives "file:line:column".
	if parts := strings.Split(fields["location"], ":"); len(parts) >= 3 {
		p.File, line = strings.Join(parts[:len(parts)-2], ":"), parts[len(parts)-2]
	}
	if n, ok := hitCount(line); ok {
		p.Line = small(n)
	}
	if p.Status == Failed && fields["failureType"] != "subtestsFailed" {
		comments := p.comments.String()
		p.Message = cmp.Or(fields["message"], fields["error"], ascii.FirstLine(comments))
		if kind := fields["name"]; strings.HasSuffix(kind, "Error") {
			p.Message = withType(kind, p.Message)
		}
		p.Detail = cmp.Or(block, comments)
	}
	return fields["type"]
}

// tapFields returns the scalars at the top of a YAML block, and those under "at".
// It does not use a YAML parser, since runners write blocks that are not valid.
func tapFields(block string) map[string]string {
	if block == "" {
		return nil
	}
	fields := map[string]string{}
	top, key, isText := indentOf(block), "", false
	for line := range strings.Lines(block) {
		text := strings.TrimSpace(line)
		name, value, _ := strings.Cut(text, ":")
		switch value = strings.TrimSpace(value); {
		case text != "" && indentOf(line) <= top:
			if key, isText = name, ascii.HasAnyPrefix(value, "|", ">"); !isText {
				fields[key] = yamlScalar(value)
			}
		case isText && len(fields[key]) < MaxMessage:
			fields[key] += text + "\n"
		case key == "at" && (name == "file" || name == "fileName"):
			fields["file"] = yamlScalar(value)
		case key == "at" && (name == "line" || name == "lineNumber"):
			fields["line"] = value
		}
	}
	return fields
}

func yamlScalar(value string) string {
	if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return strings.ReplaceAll(value[1:len(value)-1], "''", "'")
	}
	if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' {
		return plain
	}
	return value
}

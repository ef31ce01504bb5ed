package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"winnow/internal/text/ascii"
)

// A tapLevel is the document, or a subtest within it.
type tapLevel struct {
	indent int
	first  int // its first place in Cases
	failed int // the count of failed cases at its start
	points int
	plan   int // -1 until there is one
}

func (l *tapLevel) shortfall() string {
	return fmt.Sprintf("planned %d tests, but ran %d", l.plan, l.points)
}

// A tapPoint is an "ok" or "not ok" line, with what follows it.
type tapPoint struct {
	Case
	indent         int
	subtests       *tapLevel
	yaml, comments Clip
	inYAML         bool
	yamlIndent     int
}

type tapStream struct {
	*lineReader
	levels []tapLevel
	point  *tapPoint
	// braced holds the points like "ok 1 - name {" whose subtests follow them.
	braced []*tapPoint
	// output is the text since the last point, which tells why a stream stopped.
	output Clip
}

func opensTAP(line string) bool {
	if _, ok := parseTAPPlan(line); ok || ascii.HasAnyPrefix(strings.ToLower(line), "tap version 1", "# subtest", "bail out!") {
		return true
	}
	// A bare "ok name" could be anything, such as a line of "go test".
	rest, ok := strings.CutPrefix(line, "ok ")
	return strings.HasPrefix(line, "not ok") || ok && strings.IndexAny(rest, "-#0123456789") == 0
}

func readTAP(l *lineReader) {
	s := &tapStream{lineReader: l, levels: []tapLevel{{plan: -1}}}
	for raw := range l.all() {
		line := Clean(string(raw))
		text, indent := strings.TrimSpace(line), indentOf(line)
		if s.diagnostic(line, text, indent) {
			continue
		}
		// Subtests are indented by a tab or an even number of spaces.
		if c, ok := parseTAPPoint(text); ok && (indent%2 == 0 || line[0] == '\t') {
			s.addPoint(c, indent)
		} else if n, ok := parseTAPPlan(text); ok {
			s.flush()
			// Plans add up, for streams that were joined.
			level, _ := s.level(indent)
			level.plan = max(level.plan, 0) + n
		} else if strings.HasPrefix(strings.ToLower(text), "bail out!") {
			s.unwind()
			s.problem("", text, s.output.String())
			return
		} else if n := len(s.braced); text == "}" && n > 0 && s.braced[n-1].indent == indent {
			s.flush()
			s.point, s.braced = s.braced[n-1], s.braced[:n-1]
			_, s.point.subtests = s.level(indent)
		} else {
			s.output.Add(line + "\n")
			if s.point != nil && s.point.Status == Failed && !strings.HasPrefix(text, "# Subtest") {
				s.point.comments.Add(strings.TrimPrefix(strings.TrimPrefix(text, "#"), " ") + "\n")
			}
		}
	}
	s.end()
}

// diagnostic takes the lines of a point's YAML block, and reports whether this is one.
func (s *tapStream) diagnostic(line, text string, indent int) bool {
	switch p := s.point; {
	case p == nil:
		return false
	case !p.inYAML:
		p.inYAML, p.yamlIndent = text == "---" && indent > p.indent, indent
		return p.inYAML
	case text == "..." && indent <= p.yamlIndent:
		p.inYAML = false
	case text != "" && indent <= p.indent:
		p.inYAML = false
		return false
	default:
		p.yaml.Add(line + "\n")
	}
	return true
}

// level moves to the level at an indentation, and also returns the subtest that this ends.
func (s *tapStream) level(indent int) (current, ended *tapLevel) {
	for top := s.levels[len(s.levels)-1]; top.indent > indent; top = s.levels[len(s.levels)-1] {
		closed := top
		s.levels, ended = s.levels[:len(s.levels)-1], &closed
	}
	if s.levels[len(s.levels)-1].indent < indent {
		if len(s.levels) == maxNesting {
			s.fail(overLimit(s.number, fmt.Sprintf("subtests nest deeper than the limit of %d", maxNesting)))
		}
		level := tapLevel{indent: indent, first: len(s.Cases), failed: s.failed, plan: -1}
		if ended != nil { // a level shows first by the end of its own first subtest
			level.first, level.failed = ended.first, ended.failed
		}
		s.levels = append(s.levels, level)
	}
	return &s.levels[len(s.levels)-1], ended
}

func (s *tapStream) addPoint(c Case, indent int) {
	s.flush()
	level, subtests := s.level(indent)
	level.points++
	name, isBraced := strings.CutSuffix(c.Name, " {")
	c.Name = cmp.Or(name, "test "+strconv.Itoa(level.points))
	s.point, s.output = &tapPoint{Case: c, indent: indent, subtests: subtests}, Clip{}
	if isBraced && len(s.braced) < maxNesting {
		s.point, s.braced = nil, append(s.braced, s.point)
	}
}

// flush adds the last point. A parent gives its name to its subtests, and counts
// only if node:test calls it a test, or if it failed and none of them did.
func (s *tapStream) flush() {
	p := s.point
	if p == nil {
		return
	}
	s.point = nil
	kind := p.describe()
	if sub := p.subtests; sub != nil && sub.points < sub.plan && p.Status == Passed {
		s.problem(p.Name, sub.shortfall(), "")
	}
	if sub := p.subtests; sub != nil && sub.first < len(s.Cases) {
		for i := sub.first; i < len(s.Cases); i++ {
			c := &s.Cases[i]
			if c.Name = tidy(p.Name + " > " + c.Name); p.Status == Skipped && c.Status == Failed {
				c.Status = Skipped
				s.failed--
			}
		}
		if kind != "test" && (p.Status != Failed || s.failed > sub.failed) {
			return
		}
	} else if kind == "suite" && p.Status != Failed {
		return
	}
	s.add(p.Case)
}

// unwind adds the points that still wait for their subtests.
func (s *tapStream) unwind() {
	for s.flush(); len(s.braced) > 0; s.flush() {
		s.point, s.braced = s.braced[0], s.braced[1:]
	}
}

// end checks the plan. A stream that falls short at the end of a line is from a
// runner that crashed, and one that does so within a line was cut off.
func (s *tapStream) end() {
	inYAML := s.point != nil && s.point.inYAML
	s.unwind()
	switch top := s.levels[0]; {
	case inYAML:
		s.fail(cutOff(s.number, "file ends inside a YAML block"))
	case top.points == top.plan:
		if last := s.levels[len(s.levels)-1]; last.points < last.plan {
			s.problem("", last.shortfall(), s.output.String())
		}
	case s.unended && (top.plan < 0 || top.points < top.plan):
		s.fail(cutOff(s.number, "file ends inside a line, before its plan is met"))
	case top.plan < 0:
		s.problem("", "the stream has no plan, so the runner may have stopped early", s.output.String())
	default:
		s.problem("", top.shortfall(), s.output.String())
	}
}

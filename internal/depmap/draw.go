package depmap

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// This file writes diagrams. Nodes have numbers for names, so a path is only ever a label.

// A look is how the nodes of one role stand out. Their label says it too, or their border.
type look struct {
	role         Role
	fill, remark string
}

var looks = [...]look{{Focus, "#cfe2ff", ""}, {Changed, "#ffe08a", " (changed)"}, {Selected, "#c8e6c9", " (selected)"}}

func lookOf(role Role) look {
	for _, l := range looks {
		if l.role == role {
			return l
		}
	}
	return look{}
}

func (n Node) label() string {
	text := n.Path
	if strings.ContainsFunc(text, unicode.IsControl) || strings.ToValidUTF8(text, "") != text {
		text = strconv.QuoteToGraphic(text)
	}
	if n.Files > 0 {
		return fmt.Sprintf("%s/ (%d)", text, n.Files)
	}
	return text + lookOf(n.Role).remark
}

// omission says what was left out, or is empty.
func (d *Diagram) omission() string {
	var parts []string
	if d.MoreNodes > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d nodes", d.MoreNodes, d.MoreNodes+len(d.Nodes)))
	}
	if d.MoreLinks > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d edges", d.MoreLinks, d.MoreLinks+len(d.Links)))
	}
	if parts == nil {
		return ""
	}
	return "not drawn: " + strings.Join(parts, ", ")
}

// Mermaid returns the diagram as a Mermaid flowchart.
func (d *Diagram) Mermaid() string {
	lines := []string{"flowchart LR"}
	add := func(format string, args ...any) { lines = append(lines, "  "+fmt.Sprintf(format, args...)) }
	marked := map[Role][]string{}
	for at, node := range d.Nodes {
		add(`n%d["%s"]`, at, mermaidText(node.label()))
		marked[node.Role] = append(marked[node.Role], "n"+strconv.Itoa(at))
	}
	if text := d.omission(); text != "" {
		add(`more(["%s"])`, text)
	}
	for _, link := range d.Links {
		arrow := "-->"
		if link.Weak {
			arrow = "-.->"
		}
		if link.Count > 1 {
			arrow += "|" + strconv.Itoa(link.Count) + "|"
		}
		add("n%d %s n%d", link.From, arrow, link.To)
	}
	for _, l := range looks {
		if marked[l.role] != nil {
			add("classDef %s fill:%s,color:#000,stroke-width:2px", l.role, l.fill)
			add("class %s %s", strings.Join(marked[l.role], ","), l.role)
		}
	}
	return strings.Join(lines, "\n")
}

// mermaidText writes as a code all that Mermaid could take for its own syntax, for HTML or for Markdown.
func mermaidText(text string) string {
	var out strings.Builder
	runes := []rune(text)
	isWord := func(at int) bool {
		return at >= 0 && at < len(runes) && (unicode.IsLetter(runes[at]) || unicode.IsDigit(runes[at]) || unicode.IsMark(runes[at]))
	}
	for at, r := range runes {
		// Markdown's emphasis starts at the edge of a word, and its lists with a sign and a space.
		isPlain := isWord(at) || strings.ContainsRune("./-()", r) || r == '_' && isWord(at-1) && isWord(at+1) ||
			r == ' ' && (isWord(at-1) || at > 0 && runes[at-1] == '/')
		if isPlain {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

// DOT returns the diagram in Graphviz's language.
func (d *Diagram) DOT() string {
	lines := []string{"digraph imports {", "  rankdir=LR", "  node [shape=box]"}
	add := func(subject string, attributes []string) {
		if attributes != nil {
			subject += " [" + strings.Join(attributes, ", ") + "]"
		}
		lines = append(lines, "  "+subject)
	}
	// Graphviz reads HTML's entities in any label.
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	for at, node := range d.Nodes {
		attributes := []string{`label="` + escape.Replace(node.label()) + `"`}
		if node.Files > 0 {
			attributes = append(attributes, "shape=folder")
		}
		if fill := lookOf(node.Role).fill; fill != "" {
			attributes = append(attributes, `style="filled,bold"`, `fillcolor="`+fill+`"`)
		}
		add("n"+strconv.Itoa(at), attributes)
	}
	if text := d.omission(); text != "" {
		add("more", []string{`label="` + text + `"`, "shape=plaintext"})
	}
	for _, link := range d.Links {
		var attributes []string
		if link.Weak {
			attributes = append(attributes, "style=dashed")
		}
		if link.Count > 1 {
			attributes = append(attributes, "label="+strconv.Itoa(link.Count))
		}
		add(fmt.Sprintf("n%d -> n%d", link.From, link.To), attributes)
	}
	return strings.Join(append(lines, "}"), "\n")
}

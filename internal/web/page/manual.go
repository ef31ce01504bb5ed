package page

import (
	"bytes"
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"winnow/internal/manual"
)

// A Manual is Markdown that winnow itself has written. No user's text may go into one.
type Manual string

func (Manual) Kind() string { return "manual" }

var converter = sync.OnceValue(func() goldmark.Markdown { return goldmark.New(goldmark.WithExtensions(extension.Table)) })

// HTML gives headings the anchors that they have on GitHub, and makes links lead to pages and not to their Markdown.
func (m Manual) HTML() (template.HTML, error) {
	source, anchors := []byte(m), manual.Anchors{}
	tree := converter().Parser().Parse(text.NewReader(source))
	_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if heading, ok := node.(*ast.Heading); ok && entering {
			heading.SetAttributeString("id", anchors.For(string(heading.Lines().Value(source))))
		} else if link, ok := node.(*ast.Link); ok && entering {
			if to, err := url.Parse(string(link.Destination)); err == nil && to.Host == "" && strings.HasPrefix(to.Path, "/docs/") {
				to.Path = strings.TrimSuffix(to.Path, ".md")
				link.Destination = []byte(to.String())
			}
		}
		return ast.WalkContinue, nil
	})
	var out bytes.Buffer
	err := converter().Renderer().Render(&out, source, tree)
	// What scrolls must be within reach of a keyboard.
	return template.HTML(strings.NewReplacer("<table>", `<div class="scroll" tabindex="0"><table>`, "</table>", "</table></div>", "<pre>", `<pre tabindex="0">`).Replace(out.String())), err
}

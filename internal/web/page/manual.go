package page

import (
	"bytes"
	"html/template"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"

	"winnow/internal/manual"
)

// A Manual is Markdown that winnow itself has written. No user's text may go into one.
type Manual string

func (Manual) Kind() string { return "manual" }

// HTML gives headings the anchors that they have on GitHub, and makes links lead to pages and not to their Markdown.
func (m Manual) HTML() (template.HTML, error) {
	source, anchors := []byte(m), manual.Anchors{}
	tree := parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(source)
	_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if heading, ok := node.(*ast.Heading); ok && entering && len(heading.Source()) > 0 {
			heading.SetAttribute("id", text.NewMultiLineValue(anchors.For(string(heading.Source()[0].Bytes(source))), text.IdentityDecoder))
		} else if link, ok := node.(*ast.Link); ok && entering {
			if to, err := url.Parse(link.Destination.Value(source)); err == nil && to.Host == "" && strings.HasPrefix(to.Path, "/docs/") {
				to.Path = strings.TrimSuffix(to.Path, ".md")
				link.Destination = text.NewSingleLineValue(to.String(), text.IdentityDecoder)
			}
		}
		return ast.WalkContinue, nil
	})
	var out bytes.Buffer
	err := html.New(html.WithExtensions(extension.NewTableHTMLRenderer())).Render(&out, source, tree)
	// What scrolls must be within reach of a keyboard.
	return template.HTML(strings.NewReplacer("<table>", `<div class="scroll" tabindex="0"><table>`, "</table>", "</table></div>", "<pre>", `<pre tabindex="0">`).Replace(out.String())), err
}

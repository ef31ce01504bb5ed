package page

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"sync"
)

//go:embed page.html
var layout string

// Assets is served under /assets/.
//
//go:embed assets
var Assets embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"isNumeric": func(head string) bool { return strings.HasPrefix(head, ">") },
		"word":      func(head string) string { return strings.TrimPrefix(head, ">") },
	}).Parse(layout))
})

// policy lets a page load nothing but the server's own assets, and lets no other page frame it.
const policy = "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Serve writes a page as HTML.
func (p *Page) Serve(w http.ResponseWriter) error {
	var out bytes.Buffer
	if err := templates().Execute(&out, p); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	// An address may hold a link's secret.
	w.Header().Set("Referrer-Policy", "same-origin")
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = w.Write(out.Bytes())
	return nil
}

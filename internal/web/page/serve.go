package page

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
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
		"column":    func(i int) int { return 1 + i*columnStep },
	}).Parse(layout))
})

// policy lets a page load nothing but the server's own assets, and lets no other page frame it.
const policy = "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// MarkdownType is the media type of a page as Markdown.
const MarkdownType = "text/markdown; charset=utf-8"

// WantsMarkdown reports whether a client prefers that to HTML. One that takes anything gets HTML.
func WantsMarkdown(r *http.Request) bool {
	quality := map[string]float64{}
	for item := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		if kind, params, err := mime.ParseMediaType(item); err == nil {
			quality[kind], _ = strconv.ParseFloat(cmp.Or(params["q"], "1"), 64)
		}
	}
	of := func(kind string) (q float64, isNamed bool) {
		for _, name := range []string{kind, "text/*", "*/*"} {
			if q, ok := quality[name]; ok {
				return q, name == kind
			}
		}
		return 0, false
	}
	markdown, isNamed := of("text/markdown")
	html, isHTMLNamed := of("text/html")
	return markdown > html || markdown > 0 && markdown == html && isNamed && (!isHTMLNamed || strings.HasPrefix(r.Header.Get("Accept"), "text/markdown"))
}

// Serve writes a page in the form that the client asks for.
func (p *Page) Serve(w http.ResponseWriter, r *http.Request) error {
	kind, out := "text/html; charset=utf-8", new(bytes.Buffer)
	if WantsMarkdown(r) {
		kind, out = MarkdownType, bytes.NewBuffer(p.Markdown())
	} else if err := templates().Execute(out, p); err != nil {
		return err
	}
	w.Header().Set("Vary", "Accept")
	w.Header().Set("Content-Security-Policy", policy)
	// An address may hold a link's secret.
	w.Header().Set("Referrer-Policy", "same-origin")
	if p.Status == 0 && r.Method != http.MethodPost {
		ServeBytes(w, r, kind, out.Bytes())
		return nil
	}
	w.Header().Set("Content-Type", kind)
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = w.Write(out.Bytes())
	return nil
}

// ServeBytes answers with a tag, by which a client can ask whether they have changed.
func ServeBytes(w http.ResponseWriter, r *http.Request, kind string, data []byte) {
	w.Header().Set("Content-Type", kind)
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, xxh3.Hash(data)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

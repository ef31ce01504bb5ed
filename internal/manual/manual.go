// Package manual reads the README and docs/ as the pages of a server, under /docs/. They
// come from the binary, so they describe the program that serves them.
package manual

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"winnow"
)

// A Page is one of the manual's.
type Page struct {
	// Name is empty for the README. Topic is what that says of the page.
	Name, Title, Topic string
	// Body is Markdown without the title. Its links start at the server's root.
	Body string
}

// Path returns that of the page on a server.
func (p *Page) Path() string { return "/docs/" + p.Name }

// SkillsPath is where a server has the files of skills.
const SkillsPath = "/.well-known/agent-skills/"

// Pages returns the README, and then the others in the order of its table.
var Pages = sync.OnceValue(func() []Page {
	pages := []Page{read("README.md", "", "What winnow is, and its limits")}
	for _, row := range regexp.MustCompile(`(?m)^\| \[[^]]*\]\(/docs/(\w[\w-]*)\.md\) \| (.*) \|$`).FindAllStringSubmatch(pages[0].Body, -1) {
		pages = append(pages, read("docs/"+row[1]+".md", row[1], row[2]))
	}
	return pages
})

var link = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[((?:\x60[^\x60]*\x60|[^][])*)\]\(([\w./-]+)(#[\w-]*)?\)`)
})

func read(file, name, topic string) Page {
	data, _ := fs.ReadFile(winnow.Files, file)
	title, body, _ := strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	body = link().ReplaceAllStringFunc(strings.TrimSpace(body), func(whole string) string {
		m := link().FindStringSubmatch(whole)
		switch to := path.Join(path.Dir(file), m[2]); {
		case to == "README.md":
			return "[" + m[1] + "](/docs/index.md" + m[3] + ")"
		case strings.HasPrefix(to, "docs/"):
			return "[" + m[1] + "](/" + to + m[3] + ")"
		case strings.HasPrefix(to, "skills/"):
			return "[" + m[1] + "](" + SkillsPath + strings.TrimPrefix(to, "skills/") + ")"
		}
		// A server has no other file of the repository.
		return m[1]
	})
	return Page{name, strings.TrimPrefix(title, "# "), topic, body}
}

// Find returns a page by its name, or nil.
func Find(name string) *Page {
	if at := slices.IndexFunc(Pages(), func(p Page) bool { return p.Name == name }); at >= 0 {
		return &Pages()[at]
	}
	return nil
}

// Anchors counts those that a page has had.
type Anchors map[string]int

// For returns that of the next heading, as GitHub makes it.
func (a Anchors) For(heading string) string {
	anchor := strings.Map(func(r rune) rune {
		if r == ' ' {
			return '-'
		} else if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	if a[anchor]++; a[anchor] > 1 {
		return fmt.Sprint(anchor, "-", a[anchor]-1)
	}
	return anchor
}

// A Hit is a section that has some words.
type Hit struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Excerpt string `json:"excerpt"`

	score float64
}

type section struct {
	title, path string
	lines       []string
}

func sections() (all []section) {
	for _, p := range Pages() {
		all = append(all, section{title: p.Title, path: p.Path()})
		anchors, isCode := Anchors{}, false
		for line := range strings.SplitSeq(p.Body, "\n") {
			if isCode = isCode != strings.HasPrefix(line, "```"); !isCode && strings.HasPrefix(line, "##") {
				heading := strings.TrimLeft(line, "# ")
				all = append(all, section{title: p.Title + ": " + strings.ReplaceAll(heading, "`", ""), path: p.Path() + "#" + anchors.For(heading)})
			} else {
				all[len(all)-1].lines = append(all[len(all)-1].lines, link().ReplaceAllString(line, "$1"))
			}
		}
	}
	return all
}

// The bounds on a search.
const (
	maxWords   = 12
	maxHits    = 10
	maxExcerpt = 300
)

// Search returns the sections that have most of some words. A word counts for more the rarer it is, and in a title.
func Search(query string) []Hit {
	all, words := sections(), strings.Fields(strings.ToLower(query))
	hits, weights := make([]Hit, len(all)), map[string]float64{}
	for _, word := range words[:min(len(words), maxWords)] {
		counts, holders := make([]float64, len(all)), 0.0
		for i, s := range all {
			counts[i] = float64(5*strings.Count(strings.ToLower(s.title), word) + strings.Count(strings.ToLower(strings.Join(s.lines, "\n")), word))
			holders += min(1, counts[i])
		}
		weights[word] = math.Log(1 + float64(len(all))/max(1, holders))
		for i, count := range counts {
			hits[i].score += weights[word] * count / (count + 1.5)
		}
	}
	for i, s := range all {
		hits[i].Title, hits[i].URL, hits[i].Excerpt = s.title, s.path, bestLine(s.lines, weights)
	}
	hits = slices.DeleteFunc(hits, func(h Hit) bool { return h.score == 0 })
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.score, a.score) })
	return hits[:min(len(hits), maxHits)]
}

func bestLine(lines []string, weights map[string]float64) (best string) {
	most := 0.0
	for _, line := range lines {
		score := 0.0
		for word, weight := range weights {
			if strings.Contains(strings.ToLower(line), word) {
				score += weight
			}
		}
		if score > most || best == "" {
			best, most = strings.Trim(line, "|- "), score
		}
	}
	if letters := []rune(best); len(letters) > maxExcerpt {
		return string(letters[:maxExcerpt]) + "…"
	}
	return best
}

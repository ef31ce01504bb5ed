package codec

import "winnow/internal/lang"

// sites writes each site's import as its place in the head plus one, or as 0 and then in full.
func (w *writer) sites(file *lang.File) {
	places := make(map[lang.Import]int, len(file.Imports))
	for at, imp := range file.Imports {
		places[imp] = at + 1
	}
	w.number(len(file.Sites))
	for _, site := range file.Sites {
		if w.number(places[site.Import]); places[site.Import] == 0 {
			w.imported(site.Import)
		}
		w.number(site.Line)
		w.number(int(site.Flags) | len(site.Names)<<4)
		for _, taken := range site.Names {
			w.text(taken.Name)
			w.text(taken.Export)
		}
	}
}

// Sites returns the head and the sites of stored facts.
func Sites(stored string) (*lang.Head, []lang.Site) {
	head, r := Head(stored), reader{stored}
	r.text()
	r.text()
	r = reader{r.text()}
	sites := make([]lang.Site, r.number())
	for i := range sites {
		site := &sites[i]
		if place := r.number(); place > 0 {
			site.Import = head.Imports[place-1]
		} else {
			site.Import = r.imported()
		}
		site.Line = r.number()
		tag := r.number()
		site.Flags, site.Names = lang.SiteFlags(tag&15), make([]lang.Taken, tag>>4)
		for j := range site.Names {
			site.Names[j] = lang.Taken{Name: r.text(), Export: r.text()}
		}
	}
	return head, sites
}

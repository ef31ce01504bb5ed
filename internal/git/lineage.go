package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A Lineage is all that the history of a work tree depends on.
type Lineage struct {
	// Head is "" before the first commit.
	Head string
	// Trunks has the tips of the branches main and master, of those that exist.
	Trunks []string
	// Grafts differs whenever commits have other parents: it stands for the ends
	// of a shallow clone, and for grafts and replacements.
	Grafts string
	// Mailmap differs whenever authors have other names, and is "" if none has.
	Mailmap string
	// Shallow is set if old commits are missing, and Partial if old files may be.
	Shallow, Partial bool
	// IgnoresRevs is set if the user has blame pass over some commits.
	IgnoresRevs bool
}

// Lineage reads no commit.
func (r *Repo) Lineage(ctx context.Context) (*Lineage, error) {
	var settings string
	var asking sync.WaitGroup
	asking.Go(func() {
		settings, _ = r.run(ctx, "config", "-z", "--type=path", "--get-regexp",
			`^(mailmap\.(file|blob)|core\.usereplacerefs|blame\.ignorerevsfile|extensions\.partialclone|remote\..*\.partialclonefilter)$`)
	})
	// The paths keep the lists of ids apart.
	out, err := r.run(ctx, "rev-parse", "--glob=refs/replace/*", "--git-path", "shallow",
		"--glob=refs/heads/mai[n]", "--glob=refs/heads/maste[r]", "--git-path", "info/grafts", "--revs-only", "HEAD")
	asking.Wait()
	if err != nil {
		return nil, err
	}
	l := &Lineage{Mailmap: r.content(".mailmap")}
	paths := 0
	for line := range strings.SplitSeq(strings.TrimSuffix(out, "\n"), "\n") {
		switch {
		case !isID(line):
			grafts := r.content(line)
			l.Grafts, l.Shallow = l.Grafts+grafts, l.Shallow || paths == 0 && grafts != ""
			paths++
		case paths == 0:
			l.Grafts += line + os.Getenv("GIT_NO_REPLACE_OBJECTS")
		case paths == 1:
			l.Trunks = append(l.Trunks, line)
		default:
			l.Head = line
		}
	}
	for _, setting := range records(settings) {
		switch key, value, _ := strings.Cut(setting, "\n"); key {
		case "mailmap.file":
			l.Mailmap += r.content(value)
		case "mailmap.blob":
			l.Mailmap += r.ask(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", value)
		case "core.usereplacerefs":
			l.Grafts += setting
		case "blame.ignorerevsfile":
			l.IgnoresRevs = true
		default:
			l.Partial = true
		}
	}
	return l, nil
}

// content returns that of a file as git names it, or "" if it cannot be read.
func (r *Repo) content(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Root, path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// Mailmapped returns each person under the name and address that the mailmap gives.
func (r *Repo) Mailmapped(ctx context.Context, people []Person) (mapped []Person, err error) {
	var asked strings.Builder
	for _, person := range people {
		asked.WriteString(person.Name + " <" + person.Email + ">\n")
	}
	cmd := r.command(ctx, "check-mailmap", "--stdin")
	cmd.Stdin = strings.NewReader(asked.String())
	err = r.stream(ctx, "check-mailmap", cmd, func(in *lines) error {
		for ; !in.ended; in.next() {
			person, _ := readPerson(in.after(""))
			mapped = append(mapped, person)
		}
		if len(mapped) != len(people) {
			return malformed("check-mailmap", "")
		}
		return nil
	})
	return mapped, err
}

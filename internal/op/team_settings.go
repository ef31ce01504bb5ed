package op

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"winnow/internal/apikey"
	"winnow/internal/config"
	"winnow/internal/hubclient"
)

// This file finds which hub a project has, and which key may be sent there.

// teamSettings is what all sources say together.
type teamSettings struct {
	// origin is empty if there is no hub.
	origin, key, project                   string
	originSource, keySource, projectSource string
	// login is set if the key is that of one.
	login *hubclient.Login
	// client is nil unless there is a hub, and a way to a key.
	client *hubclient.Client
	// trouble says why a hub that is named cannot be used.
	trouble error
	// isDown is set once a call has found it so, which spares the next the wait.
	isDown, hasWarned bool
	// isBarred is set once the key has turned out to be one that may not upload.
	isBarred bool
}

// A hubSource is one place for settings. It is direct if it is a flag or a variable.
type hubSource struct {
	config.Hub
	name     string
	isDirect bool
}

const workflowSource = "GitHub Actions"

func (p *project) hubSources() (sources []hubSource, err error) {
	sources = []hubSource{
		{config.Hub{URL: p.HubURL, Token: p.HubToken}, "flag", true},
		{config.Hub{URL: p.Getenv("WINNOW_API_URL"), Token: p.Getenv("WINNOW_TOKEN"), Project: p.Getenv("WINNOW_PROJECT_ID")}, "env", true},
	}
	// A mistake in the project's own file is reported where that is read for its other settings.
	if own, err := config.LoadNamed(p.configFile()); err == nil {
		sources = append(sources, hubSource{Hub: own.Hub, name: p.configFile()})
	}
	for _, file := range p.gafferFiles() {
		theirs, err := config.LoadNamed(file)
		if err != nil {
			return nil, err
		}
		sources = append(sources, hubSource{Hub: theirs.Hub, name: file})
	}
	return sources, nil
}

func (p *project) teamSettings() *teamSettings {
	if p.team == nil {
		p.team = new(teamSettings)
		if !p.NoHub && !p.isOn("WINNOW_NO_HUB") {
			p.team.trouble = p.team.read(p)
		}
	}
	return p.team
}

func (t *teamSettings) read(p *project) error {
	sources, err := p.hubSources()
	if err != nil {
		return err
	}
	file := hubclient.LoginsOf(p.Getenv)
	logins, unread := file.Read()
	for _, folder := range []string{p.dir, ""} {
		if at := slices.IndexFunc(logins, func(l hubclient.Login) bool { return l.Folder == folder }); at >= 0 {
			sources = append(sources, hubSource{Hub: config.Hub{URL: logins[at].Origin}, name: string(file)})
		}
	}
	var named hubSource
	for _, source := range slices.Backward(sources) {
		if source.URL != "" {
			named = source
		}
		if source.Project != "" {
			t.project, t.projectSource = source.Project, source.name
		}
	}
	if named.URL == "" {
		return unread
	}
	if t.origin, err = apikey.Origin(named.URL); err != nil {
		return fmt.Errorf("%s: %w", named.name, err)
	}
	t.originSource = named.name
	withheld := t.findKey(sources, named)
	if t.key == "" {
		t.findLogin(logins, p.dir, string(file))
	}
	client := &hubclient.Client{Origin: t.origin, Project: t.project, Key: func(context.Context) (string, error) { return t.key, nil }}
	if p.Getenv("WINNOW_DEBUG") != "" {
		client.Debug = p.Note
	}
	if t.key == "" && hubclient.IsWorkflow(p.Getenv) {
		client.Key, t.keySource = nil, workflowSource
		client.UseWorkflow(p.Getenv)
	} else if t.key == "" {
		return cmp.Or(withheld, unread)
	}
	t.client = client
	return nil
}

// findKey takes the first that may go to the hub: one that bears its mark, one from the
// file that names it, or one that the user gave directly along with it. A repository's
// settings thus cannot lead anyone's key elsewhere.
func (t *teamSettings) findKey(sources []hubSource, named hubSource) (withheld error) {
	for _, source := range sources {
		key := strings.TrimSpace(source.Token)
		own, _ := apikey.Origin(source.URL)
		switch {
		case key == "":
		case apikey.IsFrom(key, t.origin), own == t.origin, source.isDirect && named.isDirect:
			t.key, t.keySource = key, source.name
			return nil
		case withheld == nil:
			withheld = fmt.Errorf("the key from %s is not sent to %s, which %s names and which did not issue it; run `winnow login`, or give both by flag or variable", source.name, t.origin, named.name)
		}
	}
	return withheld
}

// findLogin takes the sign-in at this hub for this folder, else for the project that is named, else for all.
func (t *teamSettings) findLogin(logins []hubclient.Login, dir, source string) {
	for _, fits := range []func(*hubclient.Login) bool{
		func(l *hubclient.Login) bool { return l.Folder == dir },
		func(l *hubclient.Login) bool { return t.project != "" && l.Project == t.project },
		func(l *hubclient.Login) bool { return l.Folder == "" || t.project != "" },
	} {
		for i := range logins {
			if l := &logins[i]; l.Origin == t.origin && (t.project == "" || l.Project == "" || l.Project == t.project) && fits(l) {
				t.login, t.key, t.keySource = l, l.Key, source
				return
			}
		}
	}
}

// hub returns the team's, or nil. It warns once of one that is named and cannot be used,
// unless that is only for want of a sign-in.
func (p *project) hub() *hubclient.Client {
	t := p.teamSettings()
	if t.trouble != nil && !t.hasWarned {
		t.hasWarned = true
		p.Warn("going on without the hub: " + t.trouble.Error())
	}
	return t.client
}

// needHub is hub for a command that can do nothing without one.
func (p *project) needHub() (*hubclient.Client, error) {
	switch t := p.teamSettings(); {
	case t.trouble != nil:
		return nil, t.trouble
	case t.origin == "":
		return nil, p.noHub()
	case t.client == nil:
		return nil, invalid("there is no token for %s; run `winnow login`, or set %s. On GitHub Actions, give the job `id-token: write`", t.origin, p.spelling("WINNOW_TOKEN"))
	default:
		return t.client, nil
	}
}

func (p *project) noHub() error {
	return invalid("no hub is named, and there is no default one; give --api-url or set %s, and a token with --token or %s", p.spelling("WINNOW_API_URL"), p.spelling("WINNOW_TOKEN"))
}

// target names where runs go, so that one which waits is never sent elsewhere.
func (t *teamSettings) target() string {
	if t.login != nil {
		return strings.TrimSpace(t.origin + " " + cmp.Or(t.project, t.login.Project))
	}
	return strings.TrimSpace(t.origin + " " + t.project)
}

func (t *teamSettings) list() (all []Setting) {
	if t.origin != "" {
		all = append(all, Setting{"hub.url", t.origin, t.originSource})
	}
	if t.project != "" {
		all = append(all, Setting{"hub.project", t.project, t.projectSource})
	}
	if t.keySource != "" {
		all = append(all, Setting{"hub.token", apikey.Hint(t.key), t.keySource})
	}
	return all
}

func (p *project) checkHub(ctx context.Context) (_ Check, applies bool) {
	t := p.teamSettings()
	if t.origin == "" && t.trouble == nil {
		return Check{}, false
	}
	client, err := p.needHub()
	if err != nil {
		return troubled(CheckWarn, err, "Run `winnow login`."), true
	}
	name, err := client.ProjectName(ctx)
	if err != nil {
		return troubled(CheckWarn, err, "Run `winnow login`."), true
	}
	return fine("the project %s at %s, with a key from %s", name, t.origin, t.keySource), true
}

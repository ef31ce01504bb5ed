package op

import (
	"cmp"
	"context"
	"slices"

	"winnow/internal/hubclient"
)

// LoginArgs is the arguments of login.
type LoginArgs struct {
	Scope  string `json:"scope" default:"upload" enum:"upload read admin" help:"the SCOPE: upload to one project, read all of yours, or admin"`
	Global bool   `json:"global" help:"use it for all projects, and not only this one"`
}

// A SignIn is what login or logout did.
type SignIn struct {
	// Status is ok, or signed_out.
	Status  string `json:"status"`
	URL     string `json:"api_url"`
	Project string `json:"project_id,omitempty"`
	Scope   string `json:"scope,omitempty"`
	// Folder is the project that it holds for, unless it holds for all.
	Folder string `json:"folder,omitempty"`
	File   string `json:"file"`
}

// StatusSignedOut is that of logout.
const StatusSignedOut = "signed_out"

func login(ctx context.Context, env *Env, args LoginArgs) (*SignIn, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	return p.signIn(ctx, args)
}

func (p *project) signIn(ctx context.Context, args LoginArgs) (*SignIn, error) {
	t, file := p.teamSettings(), hubclient.LoginsOf(p.Getenv)
	if t.origin == "" {
		return nil, cmp.Or[error](t.trouble, invalid("no hub is named, and there is no default one; run `winnow login --api-url URL`"))
	}
	// A key that could not be kept would be lost.
	if err := file.Change(ctx, slices.Clone); err != nil {
		return nil, err
	}
	client := &hubclient.Client{Origin: t.origin}
	grant, err := client.SignIn(ctx, args.Scope, func(address, code string) {
		p.Note("open " + address + " and check that it shows the code " + code)
	})
	if err != nil {
		return nil, err
	}
	l := hubclient.Login{Origin: t.origin, Key: grant.Key, Project: grant.Project, Folder: p.dir}
	if args.Global || p.repo == nil {
		l.Folder = ""
	}
	var replaced []hubclient.Login
	err = file.Change(ctx, func(all []hubclient.Login) (kept []hubclient.Login) {
		for _, old := range all {
			if old.Folder == l.Folder && old.Origin == l.Origin {
				replaced = append(replaced, old)
			} else {
				kept = append(kept, old)
			}
		}
		return slices.Insert(kept, 0, l)
	})
	for i := 0; err == nil && i < len(replaced); i++ {
		// If this fails, the hub's page of keys still lists it.
		_ = client.Revoke(ctx, replaced[i].Key)
	}
	if t.project != "" && grant.Project != "" && grant.Project != t.project {
		p.Warn(t.projectSource + " names another project, so this key will not be used here; sign in again, and choose that one")
	}
	return &SignIn{StatusOK, l.Origin, l.Project, grant.Scope, l.Folder, string(file)}, err
}

func logout(ctx context.Context, env *Env, _ struct{}) (*SignIn, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	t, file := *p.teamSettings(), hubclient.LoginsOf(p.Getenv)
	logins, err := file.Read()
	if t.findLogin(logins, p.dir, ""); t.login == nil {
		return nil, cmp.Or[error](err, &Status{Status: StatusNoData, Message: "This project is not signed in to a hub."})
	}
	if err := (&hubclient.Client{Origin: t.origin}).Revoke(ctx, t.key); err != nil {
		p.Warn("the key is forgotten, but still valid until you revoke it on the hub: " + err.Error())
	}
	err = file.Change(ctx, func(all []hubclient.Login) []hubclient.Login {
		return slices.DeleteFunc(all, func(l hubclient.Login) bool { return l == *t.login })
	})
	return &SignIn{Status: StatusSignedOut, URL: t.origin, Project: t.login.Project, Folder: t.login.Folder, File: string(file)}, err
}

// addLogin signs in if init was given a hub, and has no key for it.
func (s *Setup) addLogin(ctx context.Context, p *project, global bool) {
	if p.HubURL == "" && !global || p.teamSettings().client != nil {
		return
	}
	file := string(hubclient.LoginsOf(p.Getenv))
	action := actionOn(file)
	if !s.DryRun {
		if _, err := p.signIn(ctx, LoginArgs{Scope: "upload", Global: global}); err != nil {
			s.fail(file, err, "Run `winnow login --api-url URL`.")
			return
		}
	}
	s.note(file, action, "a key for "+p.teamSettings().origin)
}

package hub

import (
	"cmp"
	"net/url"
	"strings"

	"winnow/internal/refusal"
	"winnow/internal/team"
)

// This file has the routes by which a program gets a key.

func oauthRoutes() []route {
	return []route{
		on("POST /oauth/device_authorization", "startDevice", "", "Start the device flow of RFC 8628", startDevice),
		on("POST /oauth/token", "getToken", "", "Get a key for an approved device, or for a GitHub workflow's token", token),
		on("POST /oauth/revoke", "revokeToken", "", "Revoke a key", revoke),
		on("POST /api/v1/cli/setup", "startSetup", "", "Start the sign-in of Gaffer's older clients", startSetup),
		on("GET /api/v1/cli/token", "pollSetup", "", "Poll for the key of that sign-in", pollSetup),
	}
}

type deviceArgs struct {
	Client string `json:"client_id" help:"any name"`
	Scope  string `json:"scope" default:"upload" help:"upload gives a project's key, and read or admin a user's"`
}

type deviceAnswer struct {
	Secret   string `json:"device_code"`
	Code     string `json:"user_code"`
	Address  string `json:"verification_uri"`
	Complete string `json:"verification_uri_complete"`
	Expires  int    `json:"expires_in"`
	Interval int    `json:"interval"`
}

func startDevice(c *call, args deviceArgs) (*deviceAnswer, error) {
	d, err := c.Team.StartDevice(c.ctx, team.Scope(args.Scope), c.from(c.r))
	if err != nil {
		return nil, err
	}
	address := c.Team.Origin + "/device"
	return &deviceAnswer{d.Secret, d.Code, address, address + "?code=" + url.QueryEscape(d.Code), int(team.DeviceTime.Seconds()), int(team.PollTime.Seconds())}, nil
}

const (
	deviceGrant   = "urn:ietf:params:oauth:grant-type:device_code"
	exchangeGrant = "urn:ietf:params:oauth:grant-type:token-exchange"
)

type tokenArgs struct {
	Grant   string `json:"grant_type" is:"required" help:"urn:ietf:params:oauth:grant-type:device_code, or …:token-exchange"`
	Client  string `json:"client_id" help:"any name"`
	Device  string `json:"device_code" help:"for a device"`
	Subject string `json:"subject_token" help:"for an exchange: the workflow's token, whose audience is the hub's address"`
	Type    string `json:"subject_token_type" help:"urn:ietf:params:oauth:token-type:jwt"`
	Scope   string `json:"scope" help:"an exchange always gives upload"`
	Project string `json:"project_id" help:"needed if the repository is bound to several"`
}

type tokenAnswer struct {
	Key          string     `json:"access_token"`
	Type         string     `json:"token_type"`
	Scope        team.Scope `json:"scope" enum:"read upload admin"`
	Project      string     `json:"project_id,omitempty"`
	Organization string     `json:"organization_id,omitempty"`
	// The rest is for an exchange. Claimed is always true, since no workflow makes a project.
	Expires int    `json:"expires_in,omitempty"`
	Issued  string `json:"issued_token_type,omitempty"`
	Claimed bool   `json:"claimed,omitempty"`
}

func token(c *call, args tokenArgs) (_ *tokenAnswer, err error) {
	var key *team.Key
	answer := &tokenAnswer{Type: "Bearer"}
	switch args.Grant {
	case deviceGrant:
		key, err = c.Team.PollDevice(c.ctx, args.Device)
	case exchangeGrant:
		answer.Expires, answer.Issued, answer.Claimed = int(team.WorkflowTime.Seconds()), "urn:ietf:params:oauth:token-type:access_token", true
		key, err = c.exchange(args)
	default:
		err = team.Grant("unsupported_grant_type", "grant_type must be %s or %s", deviceGrant, exchangeGrant)
	}
	if err != nil {
		return nil, err
	}
	if answer.Key, answer.Scope, answer.Project = key.Secret, key.Scope, key.Project; key.Project != "" {
		// The key is spent, so it must be given whatever happens to this.
		if p, err := c.Team.Project(c.ctx, &team.Actor{Project: key.Project, Scope: team.Read}, "", team.Read); err == nil {
			answer.Organization = p.Organization.ID
		}
	}
	return answer, nil
}

func (c *call) exchange(args tokenArgs) (*team.Key, error) {
	if strings.Count(args.Subject, ".") != 2 {
		return nil, team.Grant("invalid_request", "subject_token must be the JWT that GitHub Actions gave the job")
	}
	// The hub asks GitHub for its keys only if an admin has asked for that, by a binding.
	if trusts, err := c.Team.Trusts(c.ctx, c.GitHub); err != nil || !trusts {
		return nil, cmp.Or[error](err, team.Grant("invalid_grant", "no repository is bound to a project; its admin can bind one in the project's settings"))
	}
	var workflow team.Workflow
	if err := c.workflows.Verify(c.ctx, args.Subject, &workflow); refusal.Invalid.Is(err) {
		return nil, team.Grant("invalid_grant", "%v", err)
	} else if err != nil {
		return nil, err
	}
	return c.Team.Exchange(c.ctx, workflow, args.Project)
}

type revokeArgs struct {
	Key string `json:"token" is:"required" help:"the key"`
}

func revoke(c *call, args revokeArgs) (outcome, error) {
	return done, c.Team.RevokeSecret(c.ctx, args.Key)
}

type setupAnswer struct {
	Code string `json:"code"`
	URL  string `json:"url"`
}

func startSetup(c *call, _ struct{}) (*setupAnswer, error) {
	d, err := startDevice(c, deviceArgs{Scope: string(team.Upload)})
	if err != nil {
		return nil, err
	}
	return &setupAnswer{d.Secret, d.Complete}, nil
}

type pollArgs struct {
	Code string `json:"code" is:"required" help:"from the start of the sign-in"`
}

type pollAnswer struct {
	Status string `json:"status" enum:"pending ready"`
	Key    string `json:"token,omitempty"`
}

func pollSetup(c *call, args pollArgs) (*pollAnswer, error) {
	key, err := c.Team.PollDevice(c.ctx, args.Code)
	switch refused := refusal.Of(err); {
	case err == nil:
		return &pollAnswer{"ready", key.Secret}, nil
	case refused == nil:
		return nil, err
	case refused.Code == "authorization_pending" || refused.Code == "slow_down":
		return &pollAnswer{Status: "pending"}, nil
	}
	return nil, refusal.Missing.Wrap(err)
}

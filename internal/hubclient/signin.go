package hubclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

func withForm(path string, form url.Values) request {
	return request{method: http.MethodPost, path: path, body: []byte(form.Encode()), header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}}
}

// A Grant is a key that a hub has issued.
type Grant struct {
	Key     string `json:"access_token"`
	Scope   string `json:"scope"`
	Project string `json:"project_id"`
}

const clientID = "winnow-cli"

// SignIn follows the device flow. Show tells the user where to confirm which code.
func (c *Client) SignIn(ctx context.Context, scope string, show func(address, code string)) (*Grant, error) {
	var device struct {
		Secret   string `json:"device_code"`
		Code     string `json:"user_code"`
		Address  string `json:"verification_uri"`
		Complete string `json:"verification_uri_complete"`
		Expires  int    `json:"expires_in"`
		Interval int    `json:"interval"`
	}
	if err := c.do(ctx, withForm("/oauth/device_authorization", url.Values{"client_id": {clientID}, "scope": {scope}}), &device); err != nil {
		return nil, err
	}
	show(cmp.Or(device.Complete, device.Address), device.Code)
	poll := withForm("/oauth/token", url.Values{"client_id": {clientID}, "grant_type": {"urn:ietf:params:oauth:grant-type:device_code"}, "device_code": {device.Secret}})
	pause := time.Duration(cmp.Or(max(0, device.Interval), 5)) * time.Second
	for end := time.Now().Add(time.Duration(device.Expires) * time.Second); time.Now().Before(end); {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
		grant := new(Grant)
		err := c.do(ctx, poll, grant)
		switch failure, _ := errors.AsType[*Error](err); {
		case failure != nil && failure.Code == "slow_down":
			pause += 5 * time.Second
		case failure == nil || failure.Code != "authorization_pending" && !IsPassing(err):
			return grant, err
		}
	}
	return nil, errors.New("nobody approved the code in time; run `winnow login` again")
}

// Revoke ends a key.
func (c *Client) Revoke(ctx context.Context, key string) error {
	return c.do(ctx, withForm("/oauth/revoke", url.Values{"token": {key}}), nil)
}

// The variables by which GitHub Actions offers a job its identity.
const (
	identityURL   = "ACTIONS_ID_TOKEN_REQUEST_URL"
	identityToken = "ACTIONS_ID_TOKEN_REQUEST_TOKEN"
)

// IsWorkflow reports whether a process may ask GitHub for its identity. One for a fork's pull request may not.
func IsWorkflow(getenv func(string) string) bool {
	return getenv(identityURL) != "" && getenv(identityToken) != ""
}

// keyTime is less than that of a workflow's key.
const keyTime = 30 * time.Minute

// UseWorkflow makes the client get its key by GitHub's word, when it needs one. That word is good for this origin alone.
func (c *Client) UseWorkflow(getenv func(string) string) {
	bare := *c
	var grant Grant
	var until time.Time
	c.Key = func(ctx context.Context) (string, error) {
		if time.Now().Before(until) {
			return grant.Key, nil
		}
		ask, err := http.NewRequestWithContext(ctx, http.MethodGet, getenv(identityURL), nil)
		if err != nil {
			return "", fmt.Errorf("%s is no address; leave it as GitHub sets it", identityURL)
		}
		ask.URL.RawQuery = strings.TrimPrefix(ask.URL.RawQuery+"&audience="+url.QueryEscape(bare.Origin), "&")
		ask.Header.Set("Authorization", "Bearer "+getenv(identityToken))
		var identity struct{ Value string }
		if err := bare.send(ask, &identity); err != nil {
			return "", fmt.Errorf("ask GitHub for the job's identity: %w", err)
		}
		if err := bare.do(ctx, withForm("/oauth/token", url.Values{
			"grant_type": {"urn:ietf:params:oauth:grant-type:token-exchange"}, "subject_token": {identity.Value},
			"subject_token_type": {"urn:ietf:params:oauth:token-type:jwt"}, "scope": {"upload"}, "project_id": {bare.Project},
		}), &grant); err != nil {
			// No run is at fault.
			if failure, ok := errors.AsType[*Error](err); ok && failure.Status == http.StatusBadRequest {
				failure.Status = http.StatusUnauthorized
			}
			return "", err
		}
		until = time.Now().Add(keyTime)
		return grant.Key, nil
	}
}

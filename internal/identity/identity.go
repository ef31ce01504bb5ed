// Package identity checks what OpenID Connect providers say: the team's own of a
// person, and GitHub's of a workflow. It asks a provider nothing until it must.
package identity

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"winnow/internal/apikey"
	"winnow/internal/refusal"
)

// GitHub is the issuer of the tokens of github.com's workflows.
const GitHub = "https://token.actions.githubusercontent.com"

// A Provider issues tokens. Their keys come from its own discovery document, never from a token.
type Provider struct {
	Issuer string
	// ClientID is the audience that a token must have.
	ClientID, Secret string
	// Callback is where a person comes back to.
	Callback string

	mu    sync.Mutex
	found *oidc.Provider
}

func bounded(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second})
}

func (p *Provider) discover(ctx context.Context) (_ *oidc.Provider, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.found == nil {
		if p.found, err = oidc.NewProvider(bounded(ctx), p.Issuer); err != nil {
			return nil, fmt.Errorf("ask the provider %s: %w", p.Issuer, err)
		}
	}
	return p.found, nil
}

// Verify checks a token that was signed with RS256, and reads its claims.
func (p *Provider) Verify(ctx context.Context, token string, claims any) error {
	found, err := p.discover(ctx)
	if err != nil {
		return err
	}
	verified, err := found.Verifier(&oidc.Config{ClientID: p.ClientID, SupportedSigningAlgs: []string{oidc.RS256}}).Verify(ctx, token)
	if err == nil {
		err = verified.Claims(claims)
	}
	if err != nil {
		return refusal.Invalid.Errorf("the token is not valid: %.300v; ask for one whose audience is %s", err, p.ClientID)
	}
	return nil
}

func (p *Provider) flow(found *oidc.Provider) *oauth2.Config {
	return &oauth2.Config{ClientID: p.ClientID, ClientSecret: p.Secret, Endpoint: found.Endpoint(), RedirectURL: p.Callback, Scopes: []string{oidc.ScopeOpenID, "email", "profile"}}
}

// One secret, which only the person's browser holds, gives the state, the nonce and PKCE's verifier.
func derive(secret, use string) string { return apikey.Hash(use + " " + secret) }

// Start returns where to send a person, and a secret for their browser to bring back.
func (p *Provider) Start(ctx context.Context) (address, secret string, err error) {
	found, err := p.discover(ctx)
	if err != nil {
		return "", "", err
	}
	secret = rand.Text()
	return p.flow(found).AuthCodeURL(derive(secret, "state"), oidc.Nonce(derive(secret, "nonce")), oauth2.S256ChallengeOption(derive(secret, "verifier"))), secret, nil
}

// A Person is who has signed in. Email is empty unless the provider has verified it.
type Person struct{ Subject, Name, Email string }

// Finish takes what the provider sent the person back with.
func (p *Provider) Finish(ctx context.Context, secret, state, code string) (*Person, error) {
	if secret == "" || state != derive(secret, "state") || code == "" {
		return nil, refusal.Invalid.Errorf("this sign-in was cancelled, took too long, or began in another browser; start it again")
	}
	found, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	granted, err := p.flow(found).Exchange(bounded(ctx), code, oauth2.VerifierOption(derive(secret, "verifier")))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return nil, refusal.Invalid.Errorf("the provider refused the sign-in (%.50s); start it again, or check the hub's client id and secret", refused.ErrorCode)
	} else if err != nil {
		return nil, err
	}
	raw, _ := granted.Extra("id_token").(string)
	token, err := found.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	var claims struct {
		Name, Email string
		// Some providers write it as a string.
		Verified any `json:"email_verified"`
	}
	if err != nil || token.Nonce != derive(secret, "nonce") || token.Claims(&claims) != nil {
		return nil, refusal.Invalid.Errorf("the provider's token is not valid; start the sign-in again")
	}
	if claims.Verified != true && claims.Verified != "true" {
		claims.Email = ""
	}
	return &Person{token.Subject, claims.Name, claims.Email}, nil
}

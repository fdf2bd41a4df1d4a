package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"dfoimport/hrimport"
)

// provider speaks OpenID Connect: the code flow, with PKCE and a nonce.
type provider struct {
	Provider
	redirectURL string
	// discovered is nil until the first sign-in, so that the console starts while the provider is down.
	discovered atomic.Pointer[oidc.Provider]
}

func (p *provider) discover(ctx context.Context) (*oidc.Provider, oauth2.Config, error) {
	if p.discovered.Load() == nil {
		found, err := oidc.NewProvider(ctx, p.Issuer)
		if err != nil {
			return nil, oauth2.Config{}, fmt.Errorf("the sign-in provider cannot be used: %w", err)
		}
		p.discovered.Store(found)
	}
	found := p.discovered.Load()
	return found, oauth2.Config{
		ClientID:     p.ClientID,
		ClientSecret: p.ClientSecret,
		Endpoint:     found.Endpoint(),
		RedirectURL:  p.redirectURL,
		Scopes:       slices.Concat([]string{oidc.ScopeOpenID}, p.Scopes),
	}, nil
}

func (p *provider) signInAddress(ctx context.Context, begun attempt) (string, error) {
	_, client, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	return client.AuthCodeURL(begun.state, oidc.Nonce(begun.nonce), oauth2.S256ChallengeOption(begun.verifier),
		oauth2.SetAuthURLParam("acr_values", p.ACR)), nil
}

// identify returns the id of whoever has signed in with two factors.
func (p *provider) identify(ctx context.Context, begun attempt, code string) (string, error) {
	found, client, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(begun.verifier))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The rest of its answer may quote our secret.
		return "", fmt.Errorf("the provider gave no token, and said %q", refused.ErrorCode)
	}
	if err != nil {
		return "", err
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := found.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, signed)
	if err != nil {
		return "", hrimport.Refuse(hrimport.Forbidden, "the provider's token is not valid: %v", err)
	}
	var stated claims
	if err := token.Claims(&stated); err != nil {
		return "", err
	}
	switch {
	case !isSameSecret(token.Nonce, begun.nonce):
		return "", hrimport.Refuse(hrimport.Forbidden, "the provider's token is for another sign-in")
	case stated.text("acr") != p.ACR:
		return "", hrimport.Refuse(hrimport.Forbidden, "you must sign in with two factors")
	case stated.text(p.UserClaim) != "":
		return stated.text(p.UserClaim), nil
	}
	return p.askWho(ctx, found, tokens, token.Subject)
}

// askWho is for a token that has only the least.
func (p *provider) askWho(ctx context.Context, found *oidc.Provider, tokens *oauth2.Token, subject string) (string, error) {
	info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return "", fmt.Errorf("the provider did not say who you are: %w", err)
	}
	var stated claims
	if err := info.Claims(&stated); err != nil {
		return "", err
	}
	if info.Subject != subject || stated.text(p.UserClaim) == "" {
		return "", hrimport.Refuse(hrimport.Forbidden, "the provider did not give the claim %s for you", p.UserClaim)
	}
	return stated.text(p.UserClaim), nil
}

type claims map[string]json.RawMessage

// text is "" for a claim that is missing, or is not a string.
func (c claims) text(name string) string {
	var text string
	_ = json.Unmarshal(c[name], &text)
	return text
}

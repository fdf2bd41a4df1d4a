// Package consoletest runs an OpenID Connect provider that behaves as Feide does.
package consoletest

import (
	"encoding/json"
	"sync"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"dfoimport/hrimport/console"
	"dfoimport/internal/testenv"
)

var feide = console.DefaultConfig().Provider

var allowFeidesScopes = sync.OnceFunc(func() { mockoidc.ScopesSupported = append(mockoidc.ScopesSupported, feide.Scopes...) })

// NewProvider signs in whoever is queued next, without asking.
func NewProvider(tb testing.TB) *mockoidc.MockOIDC {
	allowFeidesScopes()
	provider := testenv.Must(mockoidc.Run())(tb)
	tb.Cleanup(func() { _ = provider.Server.Close() })
	return provider
}

// User is someone to queue. The zero values give a right token.
type User struct {
	Name         string
	HasOneFactor bool
	// IsOnlyInUserinfo leaves the name out of the token.
	IsOnlyInUserinfo bool
	// Nonce and Audience replace the right ones.
	Nonce, Audience string
}

// ID is opaque.
func (u User) ID() string { return "subject-of-" + u.Name }

// Userinfo always has the name.
func (u User) Userinfo([]string) ([]byte, error) {
	return json.Marshal(map[string]string{"sub": u.ID(), feide.UserClaim: u.Name})
}

type claims struct {
	*mockoidc.IDTokenClaims
	Name string `json:"https://n.feide.no/claims/eduPersonPrincipalName,omitempty"`
	ACR  string `json:"acr,omitempty"`
}

// Claims are those of the ID token.
func (u User) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	c := claims{IDTokenClaims: base, Name: u.Name, ACR: feide.ACR}
	if u.HasOneFactor {
		c.ACR = ""
	}
	if u.IsOnlyInUserinfo {
		c.Name = ""
	}
	if u.Nonce != "" {
		c.Nonce = u.Nonce
	}
	if u.Audience != "" {
		c.Audience = jwt.ClaimStrings{u.Audience}
	}
	return c, nil
}

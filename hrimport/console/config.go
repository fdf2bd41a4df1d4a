package console

import (
	"errors"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
)

// Config is the configuration's console section.
type Config struct {
	// URL is where the users reach the console.
	URL      string   `yaml:"url"`
	Provider Provider `yaml:"provider"`
	// Users has each by the id that the provider gives them.
	Users map[string]User `yaml:"users"`
}

// Provider is an OpenID Connect provider. The defaults are Feide's.
type Provider struct {
	Issuer       string   `yaml:"issuer"`
	ClientID     string   `yaml:"client_id"`
	ClientSecret string   `yaml:"client_secret"`
	Scopes       []string `yaml:"scopes"`
	UserClaim    string   `yaml:"user_claim"`
	// ACR is what the token's acr must be: the provider's name for two factors.
	ACR string `yaml:"acr"`
}

// User is what someone may do.
type User struct {
	Role string `yaml:"role"`
	// Units are stedkode prefixes. Without them, the role is for everyone.
	Units []string `yaml:"units"`
}

var roles = map[string]ops.Role{"viewer": ops.Viewer, "operator": ops.Operator}

// DefaultConfig has no provider, since it has no client.
func DefaultConfig() Config {
	return Config{Provider: Provider{
		Issuer:    "https://auth.dataporten.no",
		Scopes:    []string{"userid", "userid-feide"},
		UserClaim: "https://n.feide.no/claims/eduPersonPrincipalName",
		ACR:       "urn:mace:feide.no:auth:level:fad08:3",
	}}
}

// HasProvider reports whether people sign in through one.
func (c Config) HasProvider() bool { return c.Provider.ClientID != "" }

// Validate reports each mistake, by its key.
func (c Config) Validate(reject func(key string, err error)) {
	require := func(key string, holds bool, otherwise string) {
		if !holds {
			reject(key, errors.New(otherwise))
		}
	}
	if !c.HasProvider() {
		require("provider.client_id", c.URL == "" && len(c.Users) == 0, "is required with a url or users")
		return
	}
	address, isSafe := parseSafeURL(c.URL)
	require("url", isSafe && strings.Trim(address.Path, "/") == "", "must be a URL without a path, such as https://dfoimport.example.org")
	_, isSafe = parseSafeURL(c.Provider.Issuer)
	require("provider.issuer", isSafe, "must be a URL that begins with https://")
	require("provider.user_claim", c.Provider.UserClaim != "", "may not be empty")
	require("provider.acr", c.Provider.ACR != "", "may not be empty, since two factors are required")
	require("users", len(c.Users) > 0, "lists nobody, so nobody could sign in")

	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Users)) {
		user := c.Users[name]
		require("users", !seen[strings.ToLower(name)], name+" is listed twice")
		seen[strings.ToLower(name)] = true
		require("users", roles[user.Role] != 0, name+" must have the role viewer or operator")
		require("users", user.Units == nil || len(user.Units) > 0, name+" has an empty list of units; leave it out to mean everyone")
		for _, unit := range user.Units {
			prefix, err := intermediate.ParsePrefix(unit)
			require("users", err == nil && prefix == unit && unit != "", name+" has a unit that is not the first digits of a stedkode")
		}
	}
}

// parseSafeURL allows plain HTTP only within one machine.
func parseSafeURL(text string) (address url.URL, isSafe bool) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" {
		return url.URL{}, false
	}
	return *parsed, parsed.Scheme == "https" || (parsed.Scheme == "http" && IsLoopback(parsed.Hostname()))
}

// IsLoopback reports whether only this machine can reach a host.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// actor has no role for someone who is not listed.
func (c Config) actor(id string) ops.Actor {
	for name, user := range c.Users {
		if asciiLower(name) == asciiLower(id) {
			return ops.Actor{User: name, Role: roles[user.Role], Units: user.Units}
		}
	}
	return ops.Actor{User: id}
}

// asciiLower leaves other letters alone. Unicode would make the Kelvin sign a k, and so one user another.
func asciiLower(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}

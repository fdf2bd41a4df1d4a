package main

import (
	"errors"
	"net/url"
	"os"
	"strings"

	"dfoimport/internal/lenient"
	"dfoimport/internal/postgres"
	"dfoimport/internal/yamlfile"
)

// checker validates settings, and replaces references to secrets by their values. No message quotes one.
type checker struct{ *yamlfile.File }

func (c checker) passes(key string, err error) bool {
	if err != nil {
		c.Reject(key, err)
	}
	return err == nil
}

func (c checker) that(key string, holds bool, otherwise string) bool {
	return holds || c.passes(key, errors.New(otherwise))
}

func (c checker) secret(key string, setting *string) bool {
	source, argument, _ := strings.Cut(*setting, ":")
	value, origin := argument, "the value"
	switch source {
	case "":
		return c.that(key, false, "is required")
	case "plaintext":
	case "env":
		value, origin = os.Getenv(argument), "the environment variable "+argument
	case "file":
		content, err := os.ReadFile(c.Resolve(argument))
		if !c.passes(key, err) {
			return false
		}
		value, origin = strings.TrimPrefix(string(content), lenient.ByteOrderMark), c.Resolve(argument)
	default:
		return c.that(key, false, "must begin with file:, env: or plaintext:")
	}
	*setting = strings.TrimSpace(value)
	return c.that(key, *setting != "", origin+" is empty") &&
		c.that(key, !strings.ContainsAny(*setting, "\r\n\x00"), origin+" must be one line of UTF-8")
}

// url takes a URL as it is, or from where a secret can come from.
func (c checker) url(key string, setting *string) bool {
	if source, _, _ := strings.Cut(*setting, ":"); source == "" || source == "file" || source == "env" || source == "plaintext" {
		return c.secret(key, setting)
	}
	return true
}

func (c checker) httpURL(key string, setting *string) {
	if c.url(key, setting) {
		parsed, err := url.Parse(*setting)
		c.that(key, err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") && parsed.Host != "" && parsed.RawQuery == "",
			"must be a URL such as https://gateway.example.org/api/")
	}
}

func (c checker) database(key string, setting *string) {
	if c.url(key, setting) {
		db, err := postgres.Open(*setting)
		if c.passes(key, err) {
			c.passes(key, db.Close())
		}
	}
}

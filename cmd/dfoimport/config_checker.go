package main

import (
	"errors"
	"fmt"
	"net/url"

	"dfoimport/internal/postgres"
	"dfoimport/internal/secret"
	"dfoimport/internal/yamlfile"
)

// checker validates settings, and replaces references to secrets by their values. No message quotes one.
type checker struct{ file *yamlfile.File }

func (c checker) passes(key string, err error) bool {
	if err != nil {
		c.file.Reject(key, err)
	}
	return err == nil
}

func (c checker) that(key string, holds bool, otherwise string) bool {
	return holds || c.passes(key, errors.New(otherwise))
}

func (c checker) between(key string, value, lowest, highest int) {
	c.that(key, lowest <= value && value <= highest, fmt.Sprintf("must be from %d to %d", lowest, highest))
}

func (c checker) secret(key string, setting *string) bool {
	value, err := secret.Read(*setting, c.file.Resolve)
	*setting = value
	return c.passes(key, err)
}

// url takes a URL as it is, or from where a secret can come from.
func (c checker) url(key string, setting *string) bool {
	if *setting == "" || secret.IsReference(*setting) {
		return c.secret(key, setting)
	}
	return true
}

func (c checker) httpURL(key string, setting *string) {
	if !c.url(key, setting) {
		return
	}
	parsed, err := url.Parse(*setting)
	isHTTP := err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http")
	c.that(key, isHTTP && parsed.Host != "" && parsed.RawQuery == "",
		"must be a URL such as https://gateway.example.org/api/")
}

func (c checker) database(key string, setting *string) {
	if c.url(key, setting) {
		db, err := postgres.Open(*setting)
		if c.passes(key, err) {
			c.passes(key, db.Close())
		}
	}
}

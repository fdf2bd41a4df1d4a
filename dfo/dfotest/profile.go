package dfotest

import (
	"os"

	"dfoimport/deploy"
	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
)

// Profile loads an example profile: "university" (graces 6 and 0) or "college" (14 and 3).
func Profile(name string) (*dfo.Profile, error) {
	dir, err := os.MkdirTemp("", "dfoimport-profile-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path, err := deploy.WriteProfile(name, dir)
	if err != nil {
		return nil, err
	}
	return dfo.LoadProfile(path)
}

// Config returns a client's configuration for a simulator at url.
func Config(url string) dfo.Config {
	config := dfo.DefaultConfig()
	config.URL = url
	config.APIKey = dfosim.Key
	return config
}

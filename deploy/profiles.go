// Package deploy holds what an installation needs besides the binary. The demo and the tests read the
// example profiles from here, so those are known to work.
package deploy

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed profiles
var profiles embed.FS

// WriteProfile copies an example profile with its tables to a new folder in dir, and returns the profile's path.
func WriteProfile(name, dir string) (string, error) {
	files, err := fs.Sub(profiles, "profiles/"+name)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, name, "profile.yaml"), os.CopyFS(filepath.Join(dir, name), files)
}

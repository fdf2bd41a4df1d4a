package main

import (
	"os"
	"path/filepath"
	"testing"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/deploy"
	"dfoimport/hrimport/ops"
	. "dfoimport/internal/testenv"
)

func TestCheckFindsASecretThatOnlyRootCanRead(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can take another user's rights")
	}
	dir := t.TempDir()
	Must(deploy.WriteProfile("university", dir))(t)
	path := WriteFile(t, dir, "dfoimport.yaml", sandbox.SourceConfig("http://gateway.invalid")+`
profile: university/profile.yaml
database: file:secret
redis: redis://redis.invalid
broker: {url: "amqp://broker.invalid"}
`)
	secret := WriteFile(t, dir, "secret", "postgres://database.invalid/dfoimport")
	Check(t, filepath.WalkDir(filepath.Dir(dir), func(path string, _ os.DirEntry, _ error) error {
		return os.Chmod(path, 0o755)
	}))
	check := func() ops.CheckResult {
		list := &ops.Checklist{}
		checkDaemonUser(list, "nobody", path)
		return list.Results[0]
	}
	Equal(t, "while all can read it", check().Result, ops.Passed)

	Check(t, os.Chmod(secret, 0o640))
	Contains(t, check().Detail, "database: open "+secret+": permission denied")
	Must(os.ReadFile(secret))(t)
}

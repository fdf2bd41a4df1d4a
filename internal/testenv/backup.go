package testenv

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Backup dumps a database, and returns what puts that dump back in place of all that has happened since.
func Backup(tb testing.TB, url string) (restore func()) {
	tb.Helper()
	dump := filepath.Join(tb.TempDir(), "backup")
	run := func(program string, arguments ...string) ([]byte, error) {
		return exec.CommandContext(tb.Context(), program, arguments...).CombinedOutput() //nolint:gosec // The two below.
	}
	if output, err := run("pg_dump", "-Fc", "-f", dump, url); err != nil {
		tb.Fatalf("pg_dump: %v\n%s", err, output)
	}
	return func() {
		tb.Helper()
		Eventually(tb, "the backup is restored", func() bool {
			output, err := run("pg_restore", "--clean", "--single-transaction", "-d", url, dump)
			// A daemon that is still running can get in the way.
			if err != nil && !strings.Contains(string(output), "deadlock") {
				tb.Fatalf("pg_restore: %v\n%s", err, output)
			}
			return err == nil
		})
	}
}

package main

import (
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"

	"dfoimport/hrimport/ops"
)

// The package runs the daemon as this user, with its configuration in this folder.
const (
	daemonUser   = "dfoimport"
	daemonFolder = "/etc/dfoimport"
)

// checkDaemonUser finds a secret that root can read, and the daemon cannot.
func checkDaemonUser(list *ops.Checklist, name, path string) {
	account, err := user.Lookup(name)
	if err != nil || os.Geteuid() != 0 {
		return
	}
	// Another configuration that the user cannot even open is not the daemon's.
	absolute, _ := filepath.Abs(path)
	canOpen := readAs(account, func() error { _, err := os.ReadFile(path); return err }) == nil
	if !canOpen && filepath.Dir(absolute) != daemonFolder {
		return
	}
	err = readAs(account, func() error { _, err := readConfig(path, needAll); return err })
	remedy := ops.Notice{Text: "Give the file the group " + name + ", and let that group read it."}
	list.Judge("user "+name, "can read the configuration, its secrets and the profile", err, remedy)
}

// readAs runs read with a user's rights to files. Linux keeps those for each thread, and this thread ends with it.
func readAs(account *user.User, read func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		if err := takeFileRights(account); err != nil {
			result <- err
			return
		}
		result <- read()
	}()
	return <-result
}

func takeFileRights(account *user.User) error {
	groupIDs, err := account.GroupIds()
	if err != nil {
		return err
	}
	groups, err := parseAll(groupIDs, strconv.Atoi)
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	if err := unix.Setgroups(groups); err != nil {
		return err
	}
	if err := unix.Setfsgid(gid); err != nil {
		return err
	}
	return unix.Setfsuid(uid)
}

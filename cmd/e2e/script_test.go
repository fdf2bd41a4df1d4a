package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/cerebrum/cerebrumtest"
	"dfoimport/hrimport/compare/legacy/legacysim"
	"dfoimport/intermediate"
	"dfoimport/internal/servers"
	. "dfoimport/internal/testenv"
)

// script is the installation of one file in testdata. Its configuration is dfoimport.yaml in the working folder.
type script struct {
	*installation
	daemon   *sandbox.Daemon
	cerebrum *cerebrumtest.Cerebrum
	hired    []intermediate.ID
}

func TestScripts(t *testing.T) {
	for _, file := range Must(filepath.Glob("testdata/*.txtar"))(t) {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			s := &script{}
			testscript.Run(t, testscript.Params{Files: []string{file}, Cmds: s.commands(), Setup: func(env *testscript.Env) error {
				s.installation = install(t, &sandbox.Sandbox{Dir: env.WorkDir})
				closed, _ := servers.FreeAddress()
				env.Vars = append(env.Vars, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"), "GORACE="+os.Getenv("GORACE"),
					"DATABASE="+s.Database, "REDIS="+s.Redis, "BROKER="+s.Broker.URL, "GATEWAY="+s.GatewayURL, "CLOSED="+closed,
					"FNR1="+dfosim.Hire(1).NationalID, "IN_A_WEEK="+today().Add(7).String(), "IN_A_MONTH="+today().Add(30).String())
				// Not in the working folder, which is gone by the time that a daemon's log is wanted.
				s.Dir = t.TempDir()
				return os.Symlink(filepath.Join(env.WorkDir, "university"), filepath.Join(s.Dir, "university"))
			}})
		})
	}
}

func (s *script) commands() map[string]func(*testscript.TestScript, bool, []string) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, run := range map[string]func(*testscript.TestScript, []string){
		"dfoimport": func(ts *testscript.TestScript, args []string) { s.exits(ts, append([]string{"0"}, args...)) },
		"exits":     s.exits, "daemon": s.runDaemon, "get": s.get, "await": s.await, "validjson": validJSON, "replace": replace,
		"hire": s.hire, "change": s.change, "fail": s.fail, "dump": s.dump, "cerebrum": s.setUpCerebrum,
		"remove":  func(ts *testscript.TestScript, args []string) { s.DFO.Remove(idRange(ts, args[0])...) },
		"sql":     func(_ *testscript.TestScript, args []string) { Exec(s.tb, s.Database, args[0]) },
		"publish": func(ts *testscript.TestScript, args []string) { ts.Check(s.Publish(s.tb.Context(), args...)) },
		"announce": func(ts *testscript.TestScript, args []string) {
			for _, id := range idRange(ts, args[0]) {
				ts.Check(s.Publish(s.tb.Context(), sandbox.Event(id)))
			}
		},
		"settings": func(ts *testscript.TestScript, args []string) {
			s.Settings += args[0] + "\n"
			ts.Check(s.WriteConfig())
		},
	} {
		commands[name] = func(ts *testscript.TestScript, _ bool, args []string) { run(ts, args) }
	}
	return commands
}

// exits STATUS ARGUMENT... runs dfoimport.
func (s *script) exits(ts *testscript.TestScript, args []string) {
	err, status := ts.Exec("dfoimport", args[1:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err, status = nil, exit.ExitCode()
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("the exit status is %d", status)
	}
}

// daemon [ARGUMENT...] starts the daemon, after stopping the one that runs. daemon stop only stops it.
func (s *script) runDaemon(ts *testscript.TestScript, args []string) {
	if s.daemon != nil {
		ts.Check(s.daemon.Stop(syscall.SIGTERM))
		fmt.Fprint(ts.Stdout(), ts.ReadFile(s.daemon.LogPath))
	}
	if len(args) == 0 || args[0] != "stop" {
		s.daemon = s.awaitReady(s.launch(args...))
	}
}

func (s *script) get(ts *testscript.TestScript, args []string) {
	status, text := s.daemon.Get(s.tb.Context(), args[0])
	fmt.Fprintf(ts.Stdout(), "%d %s", status, text)
}

// await KEY=VALUE... waits for those values in the status, and for nothing else to be pending.
func (s *script) await(ts *testscript.TestScript, args []string) {
	var status map[string]jsontext.Value
	for attempt := range 300 {
		ts.Check(json.Unmarshal([]byte(s.run("status", "--json")), &status))
		met := string(status["outbox"]) == "0" && string(status["pending"]) == string(status["failing"])
		for _, arg := range args {
			key, value, _ := strings.Cut(arg, "=")
			met = met && string(status[key]) == value
		}
		if met {
			return
		}
		time.Sleep(min(time.Duration(attempt)*10, 200) * time.Millisecond)
	}
	ts.Fatalf("gave up at %s", status)
}

func validJSON(ts *testscript.TestScript, _ []string) {
	if !jsontext.Value(ts.ReadFile("stdout")).IsValid() {
		ts.Fatalf("the output is not one JSON value")
	}
}

// replace FILE OLD NEW edits a file.
func replace(ts *testscript.TestScript, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"), 1)), 0o600))
}

func idRange(ts *testscript.TestScript, text string) (ids []intermediate.ID) {
	from, through, _ := strings.Cut(text, "-")
	first, err := intermediate.ParseID(from)
	last, _ := intermediate.ParseID(through)
	for ts.Check(err); len(ids) == 0 || first <= last; first++ {
		ids = append(ids, first)
	}
	return ids
}

// hire IDS [FIELD=VALUE...] adds employees to DFØ.
func (s *script) hire(ts *testscript.TestScript, args []string) {
	for _, id := range idRange(ts, args[0]) {
		s.DFO.Put(dfosim.Hire(id))
		s.hired = append(s.hired, id)
	}
	s.change(ts, args)
}

// change IDS FIELD=VALUE... edits employees. Dates are days from today, and any other field is DFØ's, with a JSON value.
func (s *script) change(ts *testscript.TestScript, args []string) {
	for _, id := range idRange(ts, args[0]) {
		s.DFO.Change(id, func(e *dfosim.Employee) {
			e.Raw = nil
			for _, arg := range args[1:] {
				field, value, _ := strings.Cut(arg, "=")
				number, _ := strconv.Atoi(value)
				switch field {
				case "name":
					e.LastName = value
				case "start":
					e.Start = today().Add(number)
				case "end":
					e.End = today().Add(number)
				case "unit":
					e.Main[0].Unit = number
				case "code":
					e.Main[0].Code, e.Main[0].Category = number, 0
				case "vacant":
					e.Main[0].Vacant = true
				case "reserved":
					e.Reserved = value == "true"
				default:
					e.Raw = merged(e.Raw, field, value)
				}
			}
		})
	}
}

func merged(fields map[string]string, field, value string) map[string]string {
	all := map[string]string{field: value}
	maps.Copy(all, fields)
	return all
}

// fail STATUS [IDS | listings] makes DFØ fail. fail 0 mends it.
func (s *script) fail(ts *testscript.TestScript, args []string) {
	switch status, _ := strconv.Atoi(args[0]); {
	case status == 0:
		s.DFO.SetFault(nil)
	case len(args) > 1 && args[1] == "listings":
		s.DFO.SetFault(dfotest.Answer(status, "", 0))
	case len(args) > 1:
		s.DFO.SetFault(dfotest.Answer(status, "", idRange(ts, args[1])...))
	default:
		s.DFO.SetFault(dfotest.Answer(status, ""))
	}
}

// dump FILE writes the legacy dump of everyone whom DFØ now has.
func (s *script) dump(ts *testscript.TestScript, args []string) {
	var employees []dfosim.Employee
	for _, id := range s.hired {
		if employee, ok := s.DFO.Get(id); ok {
			employees = append(employees, employee)
		}
	}
	var out bytes.Buffer
	ts.Check(legacysim.WriteDump(&out, employees))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), out.Bytes(), 0o600))
}

// cerebrum write PERMIT configures a Cerebrum. cerebrum person FACT..., cerebrum sql STATEMENT and cerebrum facts ID act on it.
func (s *script) setUpCerebrum(ts *testscript.TestScript, args []string) {
	if s.cerebrum == nil {
		s.cerebrum = cerebrumtest.New(s.tb, PlainDatabase(s.tb))
		ts.Setenv("CEREBRUM", s.cerebrum.URL)
	}
	switch args[0] {
	case "write":
		before, _, _ := strings.Cut(s.Settings, "cerebrum:")
		s.Settings = before + cerebrumSettings(s.cerebrum.URL, args[1])
		ts.Check(s.WriteConfig())
	case "person":
		s.cerebrum.AddPerson(args[1:]...)
	case "sql":
		s.cerebrum.Exec(args[1])
	case "facts":
		fmt.Fprintln(ts.Stdout(), strings.Join(s.cerebrum.Facts(s.cerebrum.Holder(idRange(ts, args[1])[0])), "\n"))
	}
}

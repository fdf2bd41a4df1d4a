package main

import (
	"bufio"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/words"
)

// selection says whom a run prints.
type selection int

const (
	showEveryone selection = iota
	// showChanged also leaves out the values of those who are new, unless it is a dry run.
	showChanged
)

// runPrinter prints each person of an import, sync, remap or release as they are done.
type runPrinter struct {
	verb    string
	shown   selection
	intent  *ops.Intent
	asJSON  *bool
	showIDs bool

	out     *bufio.Writer
	printed int
}

// runFlags adds the flags of the commands that make records.
func (a *app) runFlags(command *cobra.Command, shown selection) *runPrinter {
	p := &runPrinter{verb: command.Name(), shown: shown, intent: a.intentFlags(command), asJSON: jsonFlag(command)}
	showIDsFlag(command, &p.showIDs)
	return p
}

func (p *runPrinter) start() ops.RunRequest {
	p.out = bufio.NewWriter(os.Stdout)
	if *p.asJSON {
		fmt.Fprintf(p.out, `{"dry_run": %t, "people": [`, p.intent.DryRun)
	}
	return ops.RunRequest{Intent: *p.intent, ShowIDs: p.showIDs, Report: p.print, Progress: progress(p.verb + ":")}
}

func (p *runPrinter) print(person ops.PersonResult) {
	if p.shown == showChanged {
		switch person.Outcome {
		case importer.Unchanged, importer.Superseded, importer.Unknown:
			return
		case importer.Created:
			if !p.intent.DryRun {
				person.Changes = nil
			}
		default:
		}
	}
	p.printed++
	if !*p.asJSON {
		writeLine(p.out, "%s", headline(person))
		for _, harm := range person.Harms {
			writeLine(p.out, "  %s", describeHarm(harm))
		}
		writeChanges(p.out, person.Changes)
		return
	}
	if p.printed > 1 {
		fmt.Fprint(p.out, ",")
	}
	line, _ := json.Marshal(person, jsonOptions) // Its fields cannot fail.
	fmt.Fprintf(p.out, "\n%s", line)
}

// finish takes what the operation returned.
func (p *runPrinter) finish(summary importer.Summary, err error) error {
	if *p.asJSON {
		line, _ := json.Marshal(summary, jsonOptions)
		fmt.Fprintf(p.out, "\n], \"summary\": %s}\n", line)
	}
	flushErr := p.out.Flush()
	if err != nil {
		return err
	}
	if flushErr != nil {
		return flushErr
	}

	if p.intent.DryRun {
		note("Dry run, so nothing was stored: %s.\n%s.", summary, summary.Effects())
	} else {
		note("Done: %s.\n%s.", summary, summary.Effects())
	}
	if held := summary.Outcomes[importer.Held]; held > 0 && !p.intent.DryRun {
		note("The brake holds changes for %s. See `dfoimport holds`.", words.People(held))
	}
	if failed := summary.Outcomes[importer.Failed]; failed > 0 {
		return fmt.Errorf("%s failed", words.Count(failed, "employee", "employees"))
	}
	return nil
}

func headline(r ops.PersonResult) string {
	switch {
	case r.Error != "":
		return fmt.Sprintf("%s: failed: %s", r.ID, r.Error)
	case r.Outcome == importer.Unknown:
		return fmt.Sprintf("%s: unknown: DFØ answers IKKE ANSATT, and there is no record", r.ID)
	case r.Outcome == importer.Superseded:
		return fmt.Sprintf("%s: a newer fetch was stored meanwhile", r.ID)
	}
	return fmt.Sprintf("%s %s: %s", r.ID, r.Name, r.Outcome)
}

func describeHarm(harm hrimport.Harm) string {
	if harm.IsHeld {
		return fmt.Sprintf("held (%s): %s", harm.Kind, harm)
	}
	return fmt.Sprintf("passes the brake (%s): %s", harm.Kind, harm)
}

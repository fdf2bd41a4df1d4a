package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
	"dfoimport/internal/message"
)

func (a *app) replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay [FILE]",
		Short: "Run messages again",
		Long: `Run messages again: those in the journal that the flags select, or the bodies in a file, one per line (- for standard input).

They are journaled anew in your name, and the daemon fetches their subjects. That is always safe, since a
message only says whom to fetch. A dry run fetches at once, and prints what would change.`,
		Example: "  dfoimport replay --since 2027-01-04\n  dfoimport replay --parked\n  dfoimport replay mended.jsonl --dry-run",
		Args:    cobra.MaximumNArgs(1),
	}
	filter, flags := journalFlags(command), addResultFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		wanted := filter()
		if selects := !reflect.ValueOf(wanted).IsZero(); selects == (len(args) > 0) {
			return usagef("give either a file, or flags that select messages: --id, --since, --until, --parked, --state, --error or --message")
		}
		var need needs
		if *flags.dryRun {
			need = needSources
		}
		return a.withStore(need, func(ctx context.Context, args []string) error {
			r := &replay{app: a, flags: flags, States: map[hrimport.State]int{}, subjects: map[dfo.Subject]bool{}}
			if len(args) > 0 {
				return r.finish(ctx, r.fromFile(ctx, args[0]))
			}
			return r.finish(ctx, r.fromJournal(ctx, wanted))
		})(command, args)
	}
	return command
}

type replay struct {
	Messages int                    `json:"messages"`
	States   map[hrimport.State]int `json:"states"`
	// Skipped counts the lines of a file that could not be read. They are not parked: the file still has them.
	Skipped int `json:"skipped"`

	app      *app
	flags    resultFlags
	subjects map[dfo.Subject]bool
}

func (r *replay) fromJournal(ctx context.Context, filter store.JournalFilter) error {
	filter.Limit = math.MaxInt
	return r.app.store.EachJournalPage(ctx, filter, func(entries []store.Entry) error {
		var messages []message.Message
		var originals []int64
		for _, entry := range entries {
			messages, originals = append(messages, entry.Message()), append(originals, entry.Number)
		}
		return r.send(ctx, messages, originals)
	})
}

func (r *replay) fromFile(ctx context.Context, path string) error {
	const batchSize = 1000
	var batch []message.Message
	file, err := openInput(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = eachLine(path, file, message.MaxSize, func(number int, line []byte) error {
		m := message.Message{RoutingKey: "dfoimport.replay", Body: bytes.Clone(line)}
		if _, err := dfo.ParseEvent(m); err != nil {
			r.Skipped++
			note("%s:%d: skipped: %v", path, number, err)
			return nil
		}
		if batch = append(batch, m); len(batch) < batchSize {
			return nil
		}
		full := batch
		batch = nil
		return r.send(ctx, full, nil)
	})
	if err == nil && r.Messages+r.Skipped+len(batch) == 0 {
		err = fmt.Errorf("%s holds no messages", path)
	}
	if err != nil {
		return err
	}
	return r.send(ctx, batch, nil)
}

func (r *replay) send(ctx context.Context, messages []message.Message, originals []int64) error {
	sorted, err := r.app.store.Replay(ctx, messages, originals, r.flags.operator(), *r.flags.dryRun)
	for _, triage := range sorted {
		r.Messages++
		if r.States[triage.State]++; triage.State == hrimport.Accepted {
			r.subjects[triage.Subject] = true
		}
	}
	return err
}

func (r *replay) finish(ctx context.Context, err error) error {
	if err != nil {
		return err
	}
	note("%s: %d accepted, %d waiting for their nbf, %d ignored, %d still unreadable.", plural(r.Messages+r.Skipped, "message", "messages"),
		r.States[hrimport.Accepted], r.States[hrimport.Waiting], r.States[hrimport.Ignored], r.States[hrimport.Parked]+r.Skipped)
	if r.States[hrimport.Parked] > 0 {
		note("They are parked again, under new numbers. To mend them, edit the output of `dfoimport journal --parked --bodies`, replay that file, and dismiss the originals.")
	}
	switch {
	case *r.flags.dryRun:
		_, err = r.flags.print("replay", false, func(run worker.Run) (worker.Summary, error) {
			w := r.app.worker()
			ids, err := w.Concerned(ctx, slices.Collect(maps.Keys(r.subjects)))
			if err != nil {
				return worker.Summary{}, err
			}
			return w.Import(ctx, run, ids, false)
		})
	case *r.flags.asJSON:
		err = printJSON(r)
	case len(r.subjects) > 0:
		note("The daemon will fetch %s. Follow it with `dfoimport status`.", plural(len(r.subjects), "subject", "subjects"))
		warn(r.app.daemonWarnings(ctx)...)
	}
	if err == nil && r.Skipped > 0 {
		return fmt.Errorf("%s could not be read", plural(r.Skipped, "line", "lines"))
	}
	return err
}

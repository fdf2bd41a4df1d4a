package main

import (
	"context"
	"fmt"
	"os"
	"reflect"

	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/words"
)

func (a *app) replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay [FILE]",
		Short: "Run messages again",
		Long: `Run messages again: those in the journal that the flags select, those in a queue, or those in a file
(- for standard input). A file may have the bodies one after another, RabbitMQ's "get messages", or "journal --json".
A message leaves a queue only once it is journaled.

They are journaled anew in your name, and the daemon fetches their subjects. That is always safe, since a
message only says whom to fetch. A dry run fetches at once, and prints what would change.`,
		Example: `  dfoimport replay --since 2027-01-04
  dfoimport replay --parked
  dfoimport replay --queue dfo_sap_dead_letters
  dfoimport replay mended.jsonl --dry-run`,
		Args: cobra.MaximumNArgs(1),
	}
	var filter ops.JournalFilter
	journalFlags(command, &filter)
	queue := command.Flags().String("queue", "", "the messages that are in the queue with this `NAME`")
	printer := a.runFlags(command, showChanged)
	command.RunE = func(command *cobra.Command, args []string) error {
		hasFilter := !reflect.ValueOf(filter).IsZero()
		sources := 0
		for _, isGiven := range []bool{hasFilter, len(args) > 0, *queue != ""} {
			if isGiven {
				sources++
			}
		}
		if sources != 1 {
			return usagef("give either a file, --queue, or flags that select messages: " +
				"--id, --since, --until, --parked, --state, --error or --message")
		}
		request := ops.ReplayRequest{Intent: *printer.intent, Filter: filter}
		if len(args) > 0 {
			file, err := openInput(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			request.File = &ops.File{Name: args[0], Content: file}
		}
		var need needs
		if request.DryRun {
			need = needSources
		}
		if *queue != "" {
			need |= needBroker
		}
		replay := func(ctx context.Context, _ []string) error {
			if *queue != "" {
				request.Queue = &ops.Queue{Broker: a.config.Broker, Name: *queue}
			}
			return a.replay(ctx, request, printer)
		}
		return a.withService(need, replay)(command, args)
	}
	return command
}

func (a *app) replay(ctx context.Context, request ops.ReplayRequest, printer *runPrinter) error {
	replayed, err := a.service.Replay(ctx, a.actor, request)
	if err != nil {
		return err
	}
	noteReplayed(replayed)
	switch {
	case request.DryRun:
		err = printer.finish(a.service.PreviewFetches(ctx, a.actor, replayed.Subjects, printer.start()))
	case *printer.asJSON:
		err = printJSON(replayed)
	case len(replayed.Subjects) > 0:
		note("The daemon will fetch %s. Follow it with `dfoimport status`.",
			words.Count(len(replayed.Subjects), "subject", "subjects"))
		a.warnOfDaemons(ctx)
	}
	if err == nil && replayed.Skipped > 0 {
		return fmt.Errorf("%s could not be read", words.Count(replayed.Skipped, "message", "messages"))
	}
	return err
}

func noteReplayed(replayed ops.Replayed) {
	for _, why := range replayed.SkippedWhy {
		writeLine(os.Stderr, "%s", why)
	}
	states := replayed.States
	note("%s: %d accepted, %d waiting for their nbf, %d ignored, %d still unreadable.",
		words.Count(replayed.Messages+replayed.Skipped, "message", "messages"),
		states[hrimport.Accepted], states[hrimport.Waiting], states[hrimport.Ignored],
		states[hrimport.Parked]+replayed.Skipped)
	if states[hrimport.Parked] > 0 {
		note("They are parked again, under new numbers. To mend them, edit the output of " +
			"`dfoimport journal --parked --bodies`, replay that file, and dismiss the originals.")
	}
}

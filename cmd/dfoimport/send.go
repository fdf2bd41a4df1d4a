package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"dfoimport/dfo"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

func (a *app) sendCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "send [ID...]",
		Short: "Publish messages, or check how some would be read",
		Long: `Publish a message for each id to the events exchange. The ids may come on standard input.
It needs only the broker section of the configuration.

With --check it needs no configuration, and sends nothing. It says how each message in a file would be read,
and exits with 3 if all or a part of one would have no effect. "dfoimport schema message" prints the form.`,
		Example: `  dfoimport send 123456 --valid-from 2027-08-01
  dfoimport send 30001234 --uri dfo:stillinger --nbf 2h
  dfoimport send --check message.json`,
	}
	event := dfo.Event{Subject: dfo.Subject{Kind: dfo.Employees}}
	parsedVar(command, &event.Kind, "uri", "the `KIND`: dfo:ansatte (default), dfo:stillinger or dfo:organisasjoner",
		oneOf(dfo.Kinds...))
	parsedVar(command, &event.NotBefore, "nbf", "not before this `TIME`: Unix seconds, \"2027-08-01 06:00\", or 2h from now",
		calendar.ParseNotBefore)
	parsedVar(command, &event.ValidFrom, "valid-from", "the `DAY` for gyldigEtter", calendar.ParseTyped)
	check := command.Flags().String("check", "", "a `FILE` of messages to check, or - for standard input")
	asJSON := jsonFlag(command)
	for _, other := range []string{"uri", "nbf", "valid-from"} {
		command.MarkFlagsMutuallyExclusive("check", other)
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case *check == "":
			return a.send(command.Context(), event, args, *asJSON)
		case len(args) > 0:
			return usagef("--check sends nothing, so it takes no ids")
		}
		return checkMessages(*check, *asJSON)
	}
	return command
}

func (a *app) send(ctx context.Context, event dfo.Event, args []string, asJSON bool) error {
	events := []dfo.Event{event}
	if event.Kind != dfo.Units {
		ids, err := readIDs(args)
		if err != nil {
			return err
		}
		events = nil
		for _, event.ID = range ids {
			events = append(events, event)
		}
	}
	c, err := loadConfig(a.configPath, needBroker)
	if err != nil {
		return err
	}
	if err := ops.Send(ctx, c.Broker, events); err != nil {
		return err
	}
	note("Sent %s to %s, such as %s", words.Count(len(events), "message", "messages"), c.Broker.EventsExchange,
		events[0].Message().Body)
	if asJSON {
		return printJSON(map[string]int{"sent": len(events)})
	}
	return nil
}

func checkMessages(path string, asJSON bool) error {
	file, err := openInput(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var readings []ops.Reading
	faulty := 0
	err = ops.CheckMessages(ops.File{Name: path, Content: file}, func(reading ops.Reading) {
		readings = append(readings, reading)
		if reading.IsFaulty {
			faulty++
		}
	})
	if err != nil {
		return err
	}
	if err := printReadings(readings, asJSON); err != nil {
		return err
	}
	if faulty > 0 {
		return faultsf("%d of %s would not work as written", faulty, words.Count(len(readings), "message", "messages"))
	}
	return nil
}

func printReadings(readings []ops.Reading, asJSON bool) error {
	if asJSON {
		return printJSON(readings)
	}
	return printText(func(out io.Writer) {
		for _, reading := range readings {
			writeLine(out, "%s: %s.", reading.Place, reading.Text)
		}
	})
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

func (a *app) answerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "answer CASE (--same PERSON | --different) --why REASON",
		Short: "Say who an employee is, and write them",
		Long: `Settle a case about who an employee is, and write them to Cerebrum. The answer lasts until it is withdrawn.

With --same, the employee is that person in Cerebrum, who gets DFØ's name and birth date.
With --different, the employee is none of those in the case, and is created without any id that another holds.
If one of them has the employee number, they lose it, and with it their affiliations from DFØ.

For a number-reused case, --same takes the employee number.`,
		Example: "  dfoimport cases answer cerebrum-may-exist-already:123456 --same 4711 --why 'Has seen her passport'",
		Args:    cobra.ExactArgs(1),
	}
	var same int64
	parsedVar(command, &same, "same", "the employee is this `PERSON` in Cerebrum", parsePerson)
	different := command.Flags().Bool("different", false, "the employee is none of the persons in the case")
	command.MarkFlagsMutuallyExclusive("same", "different")
	command.MarkFlagsOneRequired("same", "different")
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(needCerebrum|needSources, func(ctx context.Context, args []string) error {
		if same == 0 && !*different {
			return usagef("give --same or --different")
		}
		answered, err := a.service.Answer(ctx, a.actor, ops.AnswerRequest{Intent: *intent, Case: args[0], Same: same})
		if err != nil {
			return err
		}
		noteDryRun(intent.DryRun)
		return printAnswered("", answered, *asJSON)
	})
	return command
}

func parsePerson(text string) (int64, error) {
	person, err := strconv.ParseInt(text, 10, 64)
	if err != nil || person <= 0 {
		return 0, errors.New("must be the number of a person in Cerebrum, as the case shows it")
	}
	return person, nil
}

func (a *app) answersCommand() *cobra.Command {
	command := &cobra.Command{Use: "answers [ID...]", Short: "List the answers that have been given"}
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, args []string) error {
		ids, err := parseAll(args, intermediate.ParseID)
		if err != nil {
			return err
		}
		answers, err := a.service.Answers(ctx, a.actor, ids)
		if err != nil {
			return err
		}
		return answerTable.print(answers, *asJSON)
	})
	return command
}

var answerTable = table[hrimport.Answer]{
	header: []string{"EMPLOYEE", "ANSWER", "BY", "AT", "WHY"},
	ifNone: "Nothing has been answered.",
	cells: func(answer hrimport.Answer) []string {
		return []string{answer.Employee.String(), answer.String(), answer.By, calendar.Clock(answer.At), answer.Why}
	},
}

func (a *app) withdrawCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "withdraw ID",
		Short: "Withdraw the answers about an employee",
		Long: `Withdraw the answers about an employee, so that the case opens again.
A person whom the employee was answered to be gets back the values that they had before the answer.`,
		Args: cobra.ExactArgs(1),
	}
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(needCerebrum|needSources, func(ctx context.Context, args []string) error {
		ids, err := parseAll(args, intermediate.ParseID)
		if err != nil {
			return err
		}
		answered, err := a.service.WithdrawAnswers(ctx, a.actor, ops.WithdrawRequest{Intent: *intent, ID: ids[0]})
		if err != nil {
			return err
		}
		noteDryRun(intent.DryRun)
		return printAnswered("Withdrawn: ", answered, *asJSON)
	})
	return command
}

func printAnswered(prefix string, answered ops.Answered, asJSON bool) error {
	if asJSON {
		return printJSON(answered)
	}
	return printText(func(out io.Writer) {
		for _, answer := range answered.Answers {
			fmt.Fprintf(out, "%sEmployee %s %s.\n", prefix, answer.Employee, answer)
		}
		switch {
		case answered.Unwritten:
			fmt.Fprintln(out, "The write waits until cerebrum.write permits it.")
		case answered.Person != 0:
			fmt.Fprintf(out, "Written to Cerebrum as person %d.\n", answered.Person)
		}
		if len(answered.Cases) > 0 {
			fmt.Fprint(out, "\nStill open: ")
			writeCases(out, answered.Cases, everyone)
		}
	})
}

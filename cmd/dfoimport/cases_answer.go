package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

func (a *app) answerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "answer CASE (--same PERSON | --different) --why TEXT",
		Short: "Say who an employee is, and write them",
		Long: `Settle a case about who an employee is, and write them to Cerebrum. The answer lasts until it is withdrawn.

With --same, the employee is that person in Cerebrum, who gets DFØ's name and birth date.
With --different, the employee is none of those in the case, and is created without any id that another holds.
If one of them has the employee number, they lose it, and with it their affiliations from DFØ.`,
		Example: "  dfoimport cases answer cerebrum-may-exist-already:123456 --same 4711 --why 'Studied here; has seen her passport'",
		Args:    cobra.ExactArgs(1),
	}
	same := parsed(command, "same", "the employee is this `PERSON` in Cerebrum", parsePerson)
	command.Flags().Bool("different", false, "the employee is none of the persons in the case")
	command.MarkFlagsMutuallyExclusive("same", "different")
	command.MarkFlagsOneRequired("same", "different")
	why := command.Flags().String("why", "", "the `TEXT` that says how you know")
	asJSON, dryRun, operator := jsonFlag(command), dryRunFlag(command), operatorFlag(command)
	command.RunE = a.withService(func(ctx context.Context, service *ops.Service, args []string) error {
		answered, err := service.Answer(ctx, ops.AnswerRequest{Case: args[0], Same: *same, By: operator(), Why: *why, DryRun: *dryRun})
		if err != nil {
			return err
		}
		return printAnswered(answered, *asJSON, *dryRun)
	})
	return command
}

func (a *app) withService(body func(context.Context, *ops.Service, []string) error) func(*cobra.Command, []string) error {
	return a.withStore(needCerebrum, func(ctx context.Context, args []string) error {
		writer, err := a.cerebrumWriter()
		if err != nil {
			return err
		}
		defer writer.Close()
		err = body(ctx, &ops.Service{Store: a.store, Writer: writer}, args)
		if refusal, ok := errors.AsType[*ops.Error](err); ok && refusal.Code != ops.NotFound {
			return usageError(err)
		}
		return err
	})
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
	command.RunE = a.withStore(0, func(ctx context.Context, args []string) error {
		ids, err := parseAll(args, intermediate.ParseID)
		if err != nil {
			return err
		}
		answers, err := a.store.Answers(ctx, ids)
		if err != nil {
			return err
		}
		return printList(*asJSON, answers, "Nothing has been answered.", "EMPLOYEE\tANSWER\tBY\tAT\tWHY", func(answer hrimport.Answer) []string {
			return []string{answer.Employee.String(), describeAnswer(answer), answer.By, calendar.Clock(answer.At), answer.Why}
		})
	})
	return command
}

func (a *app) withdrawCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "withdraw ID",
		Short: "Withdraw the answers about an employee",
		Long: `Withdraw the answers about an employee, so that the case opens again.
A person whom the employee was answered to be gets back the values that they had before the answer.`,
		Args: cobra.ExactArgs(1),
	}
	asJSON, dryRun := jsonFlag(command), dryRunFlag(command)
	command.RunE = a.withService(func(ctx context.Context, service *ops.Service, args []string) error {
		ids, err := parseAll(args, intermediate.ParseID)
		if err != nil {
			return err
		}
		answered, err := service.WithdrawAnswers(ctx, ids[0], *dryRun)
		if err != nil {
			return err
		}
		if !*asJSON {
			fmt.Println("Withdrawn:")
		}
		return printAnswered(answered, *asJSON, *dryRun)
	})
	return command
}

func describeAnswer(answer hrimport.Answer) string {
	if answer.Withdrawn {
		return fmt.Sprint("withdrawn, about person ", answer.Person)
	}
	if answer.Same {
		return fmt.Sprint("is person ", answer.Person)
	}
	return fmt.Sprint("is not person ", answer.Person)
}

func printAnswered(answered ops.Answered, asJSON, dryRun bool) error {
	noteDryRun(dryRun)
	if asJSON {
		return printJSON(answered)
	}
	for _, answer := range answered.Answers {
		fmt.Printf("Employee %s %s.\n", answer.Employee, describeAnswer(answer))
	}
	switch {
	case answered.Unwritten:
		fmt.Println("The write waits until cerebrum.write permits it.")
	case answered.Person != 0:
		fmt.Printf("Written to Cerebrum as person %d.\n", answered.Person)
	}
	if len(answered.Cases) == 0 {
		return nil
	}
	fmt.Print("\nStill open: ")
	return printCases(answered.Cases, false, true)
}

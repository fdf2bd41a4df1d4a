package main

import (
	"io"
	"os"

	"dfoimport/intermediate"
	tables "dfoimport/internal/table"
)

// readIDs takes employee numbers from the arguments or, with none or "-", from standard input.
func readIDs(args []string) ([]intermediate.ID, error) {
	if len(args) > 1 || (len(args) == 1 && args[0] != "-") {
		return parseAll(args, intermediate.ParseID)
	}
	if len(args) == 0 && isTerminal(os.Stdin) {
		return nil, usagef("name the employees, or send their numbers on standard input")
	}
	ids, err := tables.ReadColumn("standard input", os.Stdin, intermediate.ParseID)
	if err != nil {
		return nil, usageError(err)
	}
	if len(ids) == 0 {
		return nil, usagef("standard input holds no employee numbers")
	}
	return ids, nil
}

// openInput opens a file, or standard input for "-".
func openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return os.Stdin, nil
	}
	return os.Open(path)
}

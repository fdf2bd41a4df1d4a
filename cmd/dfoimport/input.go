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
	text, err := loadTable("-")
	if err != nil {
		return nil, err
	}
	ids, err := tables.Column(text, intermediate.ParseID)
	if err != nil {
		return nil, usageError(err)
	}
	if len(ids) == 0 {
		return nil, usagef("standard input holds no employee numbers")
	}
	return ids, nil
}

// loadTable reads a file, or standard input for "-".
func loadTable(path string) (text tables.Text, err error) {
	if path == "-" {
		text, err = tables.Load("standard input", os.Stdin)
	} else {
		text, err = tables.Open(path)
	}
	if err != nil {
		return text, usageError(err)
	}
	return text, nil
}

// openInput opens a file, or standard input for "-".
func openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return os.Stdin, nil
	}
	return os.Open(path)
}

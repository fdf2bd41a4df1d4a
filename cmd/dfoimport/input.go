package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
	"dfoimport/internal/table"
)

// readIDs takes employee numbers from the arguments or, with none or "-", from standard input.
func readIDs(args []string) ([]intermediate.ID, error) {
	if len(args) > 1 || (len(args) == 1 && args[0] != "-") {
		return parseAll(args, intermediate.ParseID)
	}
	if len(args) == 0 && isTerminal(os.Stdin) {
		return nil, usagef("name the employees, or send their numbers on standard input")
	}
	ids, err := table.ReadColumn("standard input", os.Stdin, intermediate.ParseID)
	if err == nil && len(ids) == 0 {
		err = errors.New("standard input holds no employee numbers")
	}
	if err != nil {
		return nil, usageError(err)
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

// eachLine visits the lines of a file that are not blank. One over the limit is an error.
func eachLine(path string, file io.Reader, limit int, visit func(number int, line []byte) error) error {
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), limit+len("\r\n"))
	number := 1
	for ; lines.Scan(); number++ {
		if line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte(lenient.ByteOrderMark))); len(line) > 0 {
			if err := visit(number, line); err != nil {
				return fmt.Errorf("%s:%d: %w", path, number, err)
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is over the limit of %d MiB", path, number, limit>>20)
	}
	return lines.Err()
}

// Package lines reads files that hold one item on each line.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"dfoimport/internal/lenient"
)

// Each visits the lines that are not blank, trimmed. A line over the limit is an error. Errors name the place.
func Each(name string, r io.Reader, limit int, visit func(number int, line []byte) error) error {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), limit+len("\r\n"))
	number := 0
	for scanner.Scan() {
		number++
		line := bytes.TrimPrefix(scanner.Bytes(), []byte(lenient.ByteOrderMark))
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		if err := visit(number, line); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is over the limit of %d MiB", name, number+1, limit>>20)
	}
	return scanner.Err()
}

package legacy

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
	"dfoimport/internal/lines"
)

const maxRecordSize = 1 << 20

// ReadFile reads a SAP XML dump, or a file of our own records.
func ReadFile(path string, day calendar.Date) (*Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	snapshot, err := readEitherKind(path, bufio.NewReader(file), day)
	if err != nil {
		return nil, err
	}
	// A pipe is always new, whatever comes through it.
	if info.Mode().IsRegular() {
		snapshot.Taken = DumpTime(path, info.ModTime())
	}
	return snapshot, nil
}

func readEitherKind(path string, content *bufio.Reader, day calendar.Date) (*Snapshot, error) {
	start, _ := content.Peek(1024)
	start = bytes.TrimLeft(start, lenient.ByteOrderMark+" \t\r\n")
	switch {
	case bytes.HasPrefix(start, []byte("<")):
		snapshot, err := ReadDump(content, day)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return snapshot, nil
	case bytes.HasPrefix(start, []byte("{")):
		records, err := ReadRecords(path, content)
		if err != nil {
			return nil, err
		}
		return FromRecords(records, day), nil
	}
	return nil, fmt.Errorf("%s:1: neither a SAP XML dump in ISO-8859-1 or UTF-8, nor a file of records. "+
		"Unpack it if it is compressed. A site with the semicolon files compares with its Cerebrum database", path)
}

// ReadRecords reads what an export or a conversion has written.
func ReadRecords(name string, r io.Reader) ([]*intermediate.Record, error) {
	var records []*intermediate.Record
	lineOf := map[intermediate.ID]int{}
	err := lines.Each(name, r, maxRecordSize, func(number int, line []byte) error {
		record, err := intermediate.Decode(line)
		if err != nil {
			return err
		}
		if earlier := lineOf[record.ID]; earlier != 0 {
			return fmt.Errorf("employee %s is also on line %d", record.ID, earlier)
		}
		records = append(records, record)
		lineOf[record.ID] = number
		return nil
	})
	if err == nil && len(records) == 0 {
		return nil, fmt.Errorf("%s holds no records", name)
	}
	return records, err
}

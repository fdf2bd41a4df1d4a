package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// configuredCerebrum is the value of --legacy that means cerebrum.database.
const configuredCerebrum = "cerebrum"

// legacySide is what the flags of compare say about the other side.
type legacySide struct {
	location string
	source   *string
	taken    *time.Time
	grace    **intermediate.Grace
}

func (l *legacySide) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&l.location, "legacy", "", "the legacy side: a `FILE`, a database URL, or cerebrum")
	_ = command.MarkFlagRequired("legacy")
	l.source = parsed(command, "source", "the source `SYSTEM` in Cerebrum: SAP (default) or DFO_SAP", oneOf(plan.LegacySource, plan.OurSource))
	l.taken = parsed(command, "legacy-taken", "the `TIME` of the legacy data (default: the file's, or now for a database)", parseSince)
	l.grace = parsed(command, "legacy-grace", "the `DAYS` before/after of the import behind source SAP (default 14/3)", func(text string) (*intermediate.Grace, error) {
		var grace intermediate.Grace
		if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &grace.Start, &grace.End); err != nil || min(grace.Start, grace.End) < 0 || max(grace.Start, grace.End) > 999 {
			return nil, errors.New("must be days before and after, such as 180/0")
		}
		return &grace, nil
	})
}

func (l *legacySide) needs() needs {
	if l.location == configuredCerebrum {
		return needCerebrum
	}
	return 0
}

// read takes the group names from the configuration, if there is one.
func (l *legacySide) read(ctx context.Context, c *config, day calendar.Date) (snapshot *legacy.Snapshot, err error) {
	settings := cmp.Or(c, defaultConfig()).Cerebrum
	isURL := strings.HasPrefix(l.location, "postgres://") || strings.HasPrefix(l.location, "postgresql://")
	if isURL {
		settings.Database = l.location
	}
	switch {
	case l.location == configuredCerebrum && settings.Database == "":
		return nil, usagef("the configuration has no cerebrum.database")
	case l.location == configuredCerebrum || isURL:
		if snapshot, err = cerebrum.ReadSnapshot(ctx, settings, cmp.Or(*l.source, plan.LegacySource), day); err == nil && *l.grace != nil {
			snapshot.Grace = **l.grace
		}
	case *l.source != "" || *l.grace != nil:
		return nil, usagef("--source and --legacy-grace are for a Cerebrum database, and --legacy names a file")
	default:
		snapshot, err = readLegacyFile(l.location, day)
	}
	if err == nil {
		snapshot.Taken = cmp.Or(*l.taken, snapshot.Taken)
	}
	return snapshot, err
}

func readLegacyFile(path string, day calendar.Date) (*legacy.Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content := bufio.NewReader(file)
	start, _ := content.Peek(1024)
	var snapshot *legacy.Snapshot
	switch start = bytes.TrimLeft(start, lenient.ByteOrderMark+" \t\r\n"); {
	case bytes.HasPrefix(start, []byte("<")):
		if snapshot, err = legacy.ReadDump(content, day); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	case bytes.HasPrefix(start, []byte("{")):
		records, err := readRecords(path, content)
		if err != nil {
			return nil, err
		}
		snapshot = legacy.FromRecords(records, day)
	default:
		return nil, fmt.Errorf("%s:1: neither a SAP XML dump in ISO-8859-1 or UTF-8, nor a file of records. "+
			"Unpack it if it is compressed. A site with the semicolon files compares with its Cerebrum database", path)
	}
	snapshot.Taken = legacy.DumpTime(path, info.ModTime())
	return snapshot, nil
}

func readRecords(name string, r io.Reader) ([]*intermediate.Record, error) {
	const maxRecordSize = 1 << 20
	var records []*intermediate.Record
	lines := map[intermediate.ID]int{}
	err := eachLine(name, r, maxRecordSize, func(number int, line []byte) error {
		record, err := intermediate.Decode(line)
		switch {
		case err != nil:
			return err
		case lines[record.ID] != 0:
			return fmt.Errorf("employee %s is also on line %d", record.ID, lines[record.ID])
		}
		records, lines[record.ID] = append(records, record), number
		return nil
	})
	if err == nil && len(records) == 0 {
		err = fmt.Errorf("%s holds no records", name)
	}
	return records, err
}

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/report"
	"dfoimport/hrimport/ops"
)

// reportOutput is how the reports of a comparison are wanted.
type reportOutput struct {
	format string
	// verdicts limit a CSV, unless there are none.
	verdicts []compare.Verdict
	// folder is where each faculty's reports go, or "".
	folder string
}

func (o reportOutput) write(comparison ops.Comparison) error {
	if o.folder != "" {
		if err := o.writeFiles(comparison); err != nil {
			return err
		}
	}
	return toStdout(func(out io.Writer) error { return o.writeAs(out, comparison.Whole, o.format) })
}

func (o reportOutput) writeFiles(comparison ops.Comparison) error {
	reports := comparison.Reports()
	for _, r := range reports {
		name := "unit-" + r.Summary.Unit
		if r.Summary.Unit == "" {
			name = "all"
		}
		for _, format := range []string{"html", "csv"} {
			if err := o.writeFile(filepath.Join(o.folder, name+"."+format), r, format); err != nil {
				return err
			}
		}
	}
	note("Wrote %d files to %s.", 2*len(reports), o.folder)
	return nil
}

// writeFile makes a file that only its owner may read, since a report holds names and birth dates.
func (o reportOutput) writeFile(path string, r *compare.Report, format string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 64<<10)
	return errors.Join(o.writeAs(out, r, format), out.Flush(), file.Close())
}

func (o reportOutput) writeAs(out io.Writer, r *compare.Report, format string) error {
	switch format {
	case "json":
		err := json.MarshalWrite(out, r, jsonOptions)
		fmt.Fprintln(out)
		return err
	case "csv":
		return report.WriteCSV(out, r, o.verdicts)
	case "html":
		return report.WriteHTML(out, r)
	}
	return report.WriteText(out, r)
}

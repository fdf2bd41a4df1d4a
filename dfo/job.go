package dfo

import (
	"math"
	"strconv"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
)

// jobOf leaves out what cannot be read. None of it decides access, so that is no problem to report.
func jobOf(assignment Assignment, position *Position) intermediate.Job {
	code := stateCode(position.Code.Code())
	title, _ := position.Title.Text()
	title = strings.TrimPrefix(lenient.Clean(title), code+" ")
	return intermediate.Job{
		JobCode:    code,
		JobTitle:   intermediate.Scrub(title),
		Percentage: percentageOf(assignment.Percentage),
	}
}

// stateCode takes DFØ's 2000 off the front of the state's four digits.
func stateCode(code string) string {
	if len(code) == 8 {
		return strings.TrimPrefix(code, "2000")
	}
	return intermediate.Scrub(code)
}

func percentageOf(value lenient.Value) string {
	number, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(value.String()), ",", ".", 1), 64)
	if isInRange := number >= 0 && number < 999; err != nil || !isInRange {
		return ""
	}
	return strconv.FormatFloat(math.Abs(number), 'f', 2, 64)
}

package ops

import (
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/sync/errgroup"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
)

// SavedListings are the paths of files with DFØ's and Orgreg's answers. The path "-" is standard input.
type SavedListings struct{ Employees, Positions, Units string }

// ConvertRequest asks for the records of saved listings.
type ConvertRequest struct {
	Profile  *dfo.Profile
	Listings SavedListings
	Day      calendar.Date
}

// Convert visits the record of everyone in saved listings, in order of id. It needs no installation, and so no
// actor. It returns what was skipped, and the problems in the rest.
func Convert(ctx context.Context, request ConvertRequest, visit func(*intermediate.Record) error) ([]string, error) {
	profile := request.Profile
	saved, err := readListings(request.Listings, profile)
	if err != nil {
		return nil, err
	}
	if err := orgreg.CheckReplacement(nil, saved.units, profile.OrgregKeys, request.Day); err != nil {
		return saved.remarks, fmt.Errorf("%s: %w", request.Listings.Units, err)
	}

	index := orgreg.NewIndex(saved.units, profile.OrgregKeys, request.Day)
	rules := hrimport.Rules{Profile: profile, Units: index, Today: request.Day}
	census := dfo.SavedCensus(saved.employees, saved.positions, request.Day)
	problems, err := rules.Survey(census, func(record *intermediate.Record) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(record)
	})

	remarks := saved.remarks
	for _, code := range intermediate.ProblemCodes {
		if list := problems.Describe(code); list != "" {
			remarks = append(remarks, fmt.Sprintf("Problem %s: %s", code, list))
		}
	}
	return remarks, err
}

type listings struct {
	employees dfo.Listing[dfo.Employee]
	positions dfo.Listing[dfo.Position]
	units     []orgreg.Unit
	remarks   []string
}

func readListings(paths SavedListings, profile *dfo.Profile) (listings, error) {
	var saved listings
	var unitFaults []error
	var group errgroup.Group
	read := func(path string, decode func(io.Reader) error) {
		group.Go(func() error { return readFile(path, decode) })
	}
	read(paths.Employees, func(r io.Reader) (err error) {
		saved.employees, err = dfo.ReadEmployees(r, profile)
		return named(paths.Employees, err)
	})
	read(paths.Positions, func(r io.Reader) (err error) {
		saved.positions, err = dfo.ReadPositions(r)
		return named(paths.Positions, err)
	})
	read(paths.Units, func(r io.Reader) (err error) {
		saved.units, unitFaults, err = orgreg.ReadUnits(r)
		return named(paths.Units, err)
	})
	if err := group.Wait(); err != nil {
		return listings{}, err
	}

	saved.remark(paths.Employees, saved.employees.Faults)
	saved.remark(paths.Positions, saved.positions.Faults)
	saved.remark(paths.Units, unitFaults)
	if saved.positions.IsEmpty() && !saved.employees.IsEmpty() {
		saved.remarks = append(saved.remarks, paths.Positions+" holds no positions, so nobody gets an affiliation")
	}
	return saved, nil
}

func (l *listings) remark(path string, faults []error) {
	for _, fault := range faults {
		l.remarks = append(l.remarks, fmt.Sprintf("%s: %v", path, fault))
	}
}

// named puts a file's name before an error that reads as the rest of a sentence.
func named(path string, err error) error {
	if err != nil {
		return fmt.Errorf("%s %w", path, err)
	}
	return nil
}

// readFile takes "-" for standard input.
func readFile(path string, read func(io.Reader) error) error {
	if path == "-" {
		return read(os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}

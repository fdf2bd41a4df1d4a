package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
)

// ConfiguredCerebrum is the location of a legacy side that means cerebrum.database.
const ConfiguredCerebrum = "cerebrum"

// LegacySide says where the other side of a comparison is.
type LegacySide struct {
	// Location is the path of a file, a database URL, or ConfiguredCerebrum.
	Location string
	// Source and Grace are only for a database. They are those of the XML import unless they are given.
	Source string
	Grace  *intermediate.Grace
	// Taken overrides the time of the data.
	Taken time.Time
}

// CompareRequest describes a comparison. A dry run is not kept.
type CompareRequest struct {
	Intent
	Legacy LegacySide
	// IDMap and Accepted are the paths of tables.
	IDMap       string
	Accepted    []string
	SameNumbers bool
	Units       []string
	// ByFaculty asks for a report for each faculty too.
	ByFaculty bool
	// Day is today if it is zero.
	Day     calendar.Date
	ShowIDs bool
}

// Comparison is the reports of one run.
type Comparison struct {
	Whole     *compare.Report
	Faculties []*compare.Report
}

// Reports returns them all, the whole first.
func (c Comparison) Reports() []*compare.Report {
	return append([]*compare.Report{c.Whole}, c.Faculties...)
}

// Compare sets the stored records against the legacy import's, and keeps the result.
func (s *Service) Compare(ctx context.Context, actor Actor, request CompareRequest) (Comparison, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return Comparison{}, err
	}
	now, err := s.Store.Now(ctx)
	if err != nil {
		return Comparison{}, err
	}
	request.Day = cmp.Or(request.Day, calendar.Of(now))
	result, err := runComparison(ctx, request, s.Cerebrum, s.readOurSide)
	if err != nil {
		return Comparison{}, err
	}

	// It is kept without the stored acceptances, so that a later one, or a withdrawal, counts at once. A run for
	// another day says nothing of how things stand.
	var encoded []byte
	if !request.DryRun && request.Day == calendar.Of(now) {
		if encoded, err = result.Encode(); err != nil {
			return Comparison{}, err
		}
	}
	acceptances, err := s.Store.Acceptances(ctx, nil)
	if err != nil {
		return Comparison{}, err
	}
	result.Accept(acceptances, request.Day)
	comparison := reportsOf(result, request.ByFaculty)
	return comparison, s.keepComparison(ctx, actor, request.Intent, finishedRun{comparison, now, encoded})
}

// CompareFile is Compare with our side in a file of records. It needs no installation, and so no actor.
func CompareFile(
	ctx context.Context, request CompareRequest, records string, settings cerebrum.Config,
) (Comparison, error) {
	request.Day = cmp.Or(request.Day, calendar.Of(time.Now()))
	result, err := runComparison(ctx, request, settings, func(_ context.Context, in *compare.Input) error {
		in.OursFromFile = true
		return readFile(records, func(r io.Reader) error {
			read, err := legacy.ReadRecords(records, r)
			for _, record := range read {
				in.Ours = append(in.Ours, compare.Record{Record: record})
			}
			return err
		})
	})
	if err != nil {
		return Comparison{}, err
	}
	return reportsOf(result, request.ByFaculty), nil
}

func reportsOf(result *compare.Result, byFaculty bool) Comparison {
	comparison := Comparison{Whole: result.Report(nil)}
	for _, faculty := range comparison.Whole.Summary.Faculties {
		isTheWhole := faculty.Key == comparison.Whole.Summary.Unit
		if byFaculty && faculty.Key != "" && !isTheWhole {
			comparison.Faculties = append(comparison.Faculties, result.Report([]string{faculty.Key}))
		}
	}
	return comparison
}

func runComparison(
	ctx context.Context, request CompareRequest, settings cerebrum.Config,
	readOurs func(context.Context, *compare.Input) error,
) (*compare.Result, error) {
	in := compare.Input{
		Day:         request.Day,
		Units:       slices.Compact(slices.Sorted(slices.Values(request.Units))),
		SameNumbers: request.SameNumbers,
		ShowIDs:     request.ShowIDs,
	}
	if err := readTables(request, &in); err != nil {
		return nil, invalid("%v", err)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		in.Legacy, err = request.Legacy.read(groupCtx, settings, request.Day)
		return err
	})
	group.Go(func() error { return readOurs(groupCtx, &in) })
	if err := group.Wait(); err != nil {
		return nil, err
	}

	theirs := in.Legacy.People[0].Institution
	ours := in.Ours[0].Institution
	if theirs != "" && theirs != ours {
		return nil, fmt.Errorf("%s is of the institution %q, and our side of %q", request.Legacy.Location, theirs, ours)
	}
	return compare.Compare(in)
}

func readTables(request CompareRequest, in *compare.Input) error {
	var mistakes error
	if request.IDMap != "" {
		in.IDMap, mistakes = compare.ReadIDMap(request.IDMap)
	}
	for _, path := range request.Accepted {
		if path == "" {
			continue
		}
		exceptions, err := compare.ReadExceptions(path)
		in.Exceptions = append(in.Exceptions, exceptions...)
		mistakes = errors.Join(mistakes, err)
	}
	return mistakes
}

func (l LegacySide) read(ctx context.Context, settings cerebrum.Config, day calendar.Date) (*legacy.Snapshot, error) {
	snapshot, err := l.readAsItIs(ctx, settings, day)
	if err != nil {
		return nil, err
	}
	if l.Grace != nil {
		snapshot.Grace = *l.Grace
	}
	snapshot.Taken = cmp.Or(l.Taken, snapshot.Taken)
	return snapshot, nil
}

func (l LegacySide) readAsItIs(
	ctx context.Context, settings cerebrum.Config, day calendar.Date,
) (*legacy.Snapshot, error) {
	isURL := strings.HasPrefix(l.Location, "postgres://") || strings.HasPrefix(l.Location, "postgresql://")
	if !isURL && l.Location != ConfiguredCerebrum {
		if l.Source != "" || l.Grace != nil {
			return nil, invalid("a source system and a grace are for a Cerebrum database, and the legacy side is a file")
		}
		return legacy.ReadFile(l.Location, day)
	}
	if isURL {
		settings.Database = l.Location
	}
	if settings.Database == "" {
		return nil, invalid("the configuration has no cerebrum.database")
	}
	return cerebrum.ReadSnapshot(ctx, settings, cmp.Or(l.Source, plan.LegacySource), day)
}

func (s *Service) readOurSide(ctx context.Context, in *compare.Input) error {
	err := s.Store.EachPerson(ctx, func(person store.Person) error {
		in.Ours = append(in.Ours,
			compare.Record{Record: person.Record, Created: person.Created, SourceChanged: person.SourceChanged})
		return person.Err
	})
	if err != nil {
		return err
	}
	if len(in.Ours) == 0 {
		return notFound("the store has no records to compare; import them first").Then(hrimport.Sync.Action())
	}
	if in.Enrolled, err = s.Store.EnrolledIDs(ctx); err != nil {
		return err
	}
	units, err := s.Importer.Units(ctx)
	if err != nil {
		return err
	}
	in.UnitNames = orgreg.Names(units.Units, s.Importer.Profile.OrgregKeys)
	return nil
}

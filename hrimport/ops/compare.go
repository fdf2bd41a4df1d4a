package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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

// CompareRequest describes a comparison. A dry run is left out of the trend.
type CompareRequest struct {
	Intent
	Legacy LegacySide
	// IDMap and Accepted are the paths of tables, or empty.
	IDMap, Accepted string
	SameNumbers     bool
	Unit            string
	// Day is today if it is zero.
	Day     calendar.Date
	ShowIDs bool
}

// Compare sets the stored records against the legacy import's, and keeps the result for the trend.
func (s *Service) Compare(ctx context.Context, actor Actor, request CompareRequest) (*compare.Report, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return nil, err
	}
	var err error
	if request.Day, err = s.dayOrToday(ctx, request.Day); err != nil {
		return nil, err
	}
	report, err := runComparison(ctx, request, s.Cerebrum, s.readOurSide)
	if err != nil {
		return nil, err
	}
	return report, s.keepComparison(ctx, actor, request.Intent, report)
}

// CompareFile is Compare with our side in a file of records. It needs no installation, and so no actor.
func CompareFile(
	ctx context.Context, request CompareRequest, records string, settings cerebrum.Config,
) (*compare.Report, error) {
	request.Day = cmp.Or(request.Day, calendar.Of(time.Now()))
	return runComparison(ctx, request, settings, func(_ context.Context, in *compare.Input) error {
		in.OursFromFile = true
		return readFile(records, func(r io.Reader) error {
			read, err := legacy.ReadRecords(records, r)
			for _, record := range read {
				in.Ours = append(in.Ours, compare.Record{Record: record})
			}
			return err
		})
	})
}

func runComparison(
	ctx context.Context, request CompareRequest, settings cerebrum.Config,
	readOurs func(context.Context, *compare.Input) error,
) (*compare.Report, error) {
	in := compare.Input{Day: request.Day, Unit: request.Unit, SameNumbers: request.SameNumbers, ShowIDs: request.ShowIDs}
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
	var mapErr, acceptedErr error
	if request.IDMap != "" {
		in.IDMap, mapErr = compare.ReadIDMap(request.IDMap)
	}
	if request.Accepted != "" {
		in.Exceptions, acceptedErr = compare.ReadExceptions(request.Accepted)
	}
	return errors.Join(mapErr, acceptedErr)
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

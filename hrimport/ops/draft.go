package ops

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/draft"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/table"
	"dfoimport/internal/words"
	"dfoimport/orgreg"
)

// DraftRequest asks for a profile. There is no installation yet, and so no actor.
type DraftRequest struct {
	Folder string
	// OnlyAdd appends the new rows to the tables of the profile that is in the folder.
	OnlyAdd     bool
	Institution string
	Grace       intermediate.Grace
	Day         calendar.Date

	// Listings are used if they are given, and DFO and Orgreg if not.
	Listings SavedListings
	DFO      dfo.Config
	Orgreg   orgreg.Config
	// Legacy has no location if there is none.
	Legacy   LegacySide
	Cerebrum cerebrum.Config
}

// DraftProfile overwrites nothing. It returns what it has done, and what is left to do.
func DraftProfile(ctx context.Context, request DraftRequest) ([]string, error) {
	profilePath := filepath.Join(request.Folder, draft.ProfileFile)
	if !request.OnlyAdd {
		if err := dfo.CheckInstitution(request.Institution); err != nil {
			return nil, invalid("the institution %q %v", request.Institution, err)
		}
		if err := requireNoDraft(request.Folder); err != nil {
			return nil, err
		}
		d, remarks, err := propose(ctx, request, orgreg.Keys{})
		if err != nil {
			return remarks, err
		}
		return append(remarks, describeDraft(d, request)...), writeDraft(d, request)
	}

	profile, err := dfo.LoadProfile(profilePath)
	if err != nil {
		return nil, invalid("the profile cannot be read:\n%v", err)
	}
	d, remarks, err := propose(ctx, request, profile.OrgregKeys)
	if err != nil {
		return remarks, err
	}
	added, err := addToProfile(d, profile, profilePath)
	return append(remarks, added...), err
}

func requireNoDraft(folder string) error {
	for _, name := range []string{draft.ProfileFile, draft.PositionCodesFile, draft.PersonalTitlesFile} {
		path := filepath.Join(folder, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return conflict("%s is there already, and is left as it is. To add only the new rows to its tables", path).
				Then(hrimport.AddToProfile.On(folder))
		}
	}
	return nil
}

func propose(ctx context.Context, request DraftRequest, keys orgreg.Keys) (*draft.Draft, []string, error) {
	in := draft.Input{Day: request.Day, Keys: keys}
	remarks, err := readDraftSources(ctx, request, &in)
	if err != nil {
		return nil, remarks, err
	}
	if len(in.Employees) == 0 {
		return nil, remarks, errors.New("the listing of employees is empty")
	}
	if request.Legacy.Location != "" {
		if in.Legacy, err = request.Legacy.read(ctx, request.Cerebrum, request.Day); err != nil {
			return nil, remarks, err
		}
	}
	d, err := draft.Propose(in)
	return d, remarks, err
}

func readDraftSources(ctx context.Context, request DraftRequest, in *draft.Input) (remarks []string, err error) {
	blank := &dfo.Profile{}
	if request.Listings != (SavedListings{}) {
		saved, err := readListings(request.Listings, blank)
		in.Units = saved.units
		in.Employees = dfo.SavedCensus(saved.employees, saved.positions, request.Day).Inventory(request.Day)
		return saved.remarks, err
	}
	if in.Units, _, err = orgreg.NewClient(request.Orgreg).Units(ctx); err != nil {
		return nil, err
	}
	census, err := dfo.NewClient(request.DFO, blank).Census(ctx, request.Day)
	if err != nil {
		return nil, err
	}
	in.Employees = census.Inventory(request.Day)
	return nil, nil
}

func writeDraft(d *draft.Draft, request DraftRequest) error {
	var profile, codes, titles bytes.Buffer
	d.WriteProfile(&profile, request.Institution, request.Grace)
	err := errors.Join(
		writeTable(&codes, draft.CodeColumns, rowsOf(d.Codes, draft.CodeRow)),
		writeTable(&titles, draft.TitleColumns, rowsOf(d.PersonalTitles, draft.TitleRow)),
		os.MkdirAll(request.Folder, 0o755)) //nolint:gosec // A profile has no secrets, and the daemon's user must read it.
	if err != nil {
		return err
	}
	return errors.Join(
		createFile(filepath.Join(request.Folder, draft.PositionCodesFile), codes.Bytes()),
		createFile(filepath.Join(request.Folder, draft.PersonalTitlesFile), titles.Bytes()),
		createFile(filepath.Join(request.Folder, draft.ProfileFile), profile.Bytes()))
}

func rowsOf(entries []draft.Entry, row func(draft.Entry) []string) [][]string {
	var rows [][]string
	for _, entry := range entries {
		rows = append(rows, row(entry))
	}
	return rows
}

func writeTable(into *bytes.Buffer, columns []string, rows [][]string) error {
	out := table.NewWriter(into, columns...)
	for _, row := range rows {
		out.Write(row...)
	}
	return out.Close()
}

func createFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // As for its folder.
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func describeDraft(d *draft.Draft, request DraftRequest) []string {
	toCheck := len(d.RivalKeys)
	for _, entry := range slices.Concat(d.Groups, d.Codes, d.Categories, d.PersonalTitles) {
		if entry.Check != "" {
			toCheck++
		}
	}
	remarks := []string{fmt.Sprintf("%s is written. Job codes: %d. Categories: %d. Employee groups: %d. Personal titles: %d.",
		request.Folder, len(d.Codes), len(d.Categories), len(d.Groups), len(d.PersonalTitles))}
	if request.Legacy.Location == "" {
		remarks = append(remarks, "Without the legacy side, no affiliation is proposed. Begin with the categories.")
	} else {
		remarks = append(remarks, "The proposals rest on "+words.People(d.Paired)+" whom the legacy side has too.")
	}
	return append(remarks, fmt.Sprintf("%s a look: see CHECK in %s, and the column check in the tables.",
		words.Count(toCheck, "entry needs", "entries need"), draft.ProfileFile))
}

func addToProfile(d *draft.Draft, profile *dfo.Profile, path string) ([]string, error) {
	tables, err := dfo.TablesOf(path)
	if err != nil {
		return nil, err
	}
	var remarks []string
	for _, t := range []struct {
		key, path string
		columns   []string
		rows      [][]string
	}{
		{"position_codes", tables.PositionCodes, draft.CodeColumns, rowsOf(unknown(d.Codes, profile.HasCode), draft.CodeRow)},
		{"personal_titles", tables.PersonalTitles, draft.TitleColumns,
			rowsOf(unknown(d.PersonalTitles, profile.HasPersonalTitle), draft.TitleRow)},
	} {
		added := words.Count(len(t.rows), "new row", "new rows")
		if t.path == "" {
			remarks = append(remarks, fmt.Sprintf("The profile has no %s, so %s went nowhere.", t.key, added))
			continue
		}
		if err := table.Append(t.path, t.columns, t.rows); err != nil {
			return remarks, err
		}
		remarks = append(remarks, fmt.Sprintf("Added %s at the end of %s.", added, t.path))
	}
	for _, category := range unknown(d.Categories, profile.HasCategory) {
		remarks = append(remarks, fmt.Sprintf("The profile lacks the category %s (%s, %s).",
			category.Key, category.Name, words.People(category.People)))
	}
	return remarks, nil
}

func unknown(entries []draft.Entry, isKnown func(key string) bool) []draft.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry draft.Entry) bool { return isKnown(entry.Key) })
}

package dfo

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
	"dfoimport/internal/table"
	"dfoimport/internal/yamlfile"
	"dfoimport/orgreg"
)

const (
	maxStartGrace = 366
	// maxEndGrace is how long DFØ shows a leaver.
	maxEndGrace = 30
)

// Profile is all that differs between institutions.
type Profile struct {
	Institution string
	Grace       intermediate.Grace
	OrgregKeys  orgreg.Keys
	// Extra maps a name in the record to a field of the employee.
	Extra map[string]string

	requireExternalUser bool
	groups, codes       roles
	categories          roles
	workTitles          titles
	personalTitles      titles
}

// roles maps a normalised code to its role. The zero Role is an explicit "none".
type roles map[string]intermediate.Role

type titles map[string]intermediate.Title

// ExtraFields returns the fields of the employee that Extra names.
func (p *Profile) ExtraFields() []string { return slices.Compact(slices.Sorted(maps.Values(p.Extra))) }

// Fingerprint is the same for profiles with the same rules, however their files are written.
func (p *Profile) Fingerprint() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%v", *p)))
}

// Roles returns each affiliation that the profile can give.
func (p *Profile) Roles() []intermediate.Role {
	var all []intermediate.Role
	for _, table := range []roles{p.groups, p.codes, p.categories} {
		for _, role := range table {
			if role.Type != "" {
				all = append(all, role)
			}
		}
	}
	slices.SortFunc(all, func(a, b intermediate.Role) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(all)
}

type profileFile struct {
	Institution         string            `yaml:"institution"`
	StartGraceDays      int               `yaml:"start_grace_days"`
	EndGraceDays        int               `yaml:"end_grace_days"`
	RequireExternalUser bool              `yaml:"require_eksternbruker"`
	EmployeeGroups      map[string]string `yaml:"employee_groups"`
	PositionCodes       string            `yaml:"position_codes"`
	Categories          map[string]string `yaml:"categories"`
	PersonalTitles      string            `yaml:"personal_titles"`
	OrgregKeys          struct {
		DFOID    string `yaml:"dfo_id"`
		Stedkode string `yaml:"stedkode"`
	} `yaml:"orgreg_keys"`
	Extra map[string]string `yaml:"extra"`
}

var (
	namePattern    = regexp.MustCompile(`^[\pL\pN_.-]{1,64}$`)
	groupPattern   = regexp.MustCompile(`^[\pL\pN]+/[\pL\pN]+$`)
	numberPattern  = regexp.MustCompile(`^\d+$`)
	forbiddenExtra = regexp.MustCompile(`(?i)^(fnr|annenId)$|adresse|postnr|poststed`)
)

// LoadProfile reads a profile and its tables, and reports all their mistakes at once.
func LoadProfile(path string) (*Profile, error) {
	var in profileFile
	file, err := yamlfile.Read(path, &in)
	if err != nil {
		return nil, err
	}
	profile := &Profile{
		Institution: in.Institution, Grace: intermediate.Grace{Start: in.StartGraceDays, End: in.EndGraceDays},
		Extra: in.Extra, requireExternalUser: in.RequireExternalUser,
		groups:     readRoles(file, "employee_groups", in.EmployeeGroups, groupKey),
		categories: readRoles(file, "categories", in.Categories, numberKey),
		codes:      roles{}, workTitles: titles{}, personalTitles: titles{},
	}
	if err := CheckInstitution(in.Institution); err != nil {
		file.Reject("institution", err)
	}
	if in.StartGraceDays < 0 || in.StartGraceDays > maxStartGrace {
		file.Reject("start_grace_days", fmt.Errorf("must be from 0 to %d", maxStartGrace))
	}
	if in.EndGraceDays < 0 || in.EndGraceDays > maxEndGrace {
		file.Reject("end_grace_days", fmt.Errorf("must be from 0 to %d, since DFØ forgets a leaver after that", maxEndGrace))
	}
	if profile.OrgregKeys.DFOID, err = orgreg.ParseKeyType(in.OrgregKeys.DFOID); err != nil {
		file.Reject("orgreg_keys.dfo_id", err)
	}
	if profile.OrgregKeys.Stedkode, err = orgreg.ParseKeyType(in.OrgregKeys.Stedkode); err != nil {
		file.Reject("orgreg_keys.stedkode", err)
	}
	for _, name := range slices.Sorted(maps.Keys(in.Extra)) {
		if !namePattern.MatchString(name) || !namePattern.MatchString(in.Extra[name]) {
			file.Reject("extra."+name, errors.New("must be a name and a field of the employee, such as feide_id: eksternIdent"))
		} else if forbiddenExtra.MatchString(in.Extra[name]) {
			file.Reject("extra."+name, fmt.Errorf("may not name %s: addresses and national ids are not extra fields", in.Extra[name]))
		}
	}
	if in.PositionCodes != "" {
		file.Include(profile.readPositionCodes(file.Resolve(in.PositionCodes)))
	}
	if in.PersonalTitles != "" {
		file.Include(profile.readPersonalTitles(file.Resolve(in.PersonalTitles)))
	}
	if err := file.Err(); err != nil {
		return nil, err
	}
	return profile, nil
}

func readRoles(file *yamlfile.File, section string, in map[string]string, normalise func(string) (string, error)) roles {
	out := roles{}
	for _, written := range slices.Sorted(maps.Keys(in)) {
		key, keyErr := normalise(written)
		role, err := parseRole(in[written])
		if earlier, repeated := out[key]; err == nil && repeated && earlier != role {
			err = fmt.Errorf("is the same code as %s, which has another affiliation", key)
		}
		if err = cmp.Or(keyErr, err); err != nil {
			file.Reject(section+"."+written, err)
		}
		out[key] = role
	}
	return out
}

func groupKey(text string) (string, error) {
	group, subgroup, _ := strings.Cut(text, "/")
	key := lenient.Of(group).Code() + "/" + lenient.Of(subgroup).Code()
	if !groupPattern.MatchString(key) {
		return key, errors.New("must be medarbeidergruppe/medarbeiderundergruppe, such as 9/93")
	}
	return key, nil
}

func numberKey(text string) (string, error) {
	key := lenient.Of(table.PlainNumber(text)).Code()
	if !numberPattern.MatchString(key) {
		return key, fmt.Errorf("%q is not a whole number written in full", text)
	}
	return key, nil
}

func parseRole(text string) (intermediate.Role, error) {
	if strings.EqualFold(strings.TrimSpace(text), "none") {
		return intermediate.Role{}, nil
	}
	kind, status, _ := strings.Cut(text, "/")
	role := intermediate.Role{Type: strings.ToUpper(lenient.Clean(kind)), Status: strings.ToLower(lenient.Clean(status))}
	if (role.Type != intermediate.Employed && role.Type != intermediate.Associated) || !namePattern.MatchString(role.Status) {
		return role, fmt.Errorf("%q must be ANSATT/status, TILKNYTTET/status or none", text)
	}
	return role, nil
}

// CheckInstitution fails for a name that a profile cannot have.
func CheckInstitution(name string) error {
	if !namePattern.MatchString(name) {
		return errors.New("must be a short name without spaces, such as uio")
	}
	return nil
}

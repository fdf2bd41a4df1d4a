# An invented university. All that differs between institutions is in this file and its two tables.

# A database remembers this name, and refuses a profile with another.
institution: university

# Access begins this many days before a position starts, and lasts this many after it ends (at most 30).
start_grace_days: 6
end_grace_days: 0

# With true, an employee whose eksternbruker is false has no active affiliation.
require_eksternbruker: false

# The first of the next three that knows a position decides its affiliation. "none" stops the search.

# 1. medarbeidergruppe/medarbeiderundergruppe, for the main position only.
employee_groups:
  8/50: none
  9/93: TILKNYTTET/emeritus
  9/94: TILKNYTTET/ekst_partner
  9/95: TILKNYTTET/gjesteforsker

# 2. stillingskode. The table also gives the work title.
position_codes: position-codes.csv

# 3. stillingskatId. These ids differ between DFØ's test and production systems.
categories:
  50000001: ANSATT/tekadm
  50000002: ANSATT/vitenskapelig

# Spells out the abbreviations in the employee's tittel.
personal_titles: personal-titles.csv

# The sourceSystem/type of the two external keys on a unit in Orgreg.
orgreg_keys:
  dfo_id: dfo_sap/dfo_org_id
  stedkode: sap/legacy_stedkode

# More fields for the record: a name of your choice, and the employee's field in DFØ.
extra:
  feide_id: eksternIdent

# An invented college that maintains eksternbruker, is generous with grace, and maps mostly by category.
# The university's profile explains each key.
institution: college
start_grace_days: 14
end_grace_days: 3
require_eksternbruker: true
employee_groups:
  9/93: TILKNYTTET/emeritus
position_codes: position-codes.csv
categories:
  50000001: ANSATT/tekadm
  50000002: ANSATT/vitenskapelig
orgreg_keys:
  dfo_id: dfo_sap/dfo_org_id
  stedkode: sap/legacy_stedkode
extra:
  cost_centre: kostnadssted

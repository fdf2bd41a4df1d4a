package compare

import (
	"slices"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

type affiliation = intermediate.Affiliation

// reclassifiedCodes are academic in the DFØ-era tables, but not in the XML import's list.
var reclassifiedCodes = []int{214, 787, 795, 1004, 1007, 1304, 1423, 1424, 1429, 1476, 1532, 1538, 8028, 9301}

func samePlace(a affiliation) func(affiliation) bool {
	return func(b affiliation) bool { return a.Type == b.Type && a.Stedkode == b.Stedkode }
}

func isEmployment(a affiliation) bool {
	return a.Type == intermediate.Employed && a.Status != legacy.CasualPay
}

func (j *judge) affiliations() {
	var theirs, ours intermediate.Record
	if j.legacy != nil {
		theirs = j.legacy.Record
	}
	if j.ours != nil {
		ours = *j.ours.Record
	}
	theirActive, ourActive := theirs.ActiveAffiliations(), ours.ActiveAffiliations()

	// What the grace windows explain is set aside first, since that wins over any fault.
	var lost, gained []affiliation
	for _, a := range theirActive {
		agreed := slices.ContainsFunc(ourActive, func(b affiliation) bool {
			// Of two legacy statuses at one unit either may have survived.
			return samePlace(a)(b) && slices.ContainsFunc(theirActive, func(c affiliation) bool { return c.String() == b.String() })
		})
		if day := j.lostUntil(a, ours.Affiliations); !agreed && !day.IsZero() {
			j.window(a.String(), "", day)
		} else if !agreed && !slices.ContainsFunc(lost, func(b affiliation) bool { return samePlace(a)(b) && isEmployment(a) == isEmployment(b) }) {
			lost = append(lost, a)
		}
	}
	for _, a := range ourActive {
		switch day := j.resolvesOn(a, j.Legacy.Grace, j.ourGrace); {
		case slices.ContainsFunc(theirActive, func(b affiliation) bool { return a.String() == b.String() }):
		case !day.IsZero():
			j.window("", a.String(), day)
		default:
			gained = append(gained, a)
		}
	}

	if slices.ContainsFunc(lost, isEmployment) && !slices.ContainsFunc(ourActive, isEmployment) {
		j.loseAccess(slices.DeleteFunc(slices.Clone(lost), func(a affiliation) bool { return !isEmployment(a) }))
		lost = slices.DeleteFunc(lost, isEmployment)
	}
	unitsAgree := !slices.ContainsFunc(lost, isEmployment)
	gained = j.explainLost(lost, gained)
	for _, a := range gained {
		switch _, enrolled := slices.BinarySearch(j.Enrolled, ours.ID); {
		case enrolled && j.Legacy.Kind == legacy.CerebrumDFO:
			j.add(fieldAffiliations, notWritten, "", a.String())
		case len(j.Legacy.Units) > 0 && !j.Legacy.Units[a.Stedkode]:
			j.add(fieldAffiliations, legacyLacksUnit, "", a.String())
		case j.legacy == nil:
			j.add(fieldPerson, onlyInDFO, "", a.String())
		default:
			j.add(fieldAffiliations, affiliationGained, "", a.String())
		}
	}
	if unitsAgree {
		j.primary(theirActive, ourActive)
	}
}

// resolvesOn returns the day on which two graces agree again about a period, or none if the narrower one
// covers today too.
func (j *judge) resolvesOn(a affiliation, narrower, wider intermediate.Grace) calendar.Date {
	narrow, wide := a.During(a.Start, a.End, narrower), a.During(a.Start, a.End, wider)
	switch {
	case narrow.InForce(j.Day) || !wide.InForce(j.Day):
		return 0
	case j.Day < narrow.ActiveFrom:
		return narrow.ActiveFrom
	}
	return wide.ActiveThrough.Add(1)
}

// lostUntil is resolvesOn for a legacy affiliation. Cerebrum has no dates, so those of ours at the same place count too.
func (j *judge) lostUntil(a affiliation, ours []affiliation) calendar.Date {
	day := j.resolvesOn(a, j.ourGrace, j.Legacy.Grace)
	for _, b := range ours {
		if j.Legacy.Kind == legacy.CerebrumSAP && samePlace(a)(b) && j.ours.Blocked == "" {
			day = calendar.Earliest(day, j.resolvesOn(b, j.ourGrace, j.Legacy.Grace))
		}
	}
	return day
}

func (j *judge) window(legacyValue, ourValue string, resolves calendar.Date) {
	d := j.add(fieldAffiliations, graceWindow, legacyValue, ourValue)
	d.ResolvesOn, d.Sentence = resolves, d.Sentence+" It resolves on "+resolves.String()+"."
}

func (j *judge) loseAccess(lost []affiliation) {
	d := j.add(fieldAffiliations, AccessLost, describe(lost), "no such person")
	if j.ours == nil {
		return
	}
	d.DFO = describe(j.ours.ActiveAffiliations())
	if j.ours.Blocked != "" {
		d.DFO += "; blocked: " + string(j.ours.Blocked)
	}
	for _, a := range j.ours.Affiliations {
		if !j.Day.Within(a.ActiveFrom, a.ActiveThrough) {
			d.DFO += "; " + a.String() + " " + intermediate.Period(a.Start, a.End)
		}
	}
	for _, problem := range j.ours.Problems {
		if problem.Code.IsGap() {
			d.DFO += "; " + problem.String()
		}
	}
}

// explainLost sets each lost affiliation against what took its place, and returns the gained ones that are left.
func (j *judge) explainLost(lost, gained []affiliation) []affiliation {
	replace := func(matches func(a, b affiliation) bool, why func(a, b affiliation) *Reason) {
		lost = slices.DeleteFunc(lost, func(a affiliation) bool {
			i := slices.IndexFunc(gained, func(b affiliation) bool { return matches(a, b) })
			if i >= 0 {
				j.add(fieldAffiliations, why(a, gained[i]), a.String(), gained[i].String())
				gained = slices.Delete(gained, i, i+1)
			}
			return i >= 0
		})
	}
	replace(func(a, b affiliation) bool { return samePlace(a)(b) }, j.statusReason)
	replace(func(a, b affiliation) bool { return a.Role == b.Role }, func(_, _ affiliation) *Reason { return unitDiffers })
	replace(func(a, b affiliation) bool { return a.Stedkode == b.Stedkode }, j.statusReason)
	replace(func(a, b affiliation) bool { return isEmployment(a) && isEmployment(b) }, func(_, _ affiliation) *Reason { return unitDiffers })

	for _, a := range lost {
		unmapped := -1
		if j.ours != nil {
			unmapped = slices.IndexFunc(j.ours.Affiliations, func(b affiliation) bool {
				return b.Type == a.Type && b.Stedkode == "" && j.Day.Within(b.ActiveFrom, b.ActiveThrough)
			})
		}
		switch {
		case unmapped >= 0:
			j.add(fieldAffiliations, unitUnmapped, a.String(), "DFØ unit "+j.ours.Affiliations[unmapped].OrgUnit.String())
		case isEmployment(a):
			j.add(fieldAffiliations, affiliationLost, a.String(), "")
		default:
			j.add(fieldAffiliations, guestLost, a.String(), "")
		}
	}
	return gained
}

func (j *judge) statusReason(theirs, ours affiliation) *Reason {
	if !isEmployment(theirs) {
		return guestChanged
	}
	i := slices.Index(j.legacy.Affiliations, theirs)
	if theirs.Status == "tekadm" && ours.Status == "vitenskapelig" && j.legacy.JobCodes != nil && slices.Contains(reclassifiedCodes, j.legacy.JobCodes[i]) {
		return reclassified
	}
	return statusDiffers
}

// primary compares main positions, if both sides have an active one that no window explains.
func (j *judge) primary(theirs, ours []affiliation) {
	isMain := func(a affiliation) bool { return a.Main && a.Type == intermediate.Employed }
	i := slices.IndexFunc(ours, isMain)
	theirs = slices.DeleteFunc(theirs, func(a affiliation) bool { return !isMain(a) })
	if i < 0 || slices.ContainsFunc(theirs, samePlace(ours[i])) || !j.resolvesOn(ours[i], j.Legacy.Grace, j.ourGrace).IsZero() {
		return
	}
	if theirs = slices.DeleteFunc(theirs, func(a affiliation) bool { return !j.lostUntil(a, j.ours.Affiliations).IsZero() }); len(theirs) > 0 {
		j.add(fieldAffiliations, primaryDiffers, describe(theirs), ours[i].String())
	}
}

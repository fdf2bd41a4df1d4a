package compare

import (
	"slices"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
)

type affiliation = intermediate.Affiliation

// reclassifiedCodes are academic in the DFØ-era tables, but not in the XML import's list.
var reclassifiedCodes = []int{214, 787, 795, 1004, 1007, 1304, 1423, 1424, 1429, 1476, 1532, 1538, 8028, 9301}

func samePlace(a affiliation) func(affiliation) bool {
	return func(b affiliation) bool { return a.Type == b.Type && a.Stedkode == b.Stedkode }
}

func samePlaceAndRole(a affiliation) func(affiliation) bool {
	return func(b affiliation) bool { return a.Role == b.Role && a.Stedkode == b.Stedkode }
}

func isEmployment(a affiliation) bool {
	return a.Type == intermediate.Employed && a.Status != legacy.CasualPay
}

func isGuest(a affiliation) bool { return !isEmployment(a) }

func (j *judge) ourAffiliations() []affiliation {
	if j.ours == nil {
		return nil
	}
	return j.ours.Affiliations
}

func (j *judge) affiliations() {
	var theirs, ours []affiliation
	if j.legacy != nil {
		theirs = j.legacy.ActiveAffiliations()
	}
	if j.ours != nil {
		ours = j.ours.ActiveAffiliations()
	}
	lost := j.lost(theirs, ours)
	gained := j.gained(theirs, ours)

	losesAccess := slices.ContainsFunc(lost, isEmployment) && !slices.ContainsFunc(ours, isEmployment)
	if losesAccess {
		j.loseAccess(slices.DeleteFunc(slices.Clone(lost), isGuest))
		lost = slices.DeleteFunc(lost, isEmployment)
	}
	unitsAgree := !slices.ContainsFunc(lost, isEmployment)

	lost, gained = j.matchUp(lost, gained)
	for _, a := range lost {
		d := j.lose(a)
		d.EndsAccess = len(ours) == 0 && !losesAccess
		j.noteGrace(d, a)
	}
	for _, a := range gained {
		j.gain(a)
	}
	if unitsAgree {
		j.primary(theirs, ours)
	}
}

// lost returns what only the legacy side has. What the graces explain is set aside, since that wins over any fault.
func (j *judge) lost(theirs, ours []affiliation) []affiliation {
	var lost []affiliation
	for _, a := range theirs {
		// Of two legacy statuses at one unit either may have survived.
		isAgreed := slices.ContainsFunc(ours, func(b affiliation) bool {
			return samePlace(a)(b) && slices.ContainsFunc(theirs, samePlaceAndRole(b))
		})
		if isAgreed {
			continue
		}
		isCounted := slices.ContainsFunc(lost, func(b affiliation) bool {
			return samePlace(a)(b) && isEmployment(a) == isEmployment(b)
		})
		if day := j.lostUntil(a); !day.IsZero() {
			j.window(a.String(), "", day)
		} else if !isCounted {
			lost = append(lost, a)
		}
	}
	return lost
}

// gained is lost for our side.
func (j *judge) gained(theirs, ours []affiliation) []affiliation {
	var gained []affiliation
	for _, a := range ours {
		if slices.ContainsFunc(theirs, samePlaceAndRole(a)) {
			continue
		}
		if day := j.gainedUntil(a); !day.IsZero() {
			j.window("", a.String(), day)
		} else {
			gained = append(gained, a)
		}
	}
	return gained
}

func (j *judge) loseAccess(lost []affiliation) {
	d := j.add(fieldAffiliations, AccessLost, describe(lost), "no such person")
	j.noteGrace(d, lost...)
	if j.ours == nil {
		return
	}
	d.DFO = describe(j.ours.ActiveAffiliations())
	if j.ours.Blocked != "" {
		d.DFO += "; blocked: " + string(j.ours.Blocked)
	}
	for _, a := range j.ours.Affiliations {
		if !j.Day.Within(a.ActiveFrom, a.ActiveThrough) {
			d.DFO += "; " + a.String() + " (" + intermediate.Period(a.Start, a.End) + ")"
		}
	}
	for _, problem := range j.ours.Problems {
		if problem.Code.IsGap() {
			d.DFO += "; " + problem.String()
		}
	}
}

// matchUp sets each lost affiliation against what took its place, the most alike first. It returns the rest.
func (j *judge) matchUp(lost, gained []affiliation) (stillLost, stillGained []affiliation) {
	for _, isAlike := range []func(a, b affiliation) bool{
		func(a, b affiliation) bool { return samePlace(a)(b) },
		func(a, b affiliation) bool { return a.Role == b.Role },
		func(a, b affiliation) bool { return a.Stedkode == b.Stedkode },
		func(a, b affiliation) bool { return isEmployment(a) && isEmployment(b) },
	} {
		var unmatched []affiliation
		for _, a := range lost {
			i := slices.IndexFunc(gained, func(b affiliation) bool { return isAlike(a, b) })
			if i < 0 {
				unmatched = append(unmatched, a)
				continue
			}
			d := j.add(fieldAffiliations, j.whyReplaced(a, gained[i]), a.String(), gained[i].String())
			j.noteGrace(d, a)
			gained = slices.Delete(gained, i, i+1)
		}
		lost = unmatched
	}
	return lost, gained
}

func (j *judge) whyReplaced(theirs, ours affiliation) *Reason {
	if theirs.Stedkode != ours.Stedkode {
		return unitDiffers
	}
	if isGuest(theirs) {
		return guestChanged
	}
	isSecondJobs := slices.ContainsFunc(j.ours.Affiliations, func(a affiliation) bool {
		return samePlaceAndRole(theirs)(a) && a.During(a.Start, a.End, j.Legacy.Grace).InForce(j.Day)
	})
	if isSecondJobs {
		return secondJobStatus
	}
	becameAcademic := theirs.Status == "tekadm" && ours.Status == "vitenskapelig"
	if becameAcademic && slices.Contains(reclassifiedCodes, j.legacy.OriginOf(theirs).JobCode) {
		return reclassified
	}
	return statusDiffers
}

func (j *judge) lose(a affiliation) *Difference {
	for _, b := range j.ourAffiliations() {
		if b.Type == a.Type && b.Stedkode == "" && j.Day.Within(b.ActiveFrom, b.ActiveThrough) {
			return j.add(fieldAffiliations, unitUnmapped, a.String(), "DFØ unit "+b.OrgUnit.String())
		}
	}
	if isEmployment(a) {
		return j.add(fieldAffiliations, affiliationLost, a.String(), "")
	}
	return j.add(fieldAffiliations, guestLost, a.String(), "")
}

func (j *judge) gain(a affiliation) {
	_, isEnrolled := slices.BinarySearch(j.Enrolled, j.ours.ID)
	switch {
	case isEnrolled && j.Legacy.Kind == legacy.CerebrumDFO:
		j.add(fieldAffiliations, notWritten, "", a.String())
	case len(j.Legacy.Units) > 0 && !j.Legacy.Units[a.Stedkode]:
		j.add(fieldAffiliations, legacyLacksUnit, "", a.String())
	case j.legacy == nil:
		j.add(fieldPerson, onlyInDFO, "", a.String())
	default:
		j.add(fieldAffiliations, affiliationGained, "", a.String())
	}
}

// primary compares main positions, if both sides have an active one that the graces do not explain.
func (j *judge) primary(theirs, ours []affiliation) {
	isMain := func(a affiliation) bool { return a.Main && a.Type == intermediate.Employed }
	i := slices.IndexFunc(ours, isMain)
	if i < 0 || !j.gainedUntil(ours[i]).IsZero() {
		return
	}
	var others []affiliation
	for _, a := range theirs {
		if isMain(a) && samePlace(ours[i])(a) {
			return
		}
		if isMain(a) && j.lostUntil(a).IsZero() {
			others = append(others, a)
		}
	}
	if len(others) > 0 {
		j.add(fieldAffiliations, primaryDiffers, describe(others), ours[i].String())
	}
}

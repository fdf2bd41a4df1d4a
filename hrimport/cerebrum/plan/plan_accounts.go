package plan

import (
	"slices"

	"dfoimport/intermediate"
)

const (
	priorityStep = 5
	// priorityRangeStep is the step inside a configured range.
	priorityRangeStep = 2
)

// planAccountTypes follows a change of employment on a person's only account, if that is purely an employee's.
// A new unit is added. An old one is not deleted, but moved last.
func (p *Plan) planAccountTypes() {
	accounts := p.Person.unexpiredAccounts()
	if !p.site.Settings.AccountTypes || len(accounts) != 1 || !p.followsDFO(accounts[0]) {
		return
	}
	account := accounts[0]
	taken := p.takenPriorities()
	for _, change := range p.Changes {
		a := change.Affiliation
		if a.Source != OurSource || a.Type != intermediate.Employed {
			continue
		}
		write := Change{Affiliation: a, Account: account}
		i := slices.IndexFunc(account.Types, func(t AccountType) bool { return t.Unit == a.Unit })
		switch {
		case change.Type == AffiliationRemove && i >= 0 && len(account.Types) > 1:
			write.Type = AccountTypeModify
			write.OldNumber = account.Types[i].Priority
		case change.Type == AffiliationAdd && i < 0:
			write.Type = AccountTypeAdd
		default:
			continue
		}
		write.NewNumber = newPriority(taken, p.priorityRange(a.Place))
		taken = append(taken, write.NewNumber)
		p.add(write)
		p.noteMailboxes(account)
	}
}

// followsDFO reports whether each of the account's types is an employment that no other source outranks.
func (p *Plan) followsDFO(account *Account) bool {
	for _, t := range account.Types {
		first, found := foremost(p.Affiliations, func(a Affiliation) bool { return a.Live && a.Unit == t.Unit })
		if t.Type != intermediate.Employed || (found && first.Source != OurSource) {
			return false
		}
	}
	return true
}

func (p *Plan) takenPriorities() []int {
	var taken []int
	for _, account := range p.Person.Accounts {
		for _, t := range account.Types {
			taken = append(taken, t.Priority)
		}
	}
	return taken
}

// priorityRange goes by the status that the place has after the write. As in Cerebrum, that is the status of
// its foremost row, from any source, ended or not.
func (p *Plan) priorityRange(place Place) []int {
	first, _ := foremost(p.Affiliations, func(a Affiliation) bool { return a.Place == place })
	return p.site.Settings.AccountPriorities.For(first.Role())
}

// newPriority comes after all that are taken: within the range [low, high] if there is one, else at all.
func newPriority(taken, within []int) int {
	if within == nil {
		return slices.Max(append([]int{0}, taken...)) + priorityStep
	}
	last := within[0]
	high := within[1]
	for _, priority := range taken {
		if priority < high {
			last = max(last, priority)
		}
	}
	if last+priorityRangeStep < high {
		return last + priorityRangeStep
	}
	free := high - 1
	for slices.Contains(taken, free) {
		free--
	}
	return free
}

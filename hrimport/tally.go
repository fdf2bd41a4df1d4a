package hrimport

// Deed is something that a write to Cerebrum does, and that an operator wants counted. Its value is stored.
type Deed string

// Tally counts deeds. It has no entry for one that was not done.
type Tally map[Deed]int

// Add adds another tally to this one.
func (t Tally) Add(other Tally) {
	for deed, count := range other {
		t[deed] += count
	}
}

// Since returns what has been added to an earlier tally.
func (t Tally) Since(earlier Tally) Tally {
	added := Tally{}
	for deed, count := range t {
		if count > earlier[deed] {
			added[deed] = count - earlier[deed]
		}
	}
	return added
}

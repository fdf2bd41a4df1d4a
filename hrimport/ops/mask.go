package ops

import (
	"dfoimport/dfo"
	"dfoimport/intermediate"
)

// mask hides national ids, passport numbers and private phone numbers in what an operation returns.
type mask struct{ isLifted bool }

// maskFor lets only an operator ask to see them.
func maskFor(actor Actor, showIDs bool) (mask, error) {
	if !showIDs {
		return mask{}, nil
	}
	return mask{isLifted: true}, actor.require(Operator)
}

func (m mask) record(record *intermediate.Record) *intermediate.Record {
	if m.isLifted || record == nil {
		return record
	}
	return record.Masked()
}

func (m mask) source(snapshot *dfo.Snapshot) *dfo.Snapshot {
	if m.isLifted || snapshot == nil {
		return snapshot
	}
	return snapshot.Masked()
}

func (m mask) changes(changes []intermediate.Change) []intermediate.Change {
	if m.isLifted {
		return changes
	}
	return intermediate.MaskChanges(changes)
}

func (m mask) text(text string) string {
	if m.isLifted {
		return text
	}
	return intermediate.Scrub(text)
}

// messages treats all that a producer has written as free text.
func (m mask) messages(entries []Entry) []Message {
	messages := make([]Message, len(entries))
	for i, entry := range entries {
		messages[i].Text = m.text(string(entry.Body))
		entry.Body = nil
		entry.Exchange = m.text(entry.Exchange)
		entry.RoutingKey = m.text(entry.RoutingKey)
		entry.ContentType = m.text(entry.ContentType)
		messages[i].Entry = entry
	}
	return messages
}

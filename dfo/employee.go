// Package dfo knows DFØ-SAP: its events, its REST API, and how an institution's profile turns its
// answers into the fields of a record. No other package interprets DFØ's fields.
package dfo

import (
	"slices"

	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
)

// noPosition is the position of someone who has left.
const noPosition intermediate.ID = 99999999

const passportType = "2"

// Employee holds the fields that we use of an ansatt. All others, addresses among them, are never decoded.
type Employee struct {
	ID            lenient.Value         `json:"id"`
	FirstName     lenient.Value         `json:"fornavn,omitzero"`
	LastName      lenient.Value         `json:"etternavn,omitzero"`
	NationalID    lenient.Value         `json:"fnr,omitzero"`
	OtherIDs      lenient.List[OtherID] `json:"annenId,omitzero"`
	BirthDate     lenient.Value         `json:"fdato,omitzero"`
	Gender        lenient.Value         `json:"kjonn,omitzero"`
	Title         lenient.Value         `json:"tittel,omitzero"`
	Leader        lenient.Value         `json:"lederflagg,omitzero"`
	ExternalUser  lenient.Value         `json:"eksternbruker,omitzero"`
	Reserved      lenient.Value         `json:"reservasjonPublisering,omitzero"`
	Phone         lenient.Value         `json:"telefonnummer,omitzero"`
	Mobile        lenient.Value         `json:"mobilnummer,omitzero"`
	PrivateMobile lenient.Value         `json:"mobilPrivat,omitzero"`
	Employment
	// Extra holds every field that the profile asked for, also those that DFØ did not send.
	Extra map[string]lenient.Value `json:"profile_extra,omitempty"`
}

// Employment is the part of an Employee that says who holds which positions when.
type Employment struct {
	Group    lenient.Value `json:"medarbeidergruppe,omitzero"`
	Subgroup lenient.Value `json:"medarbeiderundergruppe,omitzero"`
	Assignment
	Secondary lenient.List[Assignment] `json:"tilleggsstilling,omitempty"`
}

// Assignment is one period in a position.
type Assignment struct {
	Position lenient.Value `json:"stillingId,omitzero"`
	Start    lenient.Value `json:"startdato,omitzero"`
	End      lenient.Value `json:"sluttdato,omitzero"`
	// Percentage is the share of a full position.
	Percentage lenient.Value `json:"dellonnsprosent,omitzero"`
}

// Unreadable returns an assignment to a position that cannot be determined.
func (Assignment) Unreadable() Assignment { return Assignment{Position: lenient.Unreadable} }

// OtherID is an id other than the national one.
type OtherID struct {
	Type    lenient.Value `json:"idType,omitzero"`
	Number  lenient.Value `json:"idNr,omitzero"`
	Country lenient.Value `json:"idLand,omitzero"`
	End     lenient.Value `json:"idSluttdato,omitzero"`
}

// Unreadable returns an id that may be a passport.
func (OtherID) Unreadable() OtherID { return OtherID{Type: lenient.Unreadable} }

// idOf returns 0 for a value that is not an id.
func idOf(value lenient.Value) intermediate.ID {
	id, _ := intermediate.ParseID(value.String())
	return id
}

// namesPosition is true also for a position id that cannot be read.
func (a Assignment) namesPosition() bool {
	return !a.Position.IsEmpty() && a.Position.Code() != "0" && idOf(a.Position) != noPosition
}

func (e Employment) assignments() []Assignment {
	return append([]Assignment{e.Assignment}, e.Secondary...)
}

// keepOnlyPassports drops the other kinds of id, which we have no use for.
func (e *Employee) keepOnlyPassports() {
	e.OtherIDs = slices.DeleteFunc(e.OtherIDs, func(id OtherID) bool {
		return !id.Type.IsUnreadable() && id.Type.Code() != passportType
	})
}

// Package ops has every operation that an operator can ask for, once.
package ops

import (
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/store"
)

// Service is one installation.
type Service struct {
	Store *store.Store
	// Writer is nil if no Cerebrum is configured.
	Writer *cerebrum.Writer
}

package gateway

import "sync/atomic"

// API is a URL and its key. The key can be replaced while requests are under way.
type API struct {
	URL string
	key atomic.Pointer[string]
}

// NewAPI returns one.
func NewAPI(url, key string) *API {
	api := &API{URL: url}
	api.key.Store(&key)
	return api
}

// Key returns the present key.
func (a *API) Key() string { return *a.key.Load() }

// TakeKey replaces the key, and reports whether it was new. A key that is meant for another URL is never sent here.
func (a *API) TakeKey(url, key string) bool {
	return url == a.URL && *a.key.Swap(&key) != key
}

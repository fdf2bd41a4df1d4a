package postgres

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strings"

	"github.com/lib/pq"
)

// errBadURL stands for pq's error, which quotes the URL with its password.
var errBadURL = errors.New("not a PostgreSQL URL such as postgres://user@host/name?sslmode=verify-full, " +
	"or a PG variable in the environment is unsupported")

func parseURL(text string) (pq.Config, error) {
	config, err := pq.NewConfig(withHostsAsParameters(text))
	if err != nil {
		return config, errBadURL
	}
	return config, nil
}

// withHostsAsParameters rewrites libpq's postgres://a:5432,b:5433/name, since pq takes several hosts only as
// parameters.
func withHostsAsParameters(text string) string {
	scheme, rest, _ := strings.Cut(text, "://")
	end := strings.IndexAny(rest+"/", "/?")
	start := strings.LastIndex(rest[:end], "@") + 1
	if !strings.Contains(rest[start:end], ",") {
		return text
	}

	var hosts, ports []string
	for address := range strings.SplitSeq(rest[start:end], ",") {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host = strings.Trim(address, "[]")
		}
		hosts = append(hosts, host)
		ports = append(ports, cmp.Or(port, "5432"))
	}
	path, query, _ := strings.Cut(rest[end:], "?")
	parameters := url.Values{"host": {strings.Join(hosts, ",")}, "port": {strings.Join(ports, ",")}}
	return scheme + "://" + rest[:start] + cmp.Or(path, "/") + "?" + query + "&" + parameters.Encode()
}

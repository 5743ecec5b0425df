package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// TokenVariable holds the token, which as a flag other users could see in ps.
const TokenVariable = "CLAIMGRID_TOKEN"

const minToken = 16

// Options say who may use a server, and how much.
type Options struct {
	Address     string
	Hosts       []string // names for the Host header, beside that of Address
	Token       string   // if set, the routes under /v1 need it
	MaxRequests int
	Timeout     time.Duration

	Say func(format string, args ...any) // tells the operator
}

// Check refuses options that are wrong, or that would open the server to other
// machines without a token that the user chose. On loopback, the caller may make one afterwards.
func (o Options) Check() error {
	host, port, err := net.SplitHostPort(o.Address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	switch {
	case err != nil:
		return fmt.Errorf("--addr %q is not of the form HOST:PORT, as 127.0.0.1:8421 is", o.Address)
	case slices.ContainsFunc(o.Hosts, func(name string) bool { return name == "" || strings.ContainsAny(name, "/:* ") }):
		return errors.New("--allow-host takes host names, without a scheme, a port or a wildcard")
	case o.MaxRequests < 1 || o.MaxRequests > 100_000:
		return errors.New("--max-requests must be from 1 to 100000")
	case o.Timeout <= 0 || o.Timeout > 24*time.Hour:
		return errors.New("--timeout must be more than 0 and at most 24h")
	case o.Token == "" && !isLoopback(host):
		return fmt.Errorf("--addr %s can be reached from other machines, so it needs a token: set %s", o.Address, TokenVariable)
	case o.Token == "" && len(o.Hosts) > 0:
		return fmt.Errorf("--allow-host lets other machines in through a proxy, so it needs a token: set %s", TokenVariable)
	case o.Token != "" && (len(o.Token) < minToken || strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > '~' })):
		return fmt.Errorf("%s must be %d or more ASCII characters without spaces, such as those of: openssl rand -hex 16",
			TokenVariable, minToken)
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// admit checks Host, which keeps out a site that has pointed its own name at
// this machine, then Origin, which keeps out other sites' pages, then the token.
func (o Options) admit(r *http.Request, public bool) *problem {
	if !o.knows(hostname(r.Host)) {
		return problemf(http.StatusForbidden, "wrong-host", "this server does not go by the name in the Host header; --allow-host adds one")
	}
	if origin := r.Header.Get("Origin"); origin != "" && !o.owns(origin, r.Host) {
		return problemf(http.StatusForbidden, "wrong-origin", "pages of other sites may not call this server")
	}
	if o.Token != "" && !public && !o.accepts(r.Header.Get("Authorization")) {
		return problemf(http.StatusUnauthorized, "wrong-token", `send the server's token as "Authorization: Bearer TOKEN"`)
	}
	return nil
}

func hostname(hostPort string) string { return (&url.URL{Host: hostPort}).Hostname() }

func (o Options) knows(host string) bool {
	own := hostname(o.Address)
	_, notNumeric := netip.ParseAddr(host)
	return isLoopback(host) || o.allows(host) || !isLoopback(own) && (notNumeric == nil || own != "" && strings.EqualFold(host, own))
}

// owns reports whether an origin is that of the server's own page. Behind a
// proxy, Host may be the server's address while the page has the proxy's name.
func (o Options) owns(origin, host string) bool {
	u, err := url.Parse(origin)
	return err == nil && (strings.EqualFold(u.Host, host) || isLoopback(hostname(host)) && o.allows(u.Hostname()))
}

func (o Options) allows(host string) bool {
	return slices.ContainsFunc(o.Hosts, func(name string) bool { return strings.EqualFold(name, host) })
}

// accepts compares hashes, so that its time tells nothing of the token or its length.
func (o Options) accepts(authorization string) bool {
	scheme, token, _ := strings.Cut(authorization, " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(o.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

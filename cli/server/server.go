// Package server offers an experiment's systems over HTTP: three JSON routes,
// their OpenAPI document, and a page.
//
// Whatever a client can make it hold is bounded: connections, requests at work,
// the size of each, and their time. A request beyond a bound is refused at once
// and never queued.
package server

import (
	"context"
	"embed"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"github.com/claimgrid/claimgrid/internal/webpage"
)

const (
	maxBody   = 256 << 10
	maxHeader = 32 << 10

	// spareConnections may be open beside those at work, to be idle or to be refused.
	spareConnections = 512

	headerTime   = 10 * time.Second
	transferTime = 30 * time.Second // for a request to arrive, and for an answer to leave
	idleTime     = 30 * time.Second
	graceTime    = 10 * time.Second // for the requests at work when the server stops
)

var (
	//go:embed assets
	assets embed.FS

	//go:embed openapi.json
	openAPI string
)

// A Server is an http.Handler for some systems.
type Server struct {
	name    string
	systems []System
	options Options
	routes  map[string]route
	slots   chan struct{}
	grace   time.Duration
}

type route struct {
	method string
	public bool // it needs no token, and tells nothing of the config
	handle http.HandlerFunc
}

// New returns a server for options that have passed their Check.
func New(name string, systems []System, options Options) *Server {
	s := &Server{name: name, systems: systems, options: options, slots: make(chan struct{}, options.MaxRequests), grace: graceTime}
	page := webpage.New(assets, "connect-src 'self'")
	s.routes = map[string]route{
		"/":             {http.MethodGet, true, fixed("text/html", page.Policy(), page.Head("claimgrid")+page.Script()+webpage.Foot)},
		"/openapi.json": {http.MethodGet, true, fixed(jsonType, "default-src 'none'", openAPI)},
		"/health": {http.MethodGet, true, func(w http.ResponseWriter, _ *http.Request) {
			send(w, http.StatusOK, map[string]string{"status": "ok"})
		}},
		"/v1/systems": {http.MethodGet, false, s.listSystems},
	}
	for _, op := range operations() {
		s.routes[op.path] = route{http.MethodPost, false, s.perform(op)}
	}
	return s
}

func fixed(mediaType, policy, content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
		_, _ = io.WriteString(w, content) // the client has left
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "same-origin") // the page's address may hold the token
	route, known := s.routes[r.URL.Path]
	p := s.options.admit(r, route.public)
	switch {
	case p != nil:
	case !known:
		p = problemf(http.StatusNotFound, "not-found", "there is no such route: /openapi.json lists them")
	case r.Method != route.method && (r.Method != http.MethodHead || route.method != http.MethodGet):
		w.Header().Set("Allow", route.method)
		p = problemf(http.StatusMethodNotAllowed, "wrong-method", "%s takes %s", r.URL.Path, route.method)
	default:
		route.handle(w, r)
		return
	}
	p.send(w)
}

var errStopping = errors.New("the server is stopping")

// Serve answers until ctx is cancelled. It then takes no new request, gives
// those at work some seconds to end, and answers the rest with 503.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	work, stopWork := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopWork(errStopping)
	server := &http.Server{
		Handler: s, BaseContext: func(net.Listener) context.Context { return work },
		ReadHeaderTimeout: headerTime, ReadTimeout: transferTime, WriteTimeout: s.options.Timeout + 2*transferTime,
		IdleTimeout: idleTime, MaxHeaderBytes: maxHeader, ErrorLog: log.New(sayer(s.options.Say), "", 0),
	}
	failed := make(chan error, 1)
	go func() {
		failed <- server.Serve(netutil.LimitListener(listener, s.options.MaxRequests+spareConnections))
	}()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}

	if n := len(s.slots); n > 0 {
		s.options.Say("Stopping. Requests at work (%d) have %v to end.", n, s.grace)
	}
	defer time.AfterFunc(s.grace, func() { stopWork(errStopping) }).Stop()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.grace+2*time.Second)
	defer cancel()
	if server.Shutdown(last) != nil {
		return server.Close() // on clients that are still sending or reading
	}
	return nil
}

// A sayer passes the lines of a log to Options.Say.
type sayer func(format string, args ...any)

func (say sayer) Write(line []byte) (int, error) {
	say("%s", strings.TrimSpace(string(line)))
	return len(line), nil
}

// URL returns the address of the page, as seen from this machine.
func URL(listener net.Listener) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port)
}

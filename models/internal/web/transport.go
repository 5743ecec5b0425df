// Package web is the HTTP layer under every built-in provider.
package web

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

const connectTimeout = 10 * time.Second

// pool serves every model. With one for each, a grid over a model's settings
// would hold a set of idle connections for each cell.
var pool = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
	TLSHandshakeTimeout: connectTimeout,
	ForceAttemptHTTP2:   true,
	MaxIdleConnsPerHost: math.MaxInt, // as many as were ever in flight at once
	IdleConnTimeout:     90 * time.Second,
}

// A Closer is a part of each provider's Caller, so that the end of a run closes the idle connections.
type Closer struct{}

// Close closes the idle connections.
func (Closer) Close() error {
	pool.CloseIdleConnections()
	return nil
}

// Exchange sends a request, and returns either the whole body of a successful response or an *endpoint.Error.
// The body may be as large as the vectors of so many texts need. No redirect is followed, since that could
// carry a key to another host.
func Exchange(request *http.Request, texts int) ([]byte, error) {
	var connected atomic.Bool
	watch := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, err := pool.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), watch)))
	if err != nil {
		return nil, connectionError(request.URL.Host, connected.Load(), err)
	}
	defer response.Body.Close()
	return readBody(response, texts)
}

// Success wraps a body from Exchange for a client library to decode.
func Success(body []byte) *http.Response {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body))}
}

// Malformed returns the *endpoint.Error inside a client library's error, or
// else reports a reply that arrived but could not be read.
func Malformed(err error) error {
	if failure, ok := errors.AsType[*endpoint.Error](err); ok {
		return failure
	}
	return &endpoint.Error{Message: fmt.Sprintf("the server's reply is cut short or malformed: %v", err), MaybePaid: true}
}

func connectionError(host string, connected bool, err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		const format = "%s is not trusted (%v): check base_url, or name your authority's certificate in SSL_CERT_FILE"
		return &endpoint.Error{Cause: endpoint.Unusable, Message: fmt.Sprintf(format, host, err)}
	}
	if !connected {
		const format = "cannot reach %s (%v): start the server, or check base_url"
		return &endpoint.Error{Cause: endpoint.Unreachable, Message: fmt.Sprintf(format, host, err)}
	}
	return &endpoint.Error{Message: fmt.Sprintf("the connection to %s broke: %v", host, err), MaybePaid: true}
}

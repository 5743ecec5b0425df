// Package scripted is an OpenAI-compatible server on loopback, for tests.
package scripted

import (
	"cmp"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/trace"
)

// A Request is one request as the server received it.
type Request struct {
	Path     string // with its query
	Header   http.Header
	Raw      string
	Body     map[string]any // Raw, decoded
	Model    string
	Messages []trace.Message // of a chat
	Texts    []string        // of a request for embeddings
	Attempt  int             // 1, or more when the same bytes have come before
}

// Last returns the content of the last message.
func (r Request) Last() string {
	if len(r.Messages) == 0 {
		return ""
	}
	return r.Messages[len(r.Messages)-1].Content
}

// A Reply says how to answer. The zero value is an empty chat reply, or the
// BagOfWords of each text.
type Reply struct {
	Text    string
	Finish  string      // the finish reason, "stop" by default
	Vectors [][]float32 // one for each text
	Model   string      // the name that the reply gives, by default the request's

	// InputTokens and OutputTokens are reported as usage. By default, each word is a token.
	InputTokens, OutputTokens int
	Usage                     map[string]any // is reported in their place

	Status int // 200 by default; any other comes with an error object that quotes Text
	Header map[string]string
	Body   string // sent as it is, in place of the usual body

	Delay time.Duration
	Reset bool // drop the connection without a response
	Cut   bool // drop the connection halfway through the body
}

// A Server answers until its test ends.
type Server struct {
	URL  string // a base_url for the provider "openai"
	Root string // URL without /v1

	t           testing.TB
	mu          sync.Mutex
	arrived     chan struct{} // closed and replaced at each request
	chat, embed func(Request) Reply
	requests    []Request
	attempts    map[string]int
	busy, peak  int
}

// New starts a server. Requests to any route but that of embeddings go to chat,
// which is called from many goroutines. If chat is nil, the last message is echoed.
func New(t testing.TB, chat func(Request) Reply) *Server {
	t.Helper()
	if chat == nil {
		chat = Echo
	}
	s := &Server{t: t, chat: chat, embed: Always(Reply{}), attempts: map[string]int{}, arrived: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.Root, s.URL = server.URL, server.URL+"/v1"
	return s
}

// OnEmbed sets the script for embeddings.
func (s *Server) OnEmbed(embed func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.embed = embed
}

// Requests returns the requests so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Await returns once n requests have arrived. It fails the test if that takes a minute.
func (s *Server) Await(n int) {
	s.t.Helper()
	late := time.After(time.Minute)
	for {
		s.mu.Lock()
		count, arrived := len(s.requests), s.arrived
		s.mu.Unlock()
		if count >= n {
			return
		}
		select {
		case <-arrived:
		case <-late:
			s.t.Fatalf("only %d of %d requests arrived", count, n)
		}
	}
}

// Peak returns the most requests that have been waiting for a reply at once.
func (s *Server) Peak() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request, err := decode(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	embedding := strings.HasSuffix(r.URL.Path, "/embeddings")
	s.mu.Lock()
	s.attempts[request.Raw]++
	request.Attempt = s.attempts[request.Raw]
	s.requests = append(s.requests, request)
	close(s.arrived)
	s.arrived = make(chan struct{})
	s.busy++
	s.peak = max(s.peak, s.busy)
	script := s.chat
	if embedding {
		script = s.embed
	}
	s.mu.Unlock()

	reply := script(request)
	if reply.Delay > 0 {
		select {
		case <-time.After(reply.Delay):
		case <-r.Context().Done():
		}
	}
	s.mu.Lock()
	s.busy--
	s.mu.Unlock()
	write(w, reply, body(request, reply, embedding))
}

func decode(r *http.Request) (Request, error) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	request := Request{Path: r.URL.RequestURI(), Header: r.Header, Raw: string(raw)}
	var fields struct {
		Model    string
		Messages []trace.Message
		Input    []string
	}
	if err := json.Unmarshal(raw, &fields); err != nil {
		return Request{}, err
	}
	request.Model, request.Messages, request.Texts = fields.Model, fields.Messages, fields.Input
	return request, json.Unmarshal(raw, &request.Body)
}

func body(request Request, reply Reply, embedding bool) []byte {
	if reply.Body != "" {
		return []byte(reply.Body)
	}
	type object = map[string]any
	words := len(strings.Fields(strings.Join(request.Texts, " ")))
	for _, message := range request.Messages {
		words += len(strings.Fields(message.Content))
	}
	document := object{"model": cmp.Or(reply.Model, request.Model), "usage": object{
		"prompt_tokens":     cmp.Or(reply.InputTokens, words),
		"completion_tokens": cmp.Or(reply.OutputTokens, len(strings.Fields(reply.Text))),
	}}
	if reply.Usage != nil {
		document["usage"] = reply.Usage
	}
	switch {
	case cmp.Or(reply.Status, http.StatusOK) != http.StatusOK:
		document = object{"error": object{"message": cmp.Or(reply.Text, http.StatusText(reply.Status))}}
	case embedding:
		vectors := reply.Vectors
		if vectors == nil {
			for _, text := range request.Texts {
				vectors = append(vectors, BagOfWords(text))
			}
		}
		data := make([]object, len(vectors))
		for i, vector := range vectors {
			data[i] = object{"index": i, "embedding": vector}
		}
		document["data"] = data
	default:
		document["choices"] = []object{{
			"message":       object{"role": "assistant", "content": reply.Text},
			"finish_reason": cmp.Or(reply.Finish, "stop"),
		}}
	}
	encoded, err := json.Marshal(document)
	if err != nil {
		panic(err) // a vector that is not finite belongs in Body
	}
	return encoded
}

func write(w http.ResponseWriter, reply Reply, body []byte) {
	if reply.Reset {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0)
			_ = conn.Close()
		}
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	if reply.Cut { // the server closes a connection whose body falls short
		body = body[:len(body)/2]
	}
	_, _ = w.Write(body)
}

// Command endpoint is the chat server of benchmarks/model_calls.py. It answers
// with a post's first words after a fixed delay, prints its address, and ends
// when its standard input does.
//
// GET /tally returns the calls since the last such request, and the seconds from
// the first one's arrival to the last one's reply.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"
)

type object = map[string]any

type server struct {
	delay time.Duration

	mu          sync.Mutex
	calls       int
	first, last time.Time
}

func main() {
	s := new(server)
	flag.DurationVar(&s.delay, "delay", 0, "the time that each call takes")
	flag.Parse()
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.chat)
	routes.HandleFunc("GET /tally", s.tally)
	listener := httptest.NewServer(routes)
	defer listener.Close()
	fmt.Println(listener.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func (s *server) chat(w http.ResponseWriter, r *http.Request) {
	arrived := time.Now()
	var request struct{ Messages []struct{ Content string } }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Messages) == 0 {
		http.Error(w, "not a chat", http.StatusBadRequest)
		return
	}
	post := request.Messages[len(request.Messages)-1].Content
	words := strings.Fields(strings.TrimSuffix(strings.TrimPrefix(post, "<post>"), "</post>"))
	claim, _ := json.Marshal(object{"normalized_claim": strings.Join(words[:min(len(words), 20)], " ")})

	time.Sleep(time.Until(arrived.Add(s.delay)))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{
		"id": "1", "object": "chat.completion", "created": 0, "model": "bench",
		"choices": []object{{"index": 0, "finish_reason": "stop", "message": object{"role": "assistant", "content": string(claim)}}},
		"usage":   object{"prompt_tokens": len(words), "completion_tokens": 20, "total_tokens": len(words) + 20},
	})

	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	if s.calls == 1 || arrived.Before(s.first) {
		s.first = arrived
	}
	s.last = time.Now()
}

func (s *server) tally(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = json.NewEncoder(w).Encode(object{"calls": s.calls, "seconds": s.last.Sub(s.first).Seconds()})
	s.calls, s.first, s.last = 0, time.Time{}, time.Time{}
}

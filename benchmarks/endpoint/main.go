// Command endpoint stands in for the models of the benchmarks, with OpenAI's
// routes for chats and embeddings and vLLM's for reranking. An answer depends on
// its request alone. It prints its address, and ends when its standard input does.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
)

const dimensions = 384

type object = map[string]any

func main() {
	delay := flag.Duration("delay", 0, "the time that each chat takes")
	flag.Parse()
	routes := http.NewServeMux()
	routes.Handle("POST /v1/chat/completions", route(func(request chatRequest) object { return chat(request, *delay) }))
	routes.Handle("POST /v1/embeddings", route(embed))
	routes.Handle("POST /v1/rerank", route(rerank))
	listener := httptest.NewServer(routes)
	defer listener.Close()
	fmt.Println(listener.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func route[Request any](answer func(Request) object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer(request))
	}
}

func hash(text string) int { return int(crc32.ChecksumIEEE([]byte(text)) >> 1) }

// embed counts each text's words by their hashes.
func embed(request struct{ Input []string }) object {
	data := make([]object, len(request.Input))
	for i, text := range request.Input {
		vector := make([]float32, dimensions)
		for j := range vector {
			vector[j] = 1 / float32(j+7) // so that each number has as many digits as a model's
		}
		for word := range strings.FieldsSeq(text) {
			vector[hash(word)%dimensions]++
		}
		data[i] = object{"index": i, "embedding": vector}
	}
	return object{"data": data}
}

func rerank(request struct{ Documents []string }) object {
	results := make([]object, len(request.Documents))
	for i, document := range request.Documents {
		results[i] = object{"index": i, "relevance_score": hash(document) % 1000}
	}
	return object{"results": results}
}

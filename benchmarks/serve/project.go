package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

type object = map[string]any

const documents = 5000

const config = `task = "justify"

[[dataset]]
name   = "load"
format = "table"
labels = ["True", "False"]
dev    = "dev.jsonl"
corpus = "corpus.tsv"

[models.script]
provider    = "openai"
base_url    = "%s/v1"
model       = "script"
concurrency = 64

[[system]]
name          = "searcher"
method        = "direct"
model         = "script"
evidence      = "bm25-lucene"
passage_words = 40
verify        = "prompted"
verifier      = "script"

[[system]]
name     = "reader"
method   = "direct"
model    = "script"
verify   = "prompted"
verifier = "script"

[[system]]
name     = "judge"
method   = "human"
verify   = "prompted"
verifier = "script"
`

// writeProject writes a config and its data, and returns the config's path.
func writeProject(dir, modelURL string) (string, error) {
	random := rand.New(rand.NewPCG(0, 0))
	corpus := []byte("id\ttext\n")
	for i := range documents {
		corpus = fmt.Appendf(corpus, "d%d\t%s\n", i, prose(random, 6))
	}
	var items []byte
	for _, label := range []string{"True", "False"} {
		item, _ := json.Marshal(object{"claim": prose(random, 1), "label": label, "target": prose(random, 1), "evidence": prose(random, 6)})
		items = append(append(items, item...), '\n')
	}
	for name, content := range map[string][]byte{"corpus.tsv": corpus, "dev.jsonl": items, "load.toml": fmt.Appendf(nil, config, modelURL)} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, "load.toml"), nil
}

// prose returns sentences of invented words, some far more frequent than others.
func prose(random *rand.Rand, sentences int) string {
	var text []byte
	for range sentences {
		text = append(text, "The"...)
		for range 14 {
			text = fmt.Appendf(text, " w%x", random.IntN(1+random.IntN(1+random.IntN(20000))))
		}
		text = append(text, ". "...)
	}
	return strings.TrimSpace(string(text))
}

// verdict is the right answer to request n, which its claim tells the script.
func verdict(n int) string { return []string{"True", "True", "False"}[n%3] }

// request returns each of four kinds in turn. The last makes the server index an article.
func request(n int) (route string, body object) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	claim, article := fmt.Sprintf("Claim %d is said%s. %s", n, verdict(n), prose(random, 1)), prose(random, 20)
	switch n % 4 {
	case 0:
		return "retrieve-and-summarize", object{"claim": claim}
	case 1:
		return "summarize", object{"claim": claim, "article": article}
	case 2:
		return "verify", object{"claim": claim, "summary": prose(random, 3)}
	}
	return "summarize", object{"claim": claim, "article": claim + " " + article, "system": "searcher"}
}

// chat takes the first sentence of the first passage for a premise, or gives a verdict.
func chat(w http.ResponseWriter, r *http.Request) {
	var asked struct{ Messages []struct{ Content string } }
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || len(asked.Messages) == 0 {
		http.Error(w, "not a chat", http.StatusBadRequest)
		return
	}
	prompt, reply := asked.Messages[len(asked.Messages)-1].Content, object{"label": "True"}
	if _, passages, ok := strings.Cut(prompt, "[1] "); ok {
		sentence, _, _ := strings.Cut(passages, ".")
		reply = object{"premises": []object{{"passage": 1, "text": sentence, "relation": "supports"}}}
	} else if strings.Contains(prompt, "saidFalse") {
		reply["label"] = "False"
	}
	content, _ := json.Marshal(reply)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{
		"choices": []object{{"finish_reason": "stop", "message": object{"role": "assistant", "content": string(content)}}},
	})
}

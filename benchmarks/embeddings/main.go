// Command embeddings is claimgrid's side of benchmarks/embeddings.py.
//
// Usage: embeddings CACHE MODEL
//
// Each line of standard input is a JSON array of texts. It embeds them as a run
// does, through the cache and the local worker, and answers with a line of JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: embeddings CACHE MODEL")
	}
	hub := models.NewHub(models.Builtins(), models.Options{Cache: os.Args[1]})
	if err := errors.Join(serve(hub, os.Args[2]), hub.Close()); err != nil {
		log.Fatal(err)
	}
}

func serve(hub *models.Hub, name string) error {
	providers := models.Builtins()
	local := providers[slices.IndexFunc(providers, func(p models.Provider) bool { return p.Name == "local" })]
	spec, err := settings.Decode(local.Name, local.AllKeys(), map[string]any{"model": name, "truncate": true}, nil)
	if err != nil {
		return err
	}
	model, err := hub.Model(spec)
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(os.Stdin); ; {
		var request models.EmbedRequest
		if err := decoder.Decode(&request.Texts); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		ctx, record := trace.Start(context.Background())
		began := time.Now()
		vectors, err := model.Embed(ctx, request)
		seconds := time.Since(began).Seconds()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(record.Calls, func(call trace.Call) bool { return call.Origin != trace.Endpoint }) {
			return errors.New("a text came from the cache, so the time means nothing")
		}
		if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"seconds": seconds, "vectors": vectors}); err != nil {
			return err
		}
	}
}

// Command localmodels times a local model through the library, for benchmarks/suites/local_models.py.
//
// Usage: localmodels CACHE MODEL REQUESTS
//
// REQUESTS is a JSON file with an array of {"query", "texts"}. A request with a query is reranked, and one without is
// embedded. The clock starts once the model is loaded, and stops when the cache has every answer.
// The output is {"seconds", "values"}, with the numbers of all the answers in one array.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

type request struct {
	Query string
	Texts []string
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: localmodels CACHE MODEL REQUESTS")
	}
	hub := models.NewHub(models.Builtins(), models.Options{Cache: os.Args[1]})
	if err := errors.Join(measure(hub, os.Args[2], os.Args[3]), hub.Close()); err != nil {
		log.Fatal(err)
	}
}

func measure(hub *models.Hub, name, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var requests []request
	if err := json.Unmarshal(data, &requests); err != nil {
		return err
	}
	model, err := localModel(hub, name)
	if err != nil {
		return err
	}
	ctx := context.Background()
	if _, err := answer(ctx, model, request{requests[0].Query, []string{"This text loads the model."}}); err != nil {
		return err
	}
	began := time.Now()
	values := make([][]float64, len(requests))
	errs := trace.Parallel(ctx, len(requests), func(ctx context.Context, i int) (err error) {
		values[i], err = answer(ctx, model, requests[i])
		return err
	})
	seconds := time.Since(began).Seconds()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"seconds": seconds, "values": slices.Concat(values...)})
}

func localModel(hub *models.Hub, name string) (*models.Model, error) {
	providers := models.Builtins()
	local := providers[slices.IndexFunc(providers, func(p models.Provider) bool { return p.Name == "local" })]
	spec, err := settings.Decode(local.Name, local.AllKeys(), map[string]any{"model": name}, nil)
	if err != nil {
		return nil, err
	}
	return hub.Model(spec)
}

func answer(ctx context.Context, model *models.Model, r request) (values []float64, _ error) {
	if r.Query != "" {
		return model.Rerank(ctx, "rerank", r.Query, r.Texts)
	}
	vectors, err := model.Embed(ctx, models.EmbedRequest{Texts: r.Texts})
	for _, value := range slices.Concat(vectors...) {
		values = append(values, float64(value))
	}
	return values, err
}

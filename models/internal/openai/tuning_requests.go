package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/secret"
	"github.com/claimgrid/claimgrid/models/internal/web"
)

// A step is one request of a training, which is made with a client.
type step func(ctx context.Context, client *goopenai.Client) error

// once makes a request over a transport, within the model's timeout. No key shows in its reply or its error.
func (t *tuning) once(ctx context.Context, over *transport, request step) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(t.spec.Float("timeout")*float64(time.Second)))
	defer cancel()
	over.hidden = []string{t.key}
	err := request(ctx, t.client(over))
	if odd, ok := errors.AsType[*json.UnmarshalTypeError](err); err == nil || ok && odd.Field != "" {
		return nil // the other fields have been decoded
	}
	failure, _ := errors.AsType[*endpoint.Error](web.Malformed(err))
	failure.Message = t.redacted(failure.Message)
	return failure
}

func (t *tuning) redacted(message string) string { return secret.FromError(message, t.key) }

// retrying is once for a request that does no harm if it is made twice.
func (t *tuning) retrying(ctx context.Context, over *transport, request step) error {
	for attempt := 0; ; attempt++ {
		err := t.once(ctx, over, request)
		failure, ok := errors.AsType[*endpoint.Error](err)
		if !ok || !failure.MayPass() || attempt == t.spec.Int("retries") {
			return err
		}
		if err := t.pause(ctx, min(failure.RetryAfter, time.Hour)); err != nil {
			return err
		}
	}
}

// upload sends examples as JSON Lines, unless there are none or id says that they have been sent.
func (t *tuning) upload(ctx context.Context, id *string, name string, examples []endpoint.Example) error {
	if len(examples) == 0 {
		return nil
	}
	var file goopenai.File
	if *id == "" {
		t.Progress(fmt.Sprintf("uploading %d examples as %s", len(examples), name))
		var lines bytes.Buffer
		_ = endpoint.WriteExamples(&lines, examples) // texts are encoded into memory, which can't fail
		request := goopenai.FileBytesRequest{Name: name, Bytes: lines.Bytes(), Purpose: goopenai.PurposeFineTune}
		err := t.retrying(ctx, new(transport), func(ctx context.Context, client *goopenai.Client) (err error) {
			file, err = client.CreateFileBytes(ctx, request)
			return err
		})
		if err != nil {
			return fmt.Errorf("uploading %s: %w", name, err)
		}
		if file.ID == "" {
			return fmt.Errorf("uploading %s: the reply has no id", name)
		}
		*id = file.ID
		if err := t.record.save(); err != nil {
			return err
		}
	}
	if !t.azure() || file.Status == "processed" {
		return nil
	}
	if err := t.awaitProcessing(ctx, *id); err != nil { // Azure refuses a job until then
		return fmt.Errorf("waiting for %s, whose id is in %s: %w", name, t.record.path, err)
	}
	return nil
}

func (t *tuning) awaitProcessing(ctx context.Context, id string) error {
	for {
		var file goopenai.File
		err := t.retrying(ctx, new(transport), func(ctx context.Context, client *goopenai.Client) (err error) {
			file, err = client.GetFile(ctx, url.PathEscape(id))
			return err
		})
		if err != nil || file.Status == "processed" {
			return err
		}
		if !slices.Contains([]string{"uploaded", "pending", "running"}, file.Status) {
			return fmt.Errorf("its status is %q (%s)", file.Status, t.redacted(cmp.Or(file.StatusDetails, "no reason is given")))
		}
		if err := t.pause(ctx, 0); err != nil {
			return err
		}
	}
}

// createJob is never retried, since a request that failed may have created the job.
func (t *tuning) createJob(ctx context.Context) (job goopenai.FineTuningJob, err error) {
	var chosen goopenai.Hyperparameters
	for key, value := range t.Recipe.All() {
		switch key.Name {
		case "epochs":
			chosen.Epochs = value
		case "batch_size":
			chosen.BatchSize = value
		case "learning_rate_multiplier":
			chosen.LearningRateMultiplier = value
		}
	}
	request := goopenai.FineTuningJobRequest{
		Model: cmp.Or(t.Recipe.Text("base_model"), t.model), TrainingFile: t.record.TrainFile, ValidationFile: t.record.DevFile,
	}
	added := map[string]any{"seed": t.Recipe.Int("seed")}
	if t.azure() { // whose stable versions have only the older form, as the client does
		request.Hyperparameters = &chosen
	} else {
		added["method"] = map[string]any{"type": "supervised", "supervised": map[string]any{"hyperparameters": chosen}}
	}
	err = t.once(ctx, &transport{added: added}, func(ctx context.Context, client *goopenai.Client) (err error) {
		job, err = client.CreateFineTuningJob(ctx, request)
		return err
	})
	return job, err
}

// retrieveJob also returns why the job failed, if the service says, which the client drops.
func (t *tuning) retrieveJob(ctx context.Context) (job goopenai.FineTuningJob, reason string, err error) {
	over := new(transport)
	err = t.retrying(ctx, over, func(ctx context.Context, client *goopenai.Client) (err error) {
		job, err = client.RetrieveFineTuningJob(ctx, url.PathEscape(t.record.Job))
		return err
	})
	var dropped struct {
		Error struct{ Code, Message string }
	}
	_ = json.Unmarshal(over.received, &dropped) // or else there is no reason
	return job, t.redacted(cmp.Or(dropped.Error.Message, dropped.Error.Code)), err
}

// A listed is a job or a checkpoint in a list.
type listed struct {
	ID        string `json:"id"`
	TrainFile string `json:"training_file"` // of a job

	Model   string `json:"fine_tuned_model_checkpoint"`
	Step    int    `json:"step_number"`
	Metrics struct {
		Loss *float64 `json:"full_valid_loss"`
	} `json:"metrics"`
}

// list returns every page of the jobs, or of a job's checkpoints. The client has neither route.
func (t *tuning) list(ctx context.Context, route string) ([]listed, error) {
	var all []listed
	seen, query := map[string]bool{}, url.Values{"limit": {"100"}}
	for {
		var page struct {
			Data    []listed `json:"data"`
			HasMore bool     `json:"has_more"`
		}
		over := new(transport)
		err := t.retrying(ctx, over, func(ctx context.Context, _ *goopenai.Client) error { return t.get(ctx, over, route, query) })
		if err != nil {
			return nil, err
		}
		if json.Unmarshal(over.received, &page) != nil || page.Data == nil {
			return nil, errors.New("the server's reply is not a list")
		}
		all = append(all, page.Data...)
		if !page.HasMore {
			return all, nil
		}
		last := ""
		if len(page.Data) > 0 {
			last = page.Data[len(page.Data)-1].ID
		}
		if last == "" || seen[last] {
			return nil, errors.New("the server's list does not go on to its next page")
		}
		seen[last] = true
		query.Set("after", last)
	}
}

// get signs and sends a request as the client would, and checks that its reply is JSON.
func (t *tuning) get(ctx context.Context, over *transport, route string, query url.Values) error {
	header := http.Header{}
	if t.azure() {
		route = "/openai" + route
		query.Set("api-version", t.config.APIVersion)
		header.Set(goopenai.AzureAPIKeyHeader, t.key)
	} else if t.key != "" {
		header.Set("Authorization", "Bearer "+t.key)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.config.BaseURL+route+"?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	request.Header = header
	response, err := over.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(new(json.RawMessage))
}

package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"time"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/secret"
	"github.com/claimgrid/claimgrid/settings"
)

// A service is a caller that can also fine-tune. It words those requests itself,
// since the client can't list jobs or checkpoints, and drops a job's error.
type service struct {
	*caller
	config  goopenai.ClientConfig
	azure   bool
	key     string
	timeout time.Duration
	retries int
}

func newService(config goopenai.ClientConfig, key string, spec *settings.Spec) *service {
	return &service{
		caller: newCaller(config, spec.Text("model")),
		config: config, azure: config.APIType == goopenai.APITypeAzure, key: key,
		timeout: time.Duration(spec.Float("timeout") * float64(time.Second)), retries: spec.Int("retries"),
	}
}

type hostedJob struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	TrainFile string `json:"training_file"`
	Model     string `json:"fine_tuned_model"`
	Error     struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

type checkpoint struct {
	Model   string `json:"fine_tuned_model_checkpoint"`
	Step    int    `json:"step_number"`
	Metrics struct {
		Loss *float64 `json:"full_valid_loss"`
	} `json:"metrics"`
}

type payload struct {
	contentType string
	body        []byte
}

// exchange makes one request, a POST if there is something to send, and decodes its reply.
func (s *service) exchange(ctx context.Context, route string, query url.Values, send *payload, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	header, all := http.Header{}, url.Values{}
	maps.Copy(all, query)
	if s.azure {
		route = "/openai" + route
		all.Set("api-version", s.config.APIVersion)
		header.Set(goopenai.AzureAPIKeyHeader, s.key)
	} else if s.key != "" {
		header.Set("Authorization", "Bearer "+s.key)
	}
	method, body := http.MethodGet, []byte(nil)
	if send != nil {
		method, body = http.MethodPost, send.body
		header.Set("Content-Type", send.contentType)
	}
	request, err := http.NewRequestWithContext(ctx, method, s.config.BaseURL+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header, request.URL.RawQuery = header, all.Encode()
	received, err := s.Exchange(request)
	if failure, ok := errors.AsType[*endpoint.Error](err); ok {
		failure.Message = s.redacted(failure.Message)
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(secret.FromReply(string(received), s.key)), reply); err != nil {
		return &endpoint.Error{Message: fmt.Sprintf("the server's reply is cut short or malformed: %v", err)}
	}
	return nil
}

func (s *service) redacted(message string) string { return secret.FromError(message, s.key) }

// retrying is exchange for a request that does no harm if it is made twice.
func (t *tuning) retrying(ctx context.Context, route string, query url.Values, send *payload, reply any) error {
	for attempt := 0; ; attempt++ {
		err := t.exchange(ctx, route, query, send, reply)
		failure, ok := errors.AsType[*endpoint.Error](err)
		if !ok || attempt == t.retries || !slices.Contains([]endpoint.Cause{endpoint.Transient, endpoint.Throttled, endpoint.Unreachable}, failure.Cause) {
			return err
		}
		if err := t.pause(ctx, min(failure.RetryAfter, time.Hour)); err != nil {
			return err
		}
	}
}

func (t *tuning) get(ctx context.Context, route string, query url.Values, reply any) error {
	return t.retrying(ctx, route, query, nil, reply)
}

// list returns every page of a list.
func list[T any](ctx context.Context, t *tuning, route string) ([]T, error) {
	var all []T
	seen := map[string]bool{"": true}
	for query := (url.Values{"limit": {"100"}}); ; {
		var page struct {
			Data    []json.RawMessage `json:"data"`
			HasMore bool              `json:"has_more"`
		}
		if err := t.get(ctx, route, query, &page); err != nil {
			return nil, err
		} else if page.Data == nil {
			return nil, errors.New("the server's reply is not a list")
		}
		var last struct{ ID string }
		for _, raw := range page.Data {
			var entry T
			if err := cmp.Or(json.Unmarshal(raw, &entry), json.Unmarshal(raw, &last)); err != nil {
				return nil, err
			}
			all = append(all, entry)
		}
		if !page.HasMore {
			return all, nil
		} else if seen[last.ID] {
			return nil, errors.New("the server's list does not go on to its next page")
		}
		seen[last.ID] = true
		query.Set("after", last.ID)
	}
}

// upload sends examples as JSON Lines, unless there are none or id says that they have been sent.
func (t *tuning) upload(ctx context.Context, id *string, name string, examples []endpoint.Example) error {
	if len(examples) == 0 {
		return nil
	}
	var file struct {
		ID      string `json:"id"`
		Status  string `json:"status"`
		Details string `json:"status_details"`
	}
	if *id == "" {
		t.Progress(fmt.Sprintf("uploading %d examples as %s", len(examples), name))
		if err := t.retrying(ctx, "/files", nil, t.form(name, examples), &file); err != nil {
			return fmt.Errorf("uploading %s: %w", name, err)
		} else if *id = file.ID; *id == "" {
			return fmt.Errorf("uploading %s: the reply has no id", name)
		}
		if err := t.ledger.save(); err != nil {
			return err
		}
	}
	for t.azure && file.Status != "processed" { // Azure refuses a job until then
		err := t.get(ctx, "/files/"+url.PathEscape(*id), nil, &file)
		switch {
		case err != nil, file.Status == "processed":
		case slices.Contains([]string{"uploaded", "pending", "running"}, file.Status):
			err = t.pause(ctx, 0)
		default:
			err = fmt.Errorf("its status is %q (%s)", file.Status, t.redacted(cmp.Or(file.Details, "no reason is given")))
		}
		if err != nil {
			return fmt.Errorf("waiting for %s, whose id is in %s: %w", name, t.ledger.path, err)
		}
	}
	return nil
}

func (t *tuning) form(name string, examples []endpoint.Example) *payload {
	// Nothing here can fail: texts are encoded into memory.
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("purpose", "fine-tune")
	file, _ := form.CreateFormFile("file", name)
	_ = endpoint.WriteExamples(file, examples)
	_ = form.Close()
	return &payload{form.FormDataContentType(), body.Bytes()}
}

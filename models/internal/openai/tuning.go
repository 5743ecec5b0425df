package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/settings"
)

// TrainKeys returns the keys of a fine-tuning job at OpenAI.
func TrainKeys() []settings.Key {
	return []settings.Key{
		{Name: "epochs", Kind: settings.Int, Range: settings.Between(1, 50), Help: "the passes over the examples; the service's choice if not given"},
		{Name: "batch_size", Kind: settings.Int, Range: settings.Between(1, 256), Help: "the examples in one step; the service's choice if not given"},
		{Name: "learning_rate_multiplier", Kind: settings.Float, Range: settings.Above(0), Help: "scales the service's learning rate; its choice if not given"},
		{Name: "seed", Kind: settings.Int, Default: 1, Help: "seeds the job"},
		{Name: "base_model", Kind: settings.Text, Help: "the model to fine-tune, if that is not the name by which it is called"},
		{Name: "poll_interval", Kind: settings.Float, Default: 30.0, Range: &settings.Range{Max: 3600, OpenMin: true}, Operational: true, Help: "the seconds between looks at the job"},
	}
}

// AzureTrainKeys returns the keys of a fine-tuning job at Azure.
func AzureTrainKeys() []settings.Key {
	return append(TrainKeys(),
		settings.Key{Name: "deployment", Kind: settings.Text, Operational: true, Help: "the name under which you have deployed the job's result"},
		settings.Key{Name: "deployments", Kind: settings.Table, Operational: true, Help: "for a table that makes several models, each one's deployment, by the first 12 digits of the hash in its key"},
	)
}

// A ledger is what has been done for one training. Each step is written down
// before the next, since a job costs money and must never be started twice.
type ledger struct {
	TrainFile string                `json:"training_file,omitempty"`
	DevFile   string                `json:"validation_file,omitempty"`
	Asked     bool                  `json:"asked,omitempty"` // for a job, which may exist though its id is not here
	Job       string                `json:"job,omitempty"`
	Report    *endpoint.TrainReport `json:"report,omitempty"`

	path string
}

func readLedger(dir string) (*ledger, error) {
	l := &ledger{path: filepath.Join(dir, "job.json")}
	data, err := os.ReadFile(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err == nil {
		err = json.Unmarshal(data, l)
	}
	if err != nil {
		return nil, fmt.Errorf("%s can't be read (%w), and may hold the id of a job: mend it, or delete it to start another", l.path, err)
	}
	return l, nil
}

func (l *ledger) save() error {
	return atomicfile.Write(l.path, func(w io.Writer) error { return json.NewEncoder(w).Encode(l) })
}

// A tuning is one call of Train.
type tuning struct {
	*service
	endpoint.TrainJob
	ledger *ledger
}

// Train implements endpoint.Trainer.
func (s *service) Train(ctx context.Context, job endpoint.TrainJob) (none endpoint.TrainReport, err error) {
	if job.Labels != nil || len(job.AddedTokens) > 0 {
		return none, errors.New("a hosted job tunes a chat model, and this method needs a classifier: start from a local model")
	}
	t := &tuning{service: s, TrainJob: job}
	if t.ledger, err = readLedger(job.Work); err != nil {
		return none, err
	}
	if t.ledger.Job == "" {
		err = t.start(ctx)
	}
	if err == nil && t.ledger.Report == nil {
		err = t.finish(ctx)
	}
	if err != nil {
		return none, err
	}
	return *t.ledger.Report, nil
}

// start finds the job that an earlier run asked for, or else creates it.
func (t *tuning) start(ctx context.Context) (err error) {
	l := t.ledger
	if l.Asked {
		// An uploaded file's id is this training's alone, so it marks the job.
		jobs, err := list[hostedJob](ctx, t, "/fine_tuning/jobs")
		if err != nil {
			return fmt.Errorf("an earlier run may have started the job, so none is started until the jobs can be listed: %w", err)
		}
		if i := slices.IndexFunc(jobs, func(j hostedJob) bool { return j.TrainFile == l.TrainFile }); i >= 0 {
			l.Job = jobs[i].ID
			return l.save()
		}
	}
	if err := t.upload(ctx, &l.TrainFile, "train.jsonl", t.TrainJob.Train); err != nil {
		return err
	}
	if err := t.upload(ctx, &l.DevFile, "dev.jsonl", t.Dev); err != nil {
		return err
	}
	body, err := json.Marshal(t.request())
	if err != nil {
		return err
	}
	l.Asked = true
	if err := l.save(); err != nil {
		return err
	}
	var created hostedJob
	if err := t.exchange(ctx, "/fine_tuning/jobs", nil, &payload{"application/json", body}, &created); err != nil {
		return fmt.Errorf("creating the job: %w", err) // never repeated here, since it may have been created
	} else if created.ID == "" {
		return errors.New("creating the job: the reply has no id")
	}
	l.Job = created.ID
	return l.save()
}

func (t *tuning) request() map[string]any {
	chosen := map[string]any{}
	for key, value := range t.Recipe.All() {
		switch key.Name {
		case "epochs":
			chosen["n_epochs"] = value
		case "batch_size", "learning_rate_multiplier":
			chosen[key.Name] = value
		}
	}
	request := map[string]any{"model": cmp.Or(t.Recipe.Text("base_model"), t.model), "training_file": t.ledger.TrainFile, "seed": t.Recipe.Int("seed")}
	if t.ledger.DevFile != "" {
		request["validation_file"] = t.ledger.DevFile
	}
	if t.azure { // whose stable versions have only the older form
		request["hyperparameters"] = chosen
	} else {
		request["method"] = map[string]any{"type": "supervised", "supervised": map[string]any{"hyperparameters": chosen}}
	}
	return request
}

// finish waits for the job. A status that is not known is taken as one on the way.
func (t *tuning) finish(ctx context.Context) error {
	id, told := t.ledger.Job, "\x00"
	for {
		var job hostedJob
		if err := t.get(ctx, "/fine_tuning/jobs/"+url.PathEscape(id), nil, &job); err != nil {
			return fmt.Errorf("job %s goes on, and the next run looks at it again: %w", id, err)
		}
		switch job.Status {
		case "succeeded":
			return t.keep(ctx, job)
		case "failed", "cancelled", "canceled":
			return fmt.Errorf("job %s has the status %q: %s. No second job is started for the same recipe and examples unless you delete %s",
				id, job.Status, t.redacted(cmp.Or(job.Error.Message, job.Error.Code, "the service gives no reason")), t.ledger.path)
		case told:
		case "validating_files", "queued", "running", "created", "pending":
			t.Progress(fmt.Sprintf("job %s is %s", id, job.Status))
		default:
			t.Progress(fmt.Sprintf("job %s has the unknown status %q, and is waited for; an interrupt leaves it as it is", id, job.Status))
		}
		told = job.Status
		if err := t.pause(ctx, 0); err != nil {
			return err
		}
	}
}

// keep stores the report of a job that succeeded. With dev examples, its model
// is the checkpoint that has the least loss on them.
func (t *tuning) keep(ctx context.Context, job hostedJob) error {
	if job.Model == "" {
		return fmt.Errorf("job %s succeeded, but names no model", t.ledger.Job)
	}
	report := endpoint.TrainReport{Model: job.Model}
	if len(t.Dev) > 0 {
		checkpoints, err := list[checkpoint](ctx, t, "/fine_tuning/jobs/"+url.PathEscape(t.ledger.Job)+"/checkpoints")
		if err != nil {
			return fmt.Errorf("listing the checkpoints of job %s: %w", t.ledger.Job, err)
		}
		slices.SortFunc(checkpoints, func(a, b checkpoint) int { return cmp.Compare(a.Step, b.Step) })
		for _, c := range checkpoints {
			report.Steps = c.Step
			if loss := c.Metrics.Loss; loss != nil && c.Model != "" {
				if report.Evaluations == nil || *loss < report.DevLoss {
					report.Model, report.KeptStep, report.DevLoss = c.Model, c.Step, *loss
				}
				report.Evaluations = append(report.Evaluations, endpoint.Evaluation{Step: c.Step, Loss: *loss, Score: -*loss})
			}
		}
		if report.Evaluations == nil {
			t.Progress("no checkpoint has a loss on dev, so the last is kept")
		}
	}
	t.ledger.Report = &report
	return t.ledger.save()
}

func (t *tuning) pause(ctx context.Context, atLeast time.Duration) error {
	select {
	case <-time.After(max(atLeast, time.Duration(t.Recipe.Float("poll_interval")*float64(time.Second)))):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

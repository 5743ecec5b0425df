// Package program asks a user's own program, in JSON Lines on its standard input and output.
//
// An answer is kept in the cache of model replies, under the content of all that it depends on: the
// program's files, its first line and the request. So a process starts only when an answer is missing,
// and never in an offline run. A program that breaks the protocol ends the run, once its finished
// answers are stored. One that replies with "error" fails only that item.
//
// To follow a request, read Ask and then worker.go.
package program

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// protocol is the version that the first line states.
const protocol = 1

// Keys returns the keys of a component that is a program.
func Keys() []settings.Key {
	return []settings.Key{
		{
			Name: "command", Kind: settings.Texts, Required: true, Asks: grants,
			Help: "the program and its arguments, run in the config's folder without a shell",
		},
		{
			Name: "files", Kind: settings.ProgramFiles,
			Help: "further files and folders that its answers depend on, beside those that the command names and the scripts that they import",
		},
		{Name: "params", Kind: settings.Table, Help: "the program's own settings, which it gets in its first line"},
		{
			Name: "timeout", Kind: settings.Float, Default: 600.0, Range: &settings.Range{Max: 1e6, OpenMin: true}, Operational: true,
			Help: "the seconds that the program may go without a reply while a request waits, its start included",
		},
	}
}

// grants asks for a command in its folder, whatever its files hold, so that an edit needs no new consent.
func grants(spec *settings.Spec, _ string) []settings.Grant {
	source := spec.Source("files")
	if source.Path == "" { // it is not at hand, as in a replay, and so can't be started
		return nil
	}
	return []settings.Grant{{Kind: settings.RunProgram, Name: source.Program.CommandLine(), Place: source.Path}}
}

// A Program is a user's program in one role. It is safe for concurrent use.
type Program struct {
	host      *Host
	source    settings.Source
	name      string // in records and messages
	role      string
	firstLine map[string]any // less what a Request adds
	timeout   time.Duration

	workers sync.Map // by their setup
}

// A setup is the part of the first line that comes with a Request.
type setup struct {
	language      string
	corpus, train stages.Key
}

// Open returns the program of a spec with Keys. Its first line gets the entries of more too. No process is started.
func (h *Host) Open(spec *settings.Spec, role string, more map[string]any) (*Program, error) {
	params := withDecimalPoints(spec.Table("params"))
	if _, err := json.Marshal(params); err != nil {
		return nil, fmt.Errorf(`key "params" can't be written as JSON: %w`, err)
	}
	source := spec.Source("files")
	p := &Program{
		host: h, source: source, name: fmt.Sprintf("%.200s", source.Program.CommandLine()), role: role,
		firstLine: map[string]any{"protocol": protocol, "role": role, "task": h.Task, "params": params},
		timeout:   time.Duration(spec.Float("timeout") * float64(time.Second)),
	}
	maps.Copy(p.firstLine, more)
	return p, nil
}

// withDecimalPoints returns a config's value in which 1.0 stays 1.0. Many Python libraries take 1 to mean something else.
func withDecimalPoints(value any) any {
	switch value := value.(type) {
	case map[string]any:
		table := make(map[string]any, len(value))
		for key, inner := range value {
			table[key] = withDecimalPoints(inner)
		}
		return table
	case []map[string]any:
		return eachWithDecimalPoints(value)
	case []any:
		return eachWithDecimalPoints(value)
	case float64:
		if value == math.Trunc(value) && !math.IsInf(value, 0) {
			return json.Number(strconv.FormatFloat(value, 'f', 1, 64))
		}
	}
	return value
}

func eachWithDecimalPoints[T any](values []T) []any {
	list := make([]any, len(values))
	for i, value := range values {
		list[i] = withDecimalPoints(value)
	}
	return list
}

// A Request is one line for a program.
type Request struct {
	ID   string // that of the item; if it is empty or has been used, the program gets it with a number added
	Body any    // the rest of the line: a struct without an "id"

	// These go in the first line, so requests that differ in one go to different processes. Each may be unset.
	Language string
	Corpus   *datasets.Corpus
	Train    *Rows
}

// Ask returns what read makes of the program's reply to a request, and records the call in the context's trace.
//
// A reply that read refuses breaks the protocol, and is not stored. A reply with an "error" gives a
// models.Failure, as does one that the cache lacks when the run makes no calls.
func Ask[T any](ctx context.Context, p *Program, request Request, read func(reply []byte) (T, error)) (none T, _ error) {
	body, err := json.Marshal(request.Body)
	if err != nil {
		return none, err
	}
	w, err := p.workerFor(request)
	if err != nil {
		return none, err
	}
	own := &call{
		id: request.ID, body: body, key: w.keyOf(request.ID, body), cacheOnly: models.IsCacheOnly(ctx),
		read: func(reply []byte) (any, error) { return read(reply) }, done: make(chan struct{}),
	}
	c := w.submit(own, itemOf(ctx))
	select {
	case <-c.done:
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}

	origin := c.origin
	if c != own && origin == trace.Endpoint {
		origin = trace.Cache
	} else if c != own && origin == trace.Missing {
		origin = trace.Pending
	}
	value, err := none, c.err
	switch {
	case err != nil:
	case origin == trace.Endpoint && c.value != nil:
		value = c.value.(T)
	default:
		if value, err = read([]byte(c.reply)); err != nil {
			err = models.Failf(models.Unreadable, "the stored reply of %s is wrong: %v", p.name, err)
		}
	}
	trace.AddCalls(ctx, trace.Call{
		Step: p.role, Model: p.name, Program: true, Key: c.key.String(), Status: string(models.StatusOf(err)),
		Origin: origin, Identity: w.identity, Checksum: c.checksum,
	})
	return value, err
}

// workerFor returns the worker whose first line suits a request.
func (p *Program) workerFor(request Request) (*worker, error) {
	s := setup{language: request.Language}
	if request.Corpus != nil {
		s.corpus = request.Corpus.Key
	}
	if request.Train != nil {
		s.train = request.Train.key()
	}
	if w, known := p.workers.Load(s); known {
		return w.(*worker), nil
	}

	files := map[string]dataFile{}
	if request.Corpus != nil {
		files["corpus"] = dataFile{s.corpus, jsonLines(request.Corpus.Documents)}
	}
	if request.Train != nil {
		files["train"] = dataFile{s.train, jsonLines(request.Train.all)}
	}
	firstLine := maps.Clone(p.firstLine)
	firstLine["language"] = s.language
	content, err := json.Marshal([]any{"program", p.source.Program.Command, p.source.SHA256, firstLine, s.corpus, s.train})
	if err != nil {
		return nil, err
	}
	w := p.host.worker(&worker{
		program: p, identity: "program " + p.name, content: sha256.Sum256(content), firstLine: firstLine, files: files,
	})
	p.workers.Store(s, w)
	return w, nil
}

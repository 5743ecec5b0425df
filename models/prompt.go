package models

import (
	"context"
	"crypto/rand"
	"runtime"
	"strings"
	"sync"
	"text/template"

	"golang.org/x/sync/semaphore"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/settings"
)

// A Prompt is a text/template that renders a chat. The actions {{system}},
// {{user}} and {{assistant}} each begin a message; text before the first is the
// user's. {{json X}} writes X as JSON. Space around a message is dropped, and
// so is a message with nothing else in it.
//
// A rendering that takes far more text or steps than any prompt needs is bad input.
type Prompt struct {
	template *template.Template
	idle     sync.Pool // of *renderer

	// boundary separates messages in the template's output. It is random so
	// that no post or reply can begin a message of its own.
	boundary string
}

// ParsePrompt reads a prompt and renders it once with sample, so that a
// misspelt field is an error before any work starts.
func ParsePrompt(source settings.Source, sample any) (*Prompt, error) {
	p := &Prompt{boundary: rand.Text()}
	funcs := template.FuncMap{"json": schema.JSON}
	for _, role := range []string{"system", "user", "assistant"} {
		funcs[role] = func() string { return p.boundary + role + ":" }
	}
	var err error
	p.template, err = template.New(source.Name).Funcs(funcs).Option("missingkey=error").Parse(source.Text)
	if err != nil {
		return nil, fault.Input(err)
	}
	for _, defined := range p.template.Templates() {
		lookUpByIndex(defined.Root)
	}
	addCounting(p.template)
	p.idle.New = func() any { return newRenderer(p.template, source) }
	if _, err := p.Render(sample); err != nil {
		return nil, err
	}
	return p, nil
}

// Render returns the messages for data.
func (p *Prompt) Render(data any) ([]Message, error) {
	return p.RenderContext(context.Background(), data)
}

// cores lets a runaway template reach its limit, and so end the run, before every item in flight has begun on it.
// It also bounds the renderers, each of which is a copy of the template.
var cores = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// RenderContext is Render that gives up when ctx ends.
func (p *Prompt) RenderContext(ctx context.Context, data any) ([]Message, error) {
	if cores.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer cores.Release(1)
	r := p.idle.Get().(*renderer)
	defer p.idle.Put(r)
	text, err := r.render(ctx, data)
	if err != nil {
		return nil, err
	}
	var messages []Message
	for part := range strings.SplitSeq("user:"+text, p.boundary) {
		role, content, _ := strings.Cut(part, ":")
		content = strings.TrimSpace(content)
		if content != "" {
			messages = append(messages, Message{Role: role, Content: content})
		}
	}
	return messages, nil
}

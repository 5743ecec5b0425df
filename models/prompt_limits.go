package models

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"golang.org/x/sync/semaphore"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

// The limits of one rendering. Those on text and steps grow with the template
// and its data, so that no long article and no number of examples reaches them.
const (
	mostText   = 2_000_000 // bytes, written or only computed
	mostSteps  = 1_000_000 // actions and their operands
	perByte    = 10        // more of both, for each byte of the template and its data
	mostNested = 100       // templates that call one another
)

// A renderer executes a template within the limits. It serves one goroutine at a time.
type renderer struct {
	source   settings.Source
	template *template.Template // a copy, whose functions count in this renderer
	rendering
}

// A rendering is the state of one execution.
type rendering struct {
	ctx                 context.Context
	data                any
	out                 strings.Builder
	text, steps, nested int
	extra               int   // what the data adds to the limits; found only when one is reached
	stop                error // why it was ended
}

func newRenderer(t *template.Template, source settings.Source) *renderer {
	r := &renderer{source: source, template: template.Must(t.Clone())}
	funcs := template.FuncMap{
		"step":  r.step,
		"enter": func() (string, error) { return r.nest(1) },
		"leave": func() (string, error) { return r.nest(-1) },
		"json": func(value any) (string, error) {
			text, err := asJSON(value)
			if err != nil {
				return "", err
			}
			return text, r.addText(len(text))
		},
		"printf": func(format string, args ...any) (string, error) {
			return r.compute(formattedSize(format, args), func() string { return fmt.Sprintf(format, args...) })
		},
	}
	for name, join := range map[string]func(...any) string{
		"print": fmt.Sprint, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	} {
		funcs[name] = func(args ...any) (string, error) {
			return r.compute(sizeOf(args...), func() string { return join(args...) })
		}
	}
	r.template.Funcs(funcs)
	return r
}

// cores lets a runaway template reach its limit, and so end the run, before every item in flight has begun on it.
var cores = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

func (r *renderer) render(ctx context.Context, data any) (string, error) {
	if cores.Acquire(ctx, 1) != nil {
		return "", context.Cause(ctx)
	}
	defer cores.Release(1)
	r.ctx, r.data = ctx, data
	defer func() { r.rendering = rendering{} }()
	err := r.template.Execute(r, data)
	if r.stop != nil {
		return "", r.stop
	}
	return r.out.String(), fault.Input(err)
}

// Write takes the template's output.
func (r *renderer) Write(text []byte) (int, error) {
	if err := r.addText(len(text)); err != nil {
		return 0, err
	}
	return r.out.Write(text)
}

// compute makes a text, unless the size that it may have is beyond the limit.
func (r *renderer) compute(size int, makeText func() string) (string, error) {
	if r.exceeds(size, mostText) {
		return "", r.addText(size)
	}
	text := makeText()
	return text, r.addText(len(text))
}

func (r *renderer) addText(size int) error {
	r.text += size
	if r.exceeds(r.text, mostText) {
		r.refuse("makes over %d MB of text beyond %d times the size of its data: look for a text that is doubled or padded, or a long loop",
			mostText/1_000_000, perByte)
	}
	return r.stop
}

func (r *renderer) step(n int) (string, error) {
	r.steps += n
	if r.exceeds(r.steps, mostSteps) {
		r.refuse("takes over %d steps beyond %d for each byte of its data: look for a long loop", mostSteps, perByte)
	} else if r.ctx.Err() != nil {
		r.stop = context.Cause(r.ctx)
	}
	return "", r.stop
}

func (r *renderer) nest(change int) (string, error) {
	r.nested += change
	if r.nested > mostNested {
		r.refuse("calls templates more than %d deep: look for one that calls itself", mostNested)
	}
	return "", r.stop
}

func (r *renderer) exceeds(used, most int) bool {
	if used > most && r.extra == 0 {
		r.extra = perByte * (len(r.source.Text) + sizeOf(r.data))
	}
	return used > most+r.extra
}

func (r *renderer) refuse(format string, args ...any) {
	r.stop = fault.Inputf("prompt %s %s", r.source.Name, fmt.Sprintf(format, args...))
}

// sizeOf returns the bytes that values take when printed.
func sizeOf(values ...any) int {
	size := 0
	for _, value := range values {
		text, ok := value.(string)
		if !ok {
			text = fmt.Sprint(value)
		}
		size += len(text)
	}
	return size
}

var (
	verbFlags = regexp.MustCompile(`%[^a-zA-Z%]*`)
	widths    = regexp.MustCompile(`\d+|\*`)
)

// formattedSize bounds the size of what fmt.Sprintf would return, but for the few bytes that one may be escaped as.
// Each verb may print the longest argument, and pads every part of a list.
func formattedSize(format string, args []any) int {
	const widest = 1_000_000 // that fmt pads to
	longest, parts, starred := 0, 1, 0
	for _, arg := range args {
		size := sizeOf(arg)
		longest = max(longest, size)
		if value := reflect.ValueOf(arg); value.CanInt() {
			starred = max(starred, int(min(widest, max(value.Int(), -value.Int()))))
		} else if value.Kind() != reflect.String {
			parts = max(parts, size)
		}
	}
	size := len(format) + sizeOf(args...)
	for _, flags := range verbFlags.FindAllString(format, -1) {
		size += longest
		for _, text := range widths.FindAllString(flags, -1) {
			width, _ := strconv.Atoi(text) // the largest int if it is out of range
			if text == "*" {
				width = starred
			}
			size += parts * min(width, 10*widest)
		}
	}
	return size
}

// addCounting makes every template and every turn of a loop report to the
// renderer, since text/template has no limits of its own. The functions that
// they call did not exist when the source was parsed, so it can't call them.
func addCounting(t *template.Template) {
	for _, defined := range t.Templates() {
		body := defined.Root
		steps := countSteps(body)
		body.Nodes = append(append(actions("{{enter}}{{step %d}}", steps), body.Nodes...), actions("{{leave}}")...)
	}
}

// countSteps returns the most steps that a node takes, less those of the loops in it, which it makes count for themselves.
func countSteps(node parse.Node) int {
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			return 1 + countAll(node.Nodes)
		}
	case *parse.PipeNode:
		if node != nil {
			return countAll(node.Cmds)
		}
	case *parse.CommandNode:
		return countAll(node.Args)
	case *parse.ChainNode:
		return 1 + countSteps(node.Node)
	case *parse.ActionNode:
		return 1 + countSteps(node.Pipe)
	case *parse.TemplateNode:
		return 1 + countSteps(node.Pipe)
	case *parse.IfNode:
		return countAll([]parse.Node{node.Pipe, node.List, node.ElseList})
	case *parse.WithNode:
		return countAll([]parse.Node{node.Pipe, node.List, node.ElseList})
	case *parse.RangeNode:
		steps := countSteps(node.List) + 2 // for the counting itself
		node.List.Nodes = append(actions("{{step %d}}", steps), node.List.Nodes...)
		return countAll([]parse.Node{node.Pipe, node.ElseList})
	}
	return 1
}

func countAll[N parse.Node](nodes []N) int {
	steps := 0
	for _, node := range nodes {
		steps += countSteps(node)
	}
	return steps
}

// actions parses calls of the renderer's functions.
func actions(format string, args ...any) []parse.Node {
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	_, _ = tree.Parse(fmt.Sprintf(format, args...), "", "", map[string]*parse.Tree{}) // the text is this file's own
	return tree.Root.Nodes
}

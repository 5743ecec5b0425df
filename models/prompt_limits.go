package models

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"text/template"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/settings"
)

// A limit on one rendering grows with the template and its data, so that no
// long article and no number of examples reaches it.
type limit struct {
	base, perByte int
	excess, cause string // what the template then does, and what to look for
}

var (
	// Every prompt is kept in its item's record, so this one bounds the memory of a run.
	writing   = limit{32_000, 5, "writes over %d bytes of text", "a long loop or padding"}
	computing = limit{2_000_000, 10, "computes over %d bytes of text", "a text that is doubled or padded"}
	stepping  = limit{1_000_000, 10, "takes over %d steps", "a long loop"}
)

const (
	mostNested   = 100 // templates that call one another
	bytesPerStep = 100 // of the values that are compared or looked up
)

// A renderer executes a template within the limits. It serves one goroutine at a time.
type renderer struct {
	source   settings.Source
	template *template.Template // a copy, whose functions count in this renderer
	rendering
}

// A rendering is the state of one execution.
type rendering struct {
	ctx                              context.Context
	data                             any
	out                              strings.Builder
	written, computed, steps, nested int
	size                             int   // of the template and its data; found only when a limit's base is passed
	stop                             error // why it was ended
}

func newRenderer(t *template.Template, source settings.Source) *renderer {
	r := &renderer{source: source, template: template.Must(t.Clone())}
	funcs := template.FuncMap{
		"step":  func(n int) (string, error) { return "", r.spend(&r.steps, n, stepping) },
		"sized": r.sized,
		"enter": func(steps int) (string, error) {
			if _, err := r.nest(1); err != nil {
				return "", err
			}
			return "", r.spend(&r.steps, steps, stepping)
		},
		"leave": func() (string, error) { return r.nest(-1) },
		"json": func(value any) (string, error) {
			text := schema.JSON(value) // text/template makes an error of its panic
			return text, r.spend(&r.computed, len(text), computing)
		},
		"printf": func(format string, args ...any) (string, error) {
			if r.take(args) != nil || r.spend(&r.computed, formattedSize(format, args), computing) != nil {
				return "", r.stop
			}
			return fmt.Sprintf(format, args...), nil
		},
	}
	for name, join := range map[string]func(...any) string{
		"print": fmt.Sprint, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	} {
		funcs[name] = func(args ...any) (string, error) {
			if r.take(args) != nil {
				return "", r.stop
			}
			return join(args...), nil
		}
	}
	r.template.Funcs(funcs)
	return r
}

func (r *renderer) render(ctx context.Context, data any) (string, error) {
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
	if err := r.spend(&r.written, len(text), writing); err != nil {
		return 0, err
	}
	return r.out.Write(text)
}

// take counts the arguments of a function before it makes a text of them.
func (r *renderer) take(args []any) error {
	for _, arg := range args {
		if r.spend(&r.computed, sizeOf(arg), computing) != nil {
			break
		}
	}
	return r.stop
}

// sized hands on a value that is about to be compared or looked up, and counts the steps that this may take.
func (r *renderer) sized(value any) (any, error) {
	kind := reflect.ValueOf(value).Kind()
	if kind != reflect.String && kind != reflect.Struct { // a list is never read whole
		return value, nil
	}
	return value, r.spend(&r.steps, sizeOf(value)/bytesPerStep, stepping)
}

// spend adds to what is used of a limit. It returns why the rendering must end, if it must.
func (r *renderer) spend(used *int, amount int, l limit) error {
	*used += amount
	if *used > l.base && r.size == 0 {
		r.size = len(r.source.Text) + sizeOf(r.data)
	}
	if *used > l.base+l.perByte*r.size {
		r.refuse(l.excess+", plus %d for each byte of itself and its data: look for %s", l.base, l.perByte, l.cause)
	} else if r.ctx.Err() != nil {
		r.stop = context.Cause(r.ctx)
	}
	return r.stop
}

func (r *renderer) nest(change int) (string, error) {
	r.nested += change
	if r.nested > mostNested {
		r.refuse("calls templates more than %d deep: look for one that calls itself", mostNested)
	}
	return "", r.stop
}

func (r *renderer) refuse(format string, args ...any) {
	r.stop = fault.Inputf("prompt %s %s", r.source.Name, fmt.Sprintf(format, args...))
}

// sizeOf returns the bytes that a value takes when printed.
func sizeOf(value any) int {
	text, ok := value.(string)
	if !ok {
		text = fmt.Sprint(value)
	}
	return len(text)
}

// formattedSize bounds what fmt.Sprintf would add to its arguments, but for the few bytes that one may be escaped as.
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
	size := len(format)
	for _, verb := range strings.Split(format, "%")[1:] {
		flags := verb
		if end := strings.IndexFunc(verb, isVerb); end >= 0 {
			flags = verb[:end]
		}
		size += longest + parts*starred*strings.Count(flags, "*")
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return r < '0' || r > '9' }) {
			width, _ := strconv.Atoi(digits) // the largest int if it is out of range
			size += parts * min(width, 10*widest)
		}
	}
	return size
}

// isVerb reports whether a character ends the flags that follow a percent sign.
func isVerb(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

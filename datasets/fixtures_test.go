package datasets_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

type keys = map[string]any

// write returns the path of a new file.
func write(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func formatNamed(name string) datasets.Format {
	formats := datasets.Builtins()
	return formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == name })]
}

// read loads a split. An empty task is the format's first.
func read(t testing.TB, format string, task datasets.Task, table keys) (*datasets.Split, error) {
	t.Helper()
	f := formatNamed(format)
	spec, err := settings.Decode(format, f.AllKeys(), table, nil)
	if err != nil {
		t.Fatal(err)
	}
	if task == "" {
		task = f.Tasks[0]
	}
	return f.Read(task, spec)
}

func load(t testing.TB, format string, task datasets.Task, table keys) *datasets.Split {
	t.Helper()
	split, err := read(t, format, task, table)
	if err != nil {
		t.Fatal(err)
	}
	return split
}

// loadText loads a file with the given content and no other keys.
func loadText(t testing.TB, format, content string) *datasets.Split {
	t.Helper()
	return load(t, format, "", keys{"path": write(t, "data.txt", content)})
}

func documents(t testing.TB, corpus *datasets.Corpus) (all []datasets.Document) {
	t.Helper()
	for d, err := range corpus.Documents {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, d)
	}
	return all
}

// brief writes each item as id|text|label|target.
func brief(split *datasets.Split) (items []string) {
	for _, item := range split.Items {
		items = append(items, strings.TrimRight(item.Input.ID+"|"+item.Input.Text+"|"+item.Gold.Label+"|"+item.Gold.Text, "|"))
	}
	return items
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// refused checks that err is bad input, with each of parts in its message.
func refused(t testing.TB, err error, parts ...string) {
	t.Helper()
	if !fault.IsInput(err) {
		t.Fatalf("got %v, want an input error with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
}

// warned checks that there is one warning for each of parts, in order.
func warned(t testing.TB, warnings []string, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(warnings, parts, strings.Contains) {
		t.Errorf("got the warnings %q, want %q", warnings, parts)
	}
}

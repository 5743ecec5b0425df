package grid

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// A stored config holds no defaults, and format 2 changed some. To repeat a run of format 1,
// its defaults are spelled out. Those of metrics and labels go into the config's text. The
// others may apply to one value of an axis, or to a retriever that the config never
// mentions, so they are added to each table as it is decoded.

// defaultsKey marks a config whose tables get the defaults of format 1.
func defaultsKey() settings.Key {
	return settings.Key{
		Name: "defaults", Kind: settings.Int, Range: settings.Between(1, 1),
		Help: "set by claimgrid when it repeats a run of format 1, whose retrievers, prompts and files then keep the defaults that they had",
	}
}

// migrate makes the config of a stored run mean what it meant in its format.
func migrate(c *Config, stored *results.Summary) {
	if stored.Format != 1 {
		return
	}
	c.Top[defaultsKey().Name] = int64(1)
	if _, given := c.Top["metrics"]; !given {
		if names := format1Metrics(stored); names != nil {
			c.Top["metrics"] = names
		}
	}
	markASCII(c.Top, "metrics")
	for _, figures := range c.Published {
		markASCII(figures, "metric")
	}
	for _, dataset := range c.Datasets {
		keepLabels(dataset, stored.Cells)
	}
}

// format1Metrics returns the default metrics of a stored run, if the current ones can differ.
func format1Metrics(stored *results.Summary) (names []any) {
	const manyLabels = 100 // each had its F1
	switch {
	case stored.Task == string(datasets.Normalize):
		return []any{"METEOR"}
	case stored.Task == string(datasets.Justify):
		return []any{"ROUGE-1", "ROUGE-2", "ROUGE-L"}
	case len(stored.Metrics) > manyLabels:
		return asList(stored.Metrics)
	}
	return nil
}

func asList(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// markASCII gives plain ROUGE the tokens that it had, under every such key within a value.
func markASCII(value any, key string) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			markASCII(element, key)
		}
	case Table:
		for name, inner := range value {
			if name == key {
				value[name] = withASCII(inner)
			} else {
				markASCII(inner, key)
			}
		}
	}
}

// withASCII respells a metric's name, or a list of them.
func withASCII(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = withASCII(value[i])
		}
	case string:
		parts := strings.Split(strings.ToLower(value), ":")
		if slices.Contains([]string{"rouge-1", "rouge-2", "rouge-l"}, strings.TrimSpace(parts[0])) && !slices.Contains(parts, "unicode") {
			return value + ":ascii"
		}
	}
	return value
}

// keepLabels lists a dataset's labels if one of them, such as "None", would be read as a missing one.
func keepLabels(dataset Table, cells []results.Cell) {
	for _, cell := range cells {
		ofDataset := cell.Dataset == dataset["name"] || cell.Family != "" && cell.Family == dataset["name"]
		if ofDataset && dataset["labels"] == nil && slices.ContainsFunc(cell.Labels, records.ResemblesNoValue) {
			dataset["labels"] = asList(cell.Labels)
		}
	}
}

// withFormat1Defaults returns a component's table with the defaults of format 1, if the config asks for those.
func withFormat1Defaults(l *linker, keys []settings.Key, table Table) Table {
	if l.config.Top[defaultsKey().Name] == nil {
		return table
	}
	keys = settings.Applicable(keys, table)
	for _, key := range keys {
		if _, given := table[key.Name]; given {
			continue
		}
		if value := format1Default(l, key, keys, table); value != nil {
			table = With(table, key.Name, value)
		}
	}
	usualStopwords := table["stopwords"] == nil || table["stopwords"] == "default"
	if table["analyzer"] == "terrier" && usualStopwords && table["stopwords_file"] == nil {
		l.respelled = l.respelled || table["stopwords"] != nil
		table = With(table, "stopwords", "english")
	}
	return table
}

// format1Default returns the default that a key had in format 1, or nil if it has not changed.
func format1Default(l *linker, key settings.Key, keys []settings.Key, table Table) any {
	switch {
	case key.FromFormat == settings.FormatDepth && key.Kind == settings.Int && key.Default != nil:
		return key.Default
	case key.FromFormat == settings.FormatDepth && key.Kind == settings.Int: // a vote had no limit
		return int64(math.MaxInt32)
	case key.FromFormat == settings.FormatQuestion:
		return format1Question(l.grid.Options.Repeat, l.split)
	case key.Name == "idf" && slices.Contains(key.Choices, "terrier"):
		return "terrier"
	case key.Name == "order" && slices.Contains(key.Choices, "rank"):
		return "score"
	case key.Name == "join_references":
		return true
	case key.Name == "join_columns" && (table["corpus"] != nil || table["evidence_corpus"] != nil):
		return true
	case key.Name == "keep_rest", key.Name == "truncate" && key.Default == nil:
		return false
	case key.Name == "encoding":
		return format1Encoding(l.resolver, keys, table)
	}
	for _, prompt := range keys {
		schema, _ := models.FormKeyNames(prompt.Name)
		if prompt.Kind == settings.Prompt && schema == key.Name && table[prompt.Name] != nil {
			return "built-in"
		}
	}
	return nil
}

// format1Question returns the question of check-worthiness if the stored run had the labels Yes and No.
func format1Question(repeat *Repeat, split *splits.Split) any {
	if split == nil || repeat == nil {
		return nil
	}
	for _, cell := range repeat.original().Cells {
		labels := strings.ToLower(strings.Join(cell.Labels, "/"))
		if cell.Dataset == split.Dataset.Name && (labels == "yes/no" || labels == "no/yes") {
			formats := datasets.Builtins()
			return formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == "ct23-checkworthy" })].Question
		}
	}
	return nil
}

// format1Encoding returns the encoding that was assumed for a table's files, if one of them is not UTF-8.
func format1Encoding(r *resolver, keys []settings.Key, table Table) any {
	for _, key := range keys {
		name, given := table[key.Name].(string)
		if key.Kind != settings.File || !given {
			continue
		}
		path := r.grid.Files.Source(key.Kind, name).Path
		if _, known := r.encodings[path]; !known {
			r.encodings[path] = assumedEncoding(path)
		}
		if r.encodings[path] != "" {
			return r.encodings[path]
		}
	}
	return nil
}

// assumedEncoding returns "" for a file that is UTF-8 or cannot be read.
func assumedEncoding(path string) string {
	if path == "" || isText(path, "utf-8") {
		return ""
	}
	for _, encoding := range []string{"windows-1252", "utf-16le"} {
		if isText(path, encoding) {
			return encoding
		}
	}
	return ""
}

func isText(path, encoding string) bool {
	file, err := textfile.OpenAs(path, path, textfile.Named(encoding))
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, file)
	return err == nil
}

package experiments

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// A stored config holds no defaults, and format 2 changed some. To repeat a run of
// format 1, its own are spelled out again. Those of metrics and labels go into the
// config's text. The others can hold for one value of an axis, or for a retriever
// that the config never mentions, so the linker adds them table by table.

// defaultsKey marks a config whose tables get the defaults of format 1.
func defaultsKey() settings.Key {
	return settings.Key{
		Name: "defaults", Kind: settings.Int, Range: settings.Between(1, 1),
		Help: "set by claimgrid when it repeats a run of format 1, whose retrievers, prompts and files then keep the defaults that they had",
	}
}

// migrate prepares the config of a stored run for today's defaults.
func migrate(c *grid.Config, stored *results.Summary) {
	if stored.Format != 1 {
		return
	}
	c.Top[defaultsKey().Name] = int64(1)
	if _, given := c.Top["metrics"]; !given {
		if names := formerMetrics(stored); names != nil {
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

// formerMetrics returns the default metrics of a stored run, if today's can differ.
func formerMetrics(stored *results.Summary) (names []any) {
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
	case grid.Table:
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

// keepLabels lists a dataset's labels if one of them, such as "None", would now be taken for a missing one.
func keepLabels(dataset grid.Table, cells []results.Cell) {
	looksMissing := func(label string) bool {
		return slices.Contains([]string{"nan", "none", "null", "na", "n/a", "<na>", "#n/a"}, strings.ToLower(label))
	}
	for _, cell := range cells {
		ofDataset := cell.Dataset == dataset["name"] || cell.Family != "" && cell.Family == dataset["name"]
		if ofDataset && dataset["labels"] == nil && slices.ContainsFunc(cell.Labels, looksMissing) {
			dataset["labels"] = asList(cell.Labels)
		}
	}
}

// withFormerDefaults returns a component's table with the defaults of format 1, if the config has those.
func (l *linker) withFormerDefaults(keys []settings.Key, table grid.Table) grid.Table {
	if l.config.Top[defaultsKey().Name] == nil {
		return table
	}
	keys = settings.Applicable(keys, table)
	for _, key := range keys {
		if _, given := table[key.Name]; !given {
			if value := l.formerDefault(key, keys, table); value != nil {
				table = grid.With(table, key.Name, value)
			}
		}
	}
	usual := table["stopwords"] == nil || table["stopwords"] == "default"
	if table["analyzer"] == "terrier" && usual && table["stopwords_file"] == nil {
		l.respelled = l.respelled || table["stopwords"] != nil
		table = grid.With(table, "stopwords", "english")
	}
	return table
}

// formerDefault returns the value that a key had in format 1, or nil if that is today's.
func (l *linker) formerDefault(key settings.Key, keys []settings.Key, table grid.Table) any {
	switch {
	case key.FromFormat == settings.FormatDepth && key.Kind == settings.Int && key.Default != nil:
		return key.Default
	case key.FromFormat == settings.FormatDepth && key.Kind == settings.Int: // a vote had no limit
		return int64(math.MaxInt32)
	case key.FromFormat == settings.FormatQuestion:
		return l.formerQuestion()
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
		return l.formerEncoding(keys, table)
	}
	for _, prompt := range keys {
		if schema, _ := models.FormKeyNames(prompt.Name); prompt.Kind == settings.Prompt && schema == key.Name && table[prompt.Name] != nil {
			return "built-in"
		}
	}
	return nil
}

// formerQuestion returns the question of check-worthiness if the stored run had the labels Yes and No.
func (l *linker) formerQuestion() any {
	if l.split == nil || l.options.Repeat == nil {
		return nil
	}
	stored := l.options.Repeat.Summary
	if l.options.Repeat.Earlier != nil {
		stored = l.options.Repeat.Earlier
	}
	for _, cell := range stored.Cells {
		if labels := strings.ToLower(strings.Join(cell.Labels, "/")); cell.Dataset == l.split.dataset.name && (labels == "yes/no" || labels == "no/yes") {
			formats := datasets.Builtins()
			return formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == "ct23-checkworthy" })].Question
		}
	}
	return nil
}

// formerEncoding returns the encoding that was assumed for a table's files, if one is not UTF-8.
func (l *linker) formerEncoding(keys []settings.Key, table grid.Table) any {
	for _, key := range keys {
		name, given := table[key.Name].(string)
		if key.Kind != settings.File || !given {
			continue
		}
		path := l.files.source(key.Kind, name).Path
		if path == "" || isText(path, "utf-8") {
			continue
		}
		for _, encoding := range []string{"windows-1252", "utf-16le"} {
			if isText(path, encoding) {
				return encoding
			}
		}
	}
	return nil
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

package retrievers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

const (
	trecFormat = "trec"
	topKFormat = "top-k"
)

func runFileDefinition() Definition {
	return Definition{
		Name: "run-file",
		Help: "rankings made elsewhere, read from a file",
		Keys: slices.Concat(runFileKeys(trecFormat), runFileKeys(topKFormat), []settings.Key{
			{
				Name: "format", Kind: settings.Text, Default: trecFormat, Choices: []string{trecFormat, topKFormat},
				Help: "a run in any layout that `score` reads, or JSON like the BM25 top 100 of CheckThat! 2025 task 3, which holds the texts too",
			},
			{
				Name: "match", Kind: settings.Text, Default: "claim", Choices: []string{"claim", "id"},
				When: settings.When{Key: "format", Is: []string{topKFormat}},
				Help: "whether an item finds its record by its text or by its id",
			},
			predictions.OrderKey(), datasets.EncodingKey(), datasets.SheetKey("path"),
		}),
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			if spec.Text("format") == topKFormat {
				return topKFile{env.Stages, spec}, nil
			}
			return trecFile{env, spec}, nil
		},
		Covers: runFileCovers,
		Passages: func(ctx context.Context, env Env, spec *settings.Spec, query Query) ([]datasets.Document, error) {
			if spec.Text("format") != topKFormat {
				return nil, nil
			}
			record, err := topKFile{env.Stages, spec}.record(ctx, query)
			return record.Documents, err
		},
	}
}

// runFileKeys returns the keys that name files of one format. A top-k file holds the dataset's texts.
func runFileKeys(format string) []settings.Key {
	when, own := settings.When{Key: "format", Is: []string{format}}, format == trecFormat
	return []settings.Key{
		{
			Name: "path", Kind: settings.File, Required: true, OfSplit: settings.EvaluatedSplit, When: when, Own: own,
			Help: "the rankings of one split of one dataset; {split}, {language} and {dataset} are replaced",
		},
		{
			Name: "train_path", Kind: settings.File, OfSplit: settings.TrainingSplit, When: when, Own: own,
			Help: "the rankings of the train split, for a method that needs the evidence of training rows",
		},
	}
}

// fileFor returns the one of a retriever's two files that has a query's row. Splits
// may number their rows alike, so an id is never sought in the file of another.
func fileFor(spec *settings.Spec, query Query) (settings.Source, error) {
	evaluated := spec.Source("path")
	switch {
	case query.Origin != EvaluatedRow && spec.Has("train_path") && (query.Origin == TrainingRow || matchesClaims(spec)):
		return spec.Source("train_path"), nil
	case query.Origin == EvaluatedRow, matchesClaims(spec):
		return evaluated, nil
	case query.Origin == TrainingRow:
		return evaluated, fault.Inputf(`training row %q needs a search, and %s is for the evaluated split: `+
			`give the %s retriever the train split's file, as in train_path = "train%s"`,
			query.ID, evaluated.Name, spec.Type, path.Ext(evaluated.Name))
	}
	return evaluated, fault.Inputf("row %q needs a search, but it is pooled or of another split, so its id can't be sought in %s: "+
		"learn from the dataset's own train split alone, or use a retriever that searches", query.ID, evaluated.Name)
}

func matchesClaims(spec *settings.Spec) bool { return spec.Text("match") == "claim" }

// stageKey is the key of a file that has been read. The file's name is part of it, since its warnings hold that name.
func stageKey(spec *settings.Spec, source settings.Source) stages.Key {
	parts := []any{source.SHA256, source.Name, spec.Text("format"), spec.Text("order"), spec.Text("encoding")}
	if spec.Has("sheet") {
		parts = append(parts, spec.Text("sheet"))
	}
	return stages.NewKey("run", parts...)
}

func readOptions(spec *settings.Spec, source settings.Source) predictions.Options {
	return predictions.Options{Name: source.Name, Order: spec.Text("order"), Encoding: spec.Text("encoding"), Sheet: spec.Text("sheet")}
}

// trecFile answers with the rankings of a TREC run, by query id.
type trecFile struct {
	env  Env
	spec *settings.Spec
}

type trecRun struct {
	rankings map[string][]answers.Hit
	warnings []string
}

func (f trecFile) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	source, err := fileFor(f.spec, query)
	if err != nil {
		return nil, err
	}
	run, err := f.read(ctx, source)
	if err != nil {
		return nil, err
	}
	for _, warning := range run.warnings {
		trace.Warn(ctx, warning)
	}
	ranking, ok := byQueryID(run.rankings, query.ID)
	if !ok {
		trace.Warn(ctx, fmt.Sprintf("%s has no ranking for the query's id, so nothing was retrieved", source.Name))
	}
	ranking, err = f.unescaped(ctx, query, ranking)
	if err != nil {
		return nil, err
	}
	return wantedOf(query.Corpus.MergeCopies(ranking), query), nil
}

func (f trecFile) read(ctx context.Context, source settings.Source) (trecRun, error) {
	return stages.Get(ctx, f.env.Stages, stageKey(f.spec, source), func(context.Context) (trecRun, error) {
		return readTRECRun(f.spec, source)
	})
}

// byQueryID returns what a file has under either spelling of an id.
func byQueryID[T any](records map[string]T, id string) (T, bool) {
	record, ok := records[id]
	if !ok {
		record, ok = records[otherSpelling(id)]
	}
	return record, ok
}

// otherSpelling gives 11.0 for 11, as data frames write it, and 11 for 11.0.
func otherSpelling(id string) string {
	switch whole, isFloat := strings.CutSuffix(id, ".0"); {
	case strings.Trim(whole, "0123456789") != "":
		return id
	case isFloat:
		return whole
	}
	return id + ".0"
}

// readTRECRun files each ranking under its query's id both as written and
// with escaped white space restored.
func readTRECRun(spec *settings.Spec, source settings.Source) (trecRun, error) {
	rankings, warnings, err := predictions.ReadRun(source.Path, readOptions(spec, source))
	for _, id := range slices.Sorted(maps.Keys(rankings)) {
		if plain := records.UnescapeID(id); rankings[plain] == nil {
			rankings[plain] = rankings[id]
		}
	}
	return trecRun{rankings, warnings}, cmp.Or(source.CheckUnchanged(), err)
}

// unescaped returns the ranking with white space restored in its
// ids, except where the corpus has the id as written, as it may a URL.
func (f trecFile) unescaped(ctx context.Context, query Query, ranking []answers.Hit) ([]answers.Hit, error) {
	ids := idsOf(ranking)
	escaped := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return records.UnescapeID(id) == id })
	if len(escaped) == 0 {
		return ranking, nil
	}
	if query.Corpus != nil {
		var err error
		_, escaped, err = lookUp(ctx, f.env, query.Corpus, escaped)
		if err != nil {
			return nil, err
		}
	}
	ranking = slices.Clone(ranking)
	for _, id := range escaped {
		if plain := records.UnescapeID(id); !slices.Contains(ids, plain) {
			i := slices.Index(ids, id)
			ranking[i].ID, ids[i] = plain, plain
		}
	}
	slices.SortFunc(ranking, answers.Compare)
	return ranking, nil
}

// wantedOf returns a copy of the part of a stored ranking that the query asks for.
func wantedOf(ranking []answers.Hit, query Query) []answers.Hit {
	among := make(map[string]bool, len(query.Among))
	for _, id := range query.Among {
		among[id] = true
	}
	var hits []answers.Hit
	for _, hit := range ranking {
		if len(hits) < query.Limit && (query.Among == nil || among[hit.ID]) {
			hits = append(hits, hit)
		}
	}
	return hits
}

package retrievers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

func fileRewriteDefinition() Definition {
	return Definition{
		Name: "rewrite-from-file",
		Help: "a retriever searches with the text that a file has for the query's id, such as another system's normalized claim",
		Keys: rewriteKeys(
			settings.Key{
				Name: "path", Kind: settings.File, Required: true, OfSplit: settings.EvaluatedSplit, Own: true,
				Help: "a table of ids and texts for one split of one dataset; {split}, {language} and {dataset} are replaced",
			},
			settings.Key{
				Name: "train_path", Kind: settings.File, OfSplit: settings.TrainingSplit, Own: true,
				Help: "the same for the train split, if the retriever learns from it",
			},
			settings.Key{Name: "column", Kind: settings.Text, Help: "the column that holds the texts, if its name is not a usual one"},
			datasets.EncodingKey(), datasets.SheetKey("path"),
		),
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			return newRewriting(env, spec, func(ctx context.Context, query Query) ([]string, error) {
				return queryInFile(ctx, env, spec, query)
			})
		},
		MaxCalls: searchCalls,
		Covers: func(ctx context.Context, env Env, spec *settings.Spec) (func(Query) bool, error) {
			file, err := readQueryFile(ctx, env, spec, spec.Source("path"))
			return func(query Query) bool {
				_, ok := byQueryID(file.texts, query.ID)
				return ok
			}, err
		},
	}
}

type queryFile struct {
	texts    map[string]predictions.Written // by id
	warnings []string
}

func readQueryFile(ctx context.Context, env Env, spec *settings.Spec, source settings.Source) (queryFile, error) {
	key := stages.NewKey("queries", stageKey(spec, source), spec.Text("column"))
	return stages.Get(ctx, env.Stages, key, func(context.Context) (file queryFile, err error) {
		options := readOptions(spec, source)
		options.Column = spec.Text("column")
		file.texts, file.warnings, err = predictions.ReadTexts(source.Path, options)
		return file, cmp.Or(source.CheckUnchanged(), err)
	})
}

// queryInFile fails a query that the file has no text for, as the system that wrote the file did.
func queryInFile(ctx context.Context, env Env, spec *settings.Spec, query Query) ([]string, error) {
	if query.ID == "" {
		return nil, fault.Inputf("%s has texts only for the rows of a dataset, and this query is none", spec.Source("path").Name)
	}
	source, err := fileFor(spec, query)
	if err != nil {
		return nil, err
	}
	file, err := readQueryFile(ctx, env, spec, source)
	if err != nil {
		return nil, err
	}
	for _, warning := range file.warnings {
		trace.Warn(ctx, warning)
	}
	written, _ := byQueryID(file.texts, query.ID)
	if !isSamePost(written.Input, query.Text) {
		return nil, fault.Inputf("%s was written for other items: its row %q is for %.60q, and that query is %.60q. Name the file "+
			"that was made for this split or, if its inputs are translations, delete their column",
			source.Name, query.ID, written.Input, query.Text)
	}
	if written.Text == "" {
		return nil, models.Failf(models.Unreadable, "%s has no text for this query", source.Name)
	}
	return []string{written.Text}, nil
}

// isSamePost reports whether two texts may be one post, of which either may have been cleaned or cut:
// the longer must have at least half of the shorter's runs of four characters.
func isSamePost(a, b string) bool {
	const run = 4
	shorter, longer := wording.Bare(wording.Loosen(a)), wording.Bare(wording.Loosen(b))
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}
	letters, runs, shared := []rune(shorter), 0, 0
	for piece := range slices.Chunk(letters[:min(len(letters), 400)], run) {
		runs++
		if strings.Contains(longer, string(piece)) {
			shared++
		}
	}
	return 2*shared >= runs
}

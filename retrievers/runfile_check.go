package retrievers

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

// CheckRunFiles refuses a file of rankings or queries, anywhere in a system's settings, that has a row for none of
// the queries of the evaluated split. A query without text may have any claim.
func CheckRunFiles(ctx context.Context, env Env, system *settings.Spec, queries []Query) error {
	for _, spec := range withNested(system) {
		covers := env.RetrieverDefinition(spec).Covers
		if covers == nil {
			continue
		}
		has, err := covers(ctx, env, spec)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(queries, has) {
			return fault.Inputf("the file %s has a row for none of the %d items, such as item %q: "+
				"name the file that was made for this split, and check how it spells the queries",
				spec.Source("path").Name, len(queries), queries[0].ID)
		}
	}
	return nil
}

// withNested returns a spec, followed by all those that it refers to.
func withNested(spec *settings.Spec) []*settings.Spec {
	specs := []*settings.Spec{spec}
	for _, value := range spec.Walk() {
		if nested, ok := value.(*settings.Spec); ok {
			specs = append(specs, nested)
		}
	}
	return specs
}

// runFileCovers returns a test of whether the file of the evaluated split has a query's ranking.
func runFileCovers(ctx context.Context, env Env, spec *settings.Spec) (func(Query) bool, error) {
	if spec.Text("format") == trecFormat {
		run, err := trecFile{env, spec}.read(ctx, spec.Source("path"))
		return func(query Query) bool {
			_, ok := byQueryID(run.rankings, query.ID)
			return ok
		}, err
	}
	records, err := topKFile{env.Stages, spec}.read(ctx, spec.Source("path"))
	return func(query Query) bool {
		if matchesClaims(spec) {
			_, ok := records.byClaim[claimKey(query.Text)]
			return ok || query.Text == ""
		}
		_, ok := byQueryID(records.byID, query.ID)
		return ok
	}, err
}

package retrievers

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

// CheckRunFiles refuses a run file, anywhere in a system's settings, that has a ranking for none of
// the queries of the evaluated split. A query without text may have any claim.
func CheckRunFiles(ctx context.Context, env Env, system *settings.Spec, queries []Query) error {
	specs := []*settings.Spec{system}
	for _, value := range system.Walk() {
		if spec, ok := value.(*settings.Spec); ok {
			specs = append(specs, spec)
		}
	}
	for _, spec := range specs {
		if spec.Type != runFileMethod {
			continue
		}
		has, err := readQueries(ctx, env, spec)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(queries, has) {
			return fault.Inputf("the run file %s has a ranking for none of the %d items, such as item %q: "+
				"name the file that was made for this split, and check how it spells the queries",
				spec.Source("path").Name, len(queries), queries[0].ID)
		}
	}
	return nil
}

// readQueries returns a function that reports whether the file of the evaluated split has a query's ranking.
func readQueries(ctx context.Context, env Env, spec *settings.Spec) (func(Query) bool, error) {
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

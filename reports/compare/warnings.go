package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// warningsAbout returns what the reader of a comparison or a selection must know of the scores behind it.
func warningsAbout(runs []*Run, all []*system, names []string) []string {
	return slices.Concat(scoreWarnings(all, names), preparationWarnings(all), repeatWarnings(all), limitWarnings(runs), changeWarnings(runs))
}

// scoreWarnings names the scores that say little, and those that are not the summary's.
func scoreWarnings(all []*system, names []string) (warnings []string) {
	for _, metric := range names {
		for _, s := range all {
			if reason := s.blind(metric); reason != "" {
				warnings = lists.AppendNew(warnings, reason)
			}
			if depth := s.cell().Metrics[metric].Depth; depth > 0 {
				warning := fmt.Sprintf("%s in %s: some cells are %s", metric, s.run.Dir, metrics.DepthWarning(depth))
				warnings = lists.AppendNew(warnings, warning)
			}
			if s.samples[metric].changed {
				warnings = lists.AppendNew(warnings, rescoredWarning(s, metric))
			}
		}
	}
	return warnings
}

func rescoredWarning(s *system, metric string) string {
	var rules []string
	if s.cell().Depth > 0 {
		rules = append(rules, fmt.Sprintf("only the first %d documents can be submitted", s.cell().Depth))
	}
	if s.cell().Failed > 0 && s.run.Summary.Format == 1 {
		rules = append(rules, "a failure counts as the wrong label")
	}
	warning := fmt.Sprintf("%s is scored anew here, and differs from the tables of %s", metric, s.run.Dir)
	return lists.JoinSome(": ", warning, strings.Join(rules, ", and "))
}

// preparationWarnings names the splits that are not as they were released.
func preparationWarnings(all []*system) (warnings []string) {
	for _, s := range all {
		if cell := s.cell(); cell.Prepared != "" {
			warnings = lists.AppendNew(warnings,
				fmt.Sprintf("%s %s in %s is %s data, not the split as released", s.table(), cell.Split, s.run.Dir, cell.Prepared))
		}
	}
	return warnings
}

// limitWarnings names the runs that were cut by --limit, or hold a part of their grid.
func limitWarnings(runs []*Run) (warnings []string) {
	for _, run := range runs {
		if limit := run.Summary.Limit; limit > 0 {
			warnings = append(warnings,
				fmt.Sprintf("%s was cut by --limit %d: only the first %[2]d items of each split were run", run.Dir, limit))
		}
		if shard := run.Summary.Shard; shard != nil {
			warnings = append(warnings,
				fmt.Sprintf("%s is shard %d of %d, so it lacks some cells: merge the shards first", run.Dir, shard.Index, shard.Count))
		}
	}
	return warnings
}

// changeWarnings tells how later runs differ from the first in what no setting shows.
func changeWarnings(runs []*Run) (warnings []string) {
	first := runs[0]
	for _, run := range runs[1:] {
		before, after := first.Summary.Provenance, run.Summary.Provenance
		if before == nil || after == nil {
			continue
		}
		if before.Version != after.Version {
			warnings = append(warnings,
				fmt.Sprintf("%s was made by claimgrid %s, and %s by %s", first.Dir, before.Version, run.Dir, after.Version))
		}
		for _, file := range after.Files {
			sum := first.checksum(file.Name)
			if file.Kind == results.DataFile && sum != "" && sum != file.SHA256 {
				warnings = append(warnings, fmt.Sprintf("the file %s had other content in %s than in %s", file.Name, run.Dir, first.Dir))
			}
			if file.Kind == results.ProgramFiles && sum != "" && sum != file.SHA256 {
				warnings = append(warnings, fmt.Sprintf("the program %s had other files in %s than in %s", file.Name, run.Dir, first.Dir))
			}
		}
	}
	return warnings
}

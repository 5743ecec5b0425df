package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/pivot"
	"github.com/claimgrid/claimgrid/reports/plots"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// files returns every table, plot and page that the results in dir call for.
func (r *report) files(dir string) (files []file, err error) {
	var confusions map[*results.Cell]*view.Confusion
	if r.task.Main() != metrics.Ranking { // a ranking predicts no label, even if its dataset has labels
		confusions, err = view.ReadConfusions(r.View, dir)
		if err != nil {
			return nil, err
		}
	}
	entities, err := view.ReadEntities(r.View, dir)
	if err != nil {
		return nil, err
	}
	drawn, err := plots.Draw(r.View, dir, confusions, entities)
	if err != nil {
		return nil, err
	}
	files = slices.Concat(r.summaryTables(),
		markdownAndLaTeX("confusion", confusionTables(r.View, confusions)...),
		markdownAndLaTeX("entities", entityTable(r.View, entities)))
	for _, plot := range drawn {
		stem := folders.PlotsFolder + "/" + plot.Name
		files = append(files, file{stem + ".svg", plot.SVG}, file{stem + ".png", plot.PNG}, file{stem + ".pdf", plot.PDF})
	}
	return append(files, file{folders.PageFile, func(w io.Writer) error { return writePage(w, dir, r.Summary, drawn) }}), nil
}

// summaryTables returns the tables that need no item records.
func (r *report) summaryTables() []file {
	v, shape := r.View, pivot.MainShape(r.View)
	main, paper := pivot.New(v, shape, false), pivot.New(v, shape, true)
	files := []file{tableFile("scores.csv", scoreValues(v).CSV), tableFile("scores.tex", r.scoreTable(paper).LaTeX)}

	scores := []*table.Table{r.scoreTable(main)}
	if figures := view.Figures(v); figures != nil {
		published := publishedTable(v, figures, figures)
		scores = append(scores, published)
		files = append(files, tableFile("published.tex", published.LaTeX), tableFile("published.md", published.Markdown),
			tableFile("published.csv", publishedValues(figures).CSV))
		files = append(files, markdownAndLaTeX("differences", differenceTable(v, paper, figures))...)
	}
	files = append(files, tableFile("scores.md", writeTables((*table.Table).Markdown, scores...)))

	if !pivot.IsListing(v, shape) {
		bySystem := pivot.New(v, pivot.Shape{Rows: []string{pivot.System}}, false)
		files = append(files, markdownAndLaTeX("cells", r.scoreTable(bySystem))...)
	}
	if hasSeveralSplits(v.Cells) {
		bySplit := pivot.New(v, pivot.Shape{Columns: []string{pivot.Split}}, false)
		files = append(files, markdownAndLaTeX("splits", r.scoreTable(bySplit))...)
	}
	if len(v.Parts) > 0 {
		files = append(files, tableFile("languages.csv", languageValues(v).CSV))
	}
	if hasSeeds(v) {
		files = append(files, tableFile("seeds.csv", seedValues(v).CSV))
	}
	if slices.ContainsFunc(v.Cells.Estimates(v.Metrics), view.HasFolds) {
		files = append(files, markdownAndLaTeX("folds", foldTable(v, main))...)
		files = append(files, tableFile("folds.csv", foldValues(v).CSV))
	}
	return slices.Concat(files, markdownAndLaTeX("seen", seenTable(v)), markdownAndLaTeX("counts", countTable(v)), markdownAndLaTeX("prepared", preparedTable(v)))
}

// hasSeveralSplits reports whether some dataset was scored on several splits.
func hasSeveralSplits(cells view.Cells) bool {
	splits := map[string]string{}
	for _, cell := range cells.Where(view.IsScored) {
		splits[cell.Dataset] = cmp.Or(splits[cell.Dataset], cell.Split)
		if splits[cell.Dataset] != cell.Split {
			return true
		}
	}
	return false
}

func hasSeeds(v *view.View) bool { return slices.ContainsFunc(v.Results(), view.Result.IsOverSeeds) }

func tableFile(name string, write func(io.Writer) error) file {
	return file{folders.TablesFolder + "/" + name, write}
}

// markdownAndLaTeX returns a Markdown and a LaTeX file of some tables, or no file if there is no table.
func markdownAndLaTeX(name string, tables ...*table.Table) []file {
	if len(tables) == 0 || tables[0] == nil {
		return nil
	}
	return []file{
		tableFile(name+".md", writeTables((*table.Table).Markdown, tables...)),
		tableFile(name+".tex", writeTables((*table.Table).LaTeX, tables...)),
	}
}

// writeTables returns a function that writes tables in one format, with an empty line between them.
func writeTables(format func(*table.Table, io.Writer) error, tables ...*table.Table) func(io.Writer) error {
	return func(w io.Writer) error {
		for i, t := range tables {
			if i > 0 {
				if _, err := fmt.Fprintln(w); err != nil {
					return err
				}
			}
			if err := format(t, w); err != nil {
				return err
			}
		}
		return nil
	}
}

package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/reports/view"
)

const ratedInTwoLanguages = `
name      = "rated"
task      = "classify"
metrics   = ["macro-F1", "accuracy", "AP:true"]
resamples = 200

[[dataset]]
name      = "posts"
format    = "table"
languages = ["deu", "fra"]
train     = "train-{language}.csv"
dev       = "dev-{language}.csv"

[[dataset]]
name    = "clean"
from    = "posts"
prepare = ["tidy"]

[[system]]
method = "nearest"
grid.k = [1, 3, 7]

[[system]]
name    = "guess"
method  = "random"
repeats = 2
`

// newRated has a run with all that changes a test's family: languages, a variant of the dataset, repeats and pooled metrics.
func newRated(t *testing.T) *project {
	p := &project{T: t, dir: t.TempDir()}
	p.write("grid.toml", ratedInTwoLanguages)
	for l, language := range []string{"deu", "fra"} {
		for s, split := range []string{"train", "dev"} {
			rows := "id,text,label\n"
			for i := range 60 {
				label := []string{"true", "false", "mixed"}[(i+i/7*(1+l))%3]
				hint := label + "ish"
				if (i+s)%4 == 0 {
					hint = "vague"
				}
				rows += fmt.Sprintf("%s%d,%s topic%d word%d %s None,%s\n", split, i, language, i%5, (i*7+s)%11, hint, label)
			}
			p.write(split+"-"+language+".csv", rows)
		}
	}
	p.claimgrid(0, p.runArgs("out")...)
	return p
}

// compared returns what the command finds against some terms.
func (p *project) compared(against ...string) []compare.Contrast {
	p.Helper()
	args := []string{p.path("out")}
	for _, term := range against {
		args = append(args, "--against", term)
	}
	return p.contrasts(args...)
}

// contrasts returns what the command finds with some arguments.
func (p *project) contrasts(args ...string) []compare.Contrast {
	p.Helper()
	stdout, _ := p.claimgrid(0, slices.Concat([]string{"compare", "--json"}, args)...)
	var comparison compare.Comparison
	if err := json.Unmarshal([]byte(stdout), &comparison); err != nil {
		p.Fatal(err)
	}
	return comparison.Contrasts
}

// tested returns the tests behind the tables' marks and those of the page, for a report on the folder "out" with some flags.
func (p *project) tested(flags map[string]any, joined ...*compare.Run) (*view.View, []compare.CellTest, *compare.Survey) {
	p.Helper()
	v, err := view.New(p.summary(), flags)
	if err != nil {
		p.Fatal(err)
	}
	tester := compare.NewTester(p.path("out"), v.Summary, compare.ReaderOf(p.path("out")), components.Builtins().Metrics)
	marks, err := tester.TestView(p.Context(), v)
	if err != nil {
		p.Fatal(err)
	}
	survey, err := tester.Survey(p.Context(), v.Choices, joined...)
	if err != nil {
		p.Fatal(err)
	}
	return v, marks, survey
}

// runsAlike checks that the command of a comparison finds just what the comparison holds.
func (p *project) runsAlike(comparison compare.SurveyComparison) (contrasts []compare.Contrast) {
	p.Helper()
	var findings []compare.Finding
	for _, test := range comparison.Tests {
		for _, finding := range test.Findings {
			findings = append(findings, *finding)
		}
	}
	contrasts = p.contrasts(slices.Concat(comparison.Dirs, comparison.Flags)...)
	for _, want := range contrasts {
		if !slices.ContainsFunc(comparison.Tests, func(test compare.PairTest) bool {
			return slices.Equal(test.System, want.System.Cells) && slices.Equal(test.Reference, want.Against.Cells) &&
				reflect.DeepEqual(test.Findings[want.Metric], &want.Finding)
		}) {
			p.Fatalf("for %v, the survey lacks %+v", comparison.Command, want)
		}
	}
	if len(findings) != len(contrasts) {
		p.Errorf("for %v, the survey has %d findings and the command %d", comparison.Command, len(findings), len(contrasts))
	}
	return contrasts
}

func TestThePagesTestsAreThoseOfTheCommand(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := newRated(t)
	_, _, survey := p.tested(nil)
	if !survey.Whole || len(survey.Comparisons) != 5 {
		t.Fatalf("%#v", survey)
	}
	var all []compare.Contrast
	for _, comparison := range survey.Comparisons {
		all = append(all, p.runsAlike(comparison)...)
	}
	if !slices.ContainsFunc(all, func(x compare.Contrast) bool { return x.Significant && x.Mean }) ||
		!slices.ContainsFunc(all, func(x compare.Contrast) bool { return strings.Contains(x.System.Name, " on ") }) {
		t.Error("no mean differs significantly, or no test is across the variants")
	}
}

func TestTheTablesMarksAreThoseOfTheCommandWithTheSameFlags(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := newRated(t)
	for want, flags := range map[string]map[string]any{
		"":                nil,
		"--against k=3,7": {"against": []string{"k=3,7"}},
		"--only k=3,7":    {"only": []string{"k=3,7"}},
	} {
		v, marks, survey := p.tested(flags)
		if got := strings.Join(survey.Comparisons[0].Flags, " "); got != want || len(marks) == 0 {
			t.Errorf("the flags are %q and not %q, and there are %d marks", got, want, len(marks))
		}
		contrasts := p.runsAlike(survey.Comparisons[0])
		for _, mark := range marks {
			parts := v.PartsOf(mark.Cell)
			for metric, finding := range mark.Findings {
				if !slices.ContainsFunc(contrasts, func(x compare.Contrast) bool {
					return x.System.Cells[0] == parts[0].ID && len(x.System.Cells) == len(parts) && x.Metric == metric &&
						reflect.DeepEqual(&x.Finding, finding)
				}) {
					t.Errorf("with %q, the command lacks the tables' test of %s on %s: %+v", want, mark.Cell.Name(), metric, finding)
				}
			}
		}
	}
}

// newRatedTwice has the runs "out" and "later", which share the systems "guess" and "nearest k=1".
func newRatedTwice(t *testing.T) *project {
	p := newRated(t)
	p.write("grid.toml", strings.Replace(ratedInTwoLanguages, "[1, 3, 7]", "[1, 5]", 1))
	p.claimgrid(0, p.runArgs("later")...)
	return p
}

func TestASystemThatTwoRunsShareIsOneHypothesis(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := newRatedTwice(t)
	p.write("grid.toml", strings.Replace(ratedInTwoLanguages, "[1, 3, 7]", "[1, 3, 7, 5]", 1))
	p.claimgrid(0, p.runArgs("whole")...)
	const only = "--only=dataset=posts"
	whole, corrected := p.contrasts(p.path("whole"), only), 0
	for _, x := range p.contrasts(p.path("out"), p.path("later"), only) {
		want := 1.0 // of the reference against itself
		for _, y := range whole {
			if slices.Equal(x.System.Cells, y.System.Cells) && x.Metric == y.Metric {
				want = y.HolmP
			}
		}
		if x.HolmP != want {
			t.Errorf("%s on %s has a Holm p of %g on %s, and %g in one run", x.System.Name, x.Dataset, x.HolmP, x.Metric, want)
		}
		if x.Difference.P < want && want < 1 {
			corrected++
		}
	}
	if corrected == 0 {
		t.Error("the correction changed no p")
	}
}

func TestASurveyOfSeveralRunsNamesCommandsThatWork(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := newRatedTwice(t)
	p.claimgrid(0, p.runArgs("cut", "--limit", "30")...) // has other items, so no command takes it with the others
	var runs []*compare.Run
	for _, name := range []string{"out", "later", "cut"} {
		run, err := compare.Open(p.path(name))
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, run)
	}
	_, _, survey := p.tested(nil, runs...)
	named := map[string]bool{}
	for _, comparison := range survey.Comparisons {
		dirs := strings.ReplaceAll(strings.Join(comparison.Dirs, " "), p.dir+string(filepath.Separator), "")
		if !named[dirs] {
			p.runsAlike(comparison)
		}
		named[dirs] = true
	}
	if !maps.Equal(named, map[string]bool{"out later": true, "later out": true, "cut": true}) {
		t.Errorf("the commands are on %v", named)
	}
}

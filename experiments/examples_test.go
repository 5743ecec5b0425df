package experiments_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/results"
)

// shownAnswers returns the examples' answers in the order of the item's first prompt.
func shownAnswers(item results.Item) string {
	var answers []string
	for _, message := range item.Steps[0].Messages {
		if message.Role == "assistant" {
			answers = append(answers, message.Content)
		}
	}
	return strings.Join(answers, "|")
}

// manyClaims has four training claims of each label. The last of each is long.
func manyClaims(reversed bool) map[string]string {
	var rows []string
	for i := range 12 {
		rows = append(rows, fmt.Sprintf(`{"claim": "claim %d", "doc": "Doc%s.", "label": %q}`,
			i, strings.Repeat(" word", i/9*50), []string{"False", "Conflicting", "True"}[i%3]))
	}
	if reversed {
		slices.Reverse(rows)
	}
	files := claims()
	files["train.json"] = "[" + strings.Join(rows, ",") + "]"
	return files
}

func TestDrawnExamplesCoverEachLabelWhateverTheFileOrder(t *testing.T) {
	draws := map[string]bool{}
	for seed := range 6 {
		config := claimsConfig + fmt.Sprintf("[[system]]\nmethod = 'chosen'\nmodel = 'm'\nreply = 'text'\nper_class = 2\nexample_seed = %d\n", seed)
		_, items := prompted(t, config, manyClaims(false), "True", experiments.Options{})
		_, reversed := prompted(t, config, manyClaims(true), "True", experiments.Options{})
		prompt := fmt.Sprint(items[0].Steps[0].Messages)
		if got := shownAnswers(items[0]); got != "True|False|Conflicting|True|False|Conflicting" || exampleIDs(items[0]) != exampleIDs(items[3]) {
			t.Errorf("seed %d shows %s: %s to one item and %s to another", seed, got, exampleIDs(items[0]), exampleIDs(items[3]))
		}
		if prompt != fmt.Sprint(reversed[0].Steps[0].Messages) || strings.Contains(prompt, "word word") {
			t.Errorf("seed %d: the draw depends on the file's order, or took a long item: %s", seed, prompt)
		}
		draws[exampleIDs(items[0])] = true
	}
	if len(draws) < 4 {
		t.Errorf("six seeds gave only the draws %v", draws)
	}
}

func TestAChosenExampleIsNeverTheItem(t *testing.T) {
	config := claimsConfig + "[[system]]\nmethod = 'chosen'\nmodel = 'm'\n"
	_, items := prompted(t, config, manyClaims(false), "True", experiments.Options{Splits: []string{"train"}})
	for _, item := range items {
		if ids := strings.Fields(exampleIDs(item)); len(ids) != 3 || slices.Contains(ids, item.ID) {
			t.Errorf("item %s has the examples %v", item.ID, ids)
		}
	}
	_, items = prompted(t, config+"examples = ['2', '0']", manyClaims(false), "True", experiments.Options{Splits: []string{"train"}})
	if got := exampleIDs(items[0]) + "," + exampleIDs(items[1]); got != "2,2 0" {
		t.Errorf("listed examples: %s", got)
	}
}

func TestExampleOrder(t *testing.T) {
	files := map[string]string{
		"train.csv": "post,normalized claim\nbridge toll rise,A\nbridge toll,B\nbridge,C\n",
		"dev.csv":   "post,normalized claim\nbridge toll rise now,X\n",
	}
	shown := func(settings string) string {
		_, items := prompted(t, postsConfig+"[[system]]\nmodel = 'm'\nreply = 'text'\n"+settings, files, "X", experiments.Options{})
		return shownAnswers(items[0])
	}
	for settings, want := range map[string]string{
		"method = 'fixed-icl'":                                  "C|B|A",
		"method = 'fixed-icl'\nexample_order = 'similar-first'": "A|B|C",
		"method = 'chosen'\nexamples = ['1', '2', '0']":         "B|C|A",
		"method = 'fixed-icl'\ncontext_budget = 1":              "",
	} {
		if got := shown(settings); got != want {
			t.Errorf("%s: %s, want %s", settings, got, want)
		}
	}
	orders := map[string]bool{}
	for seed := range 8 {
		orders[shown(fmt.Sprintf("method = 'fixed-icl'\nexample_order = 'shuffled'\nexample_seed = %d", seed))] = true
	}
	if len(orders) < 3 {
		t.Errorf("eight seeds gave only the orders %v", orders)
	}
}

func TestTheBudgetDropsTheLeastSimilarWhereverItStands(t *testing.T) {
	files := posts()
	files["train.csv"] = strings.Replace(files["train.csv"], "in spring", strings.Repeat("and double again ", 400), 1)
	for _, order := range []string{"similar-last", "similar-first", "shuffled"} {
		config := postsConfig + fmt.Sprintf("[[system]]\nmethod = 'fixed-icl'\nmodel = 'm'\ncontext_budget = 600\nexample_order = %q\n", order)
		cell, items := prompted(t, config, files, aClaim, experiments.Options{})
		if got := shownAnswers(items[0]); got != `{"normalized_claim":"The bridge is closed"}` || cell.Counts["dropped-examples"] != 1 {
			t.Errorf("%s: shown %s, counts %v", order, got, cell.Counts)
		}
	}
}

func TestNearDuplicatesGiveWayToTheNextExample(t *testing.T) {
	files := map[string]string{
		"train.csv": "post,normalized claim\n" +
			"The old bridge is closed for good! The old bridge is closed for good! None,A\nwow: the OLD bridge is closed for good,B\na new bridge opens in May,C\n",
		"dev.csv": "post,normalized claim\nthe old bridge is closed for good,X\n",
	}
	for _, system := range []string{
		"method = 'nearest'", "method = 'fixed-icl'\nmodel = 'm'\nk = 1",
		"method = 'adaptive-icl'\nmodel = 'm'\nepsilon = 1\nmax_examples = 1", "method = 'chosen'\nmodel = 'm'\nexamples = ['0', '1', '2']",
	} {
		_, kept := prompted(t, postsConfig+"[[system]]\n"+system, files, aClaim, experiments.Options{})
		cell, items := prompted(t, postsConfig+"[[system]]\nexclude_duplicates = true\n"+system, files, aClaim, experiments.Options{})
		if exampleIDs(kept[0]) == "2" || exampleIDs(items[0]) != "2" || cell.Counts["excluded-duplicates"] != 2 {
			t.Errorf("%s: examples %q, and %q with the switch; counts %v", system, exampleIDs(kept[0]), exampleIDs(items[0]), cell.Counts)
		}
	}
}

func TestALanguageWithoutTrainingDataBorrowsExamples(t *testing.T) {
	files := posts()
	files["nld.csv"] = "post,normalized claim\nde ferry is gratis,X\n"
	config := `task = "normalize"
[[dataset]]
name = "dutch"
format = "ct25-claimnorm"
language = "nld"
dev = "nld.csv"
` + strings.TrimPrefix(postsConfig, "\ntask = \"normalize\"") + "[[system]]\nmethod = 'fixed-icl'\nmodel = 'm'\nretriever = { method = 'bm25', analyzer = 'whitespace' }\nk = 1\nexamples_from = ['posts']\n"
	_, items := prompted(t, config, files, aClaim, experiments.Options{})
	system := items[0].Steps[0].Messages[0].Content
	if !strings.HasPrefix(exampleIDs(items[0]), "posts:") || !strings.Contains(system, "write its claim in Dutch") || strings.Contains(system, "The posts are in") {
		t.Errorf("examples %q under %s", exampleIDs(items[0]), system)
	}
}

func TestFaultsInPromptedSystemsStopTheRunBeforeAnyCall(t *testing.T) {
	other := "[[dataset]]\nname = 'other'\nformat = 'ct25-numerical'\ntrain = 'train.json'\nlabel_map = { False = 'Wrong' }\n"
	for system, want := range map[string]string{
		"method = 'chosen'\nexamples = ['7']":                              `has no item with the id "7": its first is "0"`,
		"method = 'chosen'\nexamples = ['1', '1']":                         `"1" is listed twice`,
		"method = 'chosen'\nexamples = []":                                 "name one id or more",
		"method = 'chosen'\nexamples_from = ['other']\n" + other:           `has the label "Wrong"`,
		"method = 'two-step'\nno_evidence = 'Flase'":                       `did you mean "False"`,
		"method = 'two-step'\nprecedence = ['true', 'false']":              `lacks the label "Conflicting"`,
		"method = 'two-step'\nconflict_label = 'True'":                     "applies only when aggregation is conflict",
		"method = 'two-step'\naggregation = 'model'\nverdict_prompt = 'p'": "never shows the sentences",
	} {
		files := claims()
		files["p"] = "Judge {{.Claim}}"
		_, err := newLab(t, claimsConfig+chatModel+"[[system]]\nmodel = 'm'\n"+system, files).tryRun(experiments.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", system, err, want)
		}
	}
}

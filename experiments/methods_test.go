package experiments_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// prompted runs one system against a model that always gives the same reply.
func prompted(t *testing.T, config string, files map[string]string, reply string, options experiments.Options) (results.Cell, []results.Item) {
	t.Helper()
	server := scripted.New(t, scripted.Always(scripted.Reply{Text: reply}))
	l := newLab(t, config+chatModel, files)
	options.Set = append(options.Set, "models.m.base_url="+server.URL)
	cell := l.run(options).Cells[0]
	return cell, l.items(cell)
}

const aClaim = `{"normalized_claim": "A claim"}`

func exampleIDs(item results.Item) string {
	var ids []string
	for _, example := range item.Examples {
		ids = append(ids, example.ID)
	}
	return strings.Join(ids, " ")
}

func TestFixedExamplesAreTurnsInTheFormAskedFor(t *testing.T) {
	cell, items := prompted(t, postsConfig+"[[system]]\nmethod = 'fixed-icl'\nmodel = 'm'\nk = 2\n", posts(), aClaim, experiments.Options{})
	messages := items[0].Steps[0].Messages
	var got []string
	for _, message := range messages[1:] {
		got = append(got, message.Role+": "+message.Content)
	}
	want := []string{
		"user: <post>\nbridge tolls double in spring\n</post>", `assistant: {"normalized_claim":"Tolls will double"}`,
		"user: <post>\nthe old bridge is closed for good\n</post>", `assistant: {"normalized_claim":"The bridge is closed"}`,
		"user: <post>\nwow the old bridge is closed for good\n</post>",
	}
	if !slices.Equal(got, want) || !strings.Contains(messages[0].Content, "Write the claim in English") {
		t.Errorf("messages: %q", messages)
	}
	if exampleIDs(items[0]) != "0 1" || exampleIDs(items[2]) != "" || cell.Counts["examples"] != 3 || items[0].Prediction.Text != "A claim" {
		t.Errorf("examples %q, counts %v, prediction %v", exampleIDs(items[0]), cell.Counts, items[0].Prediction)
	}
	for _, leak := range []string{"has the item's own text (1 of 3 items)", "has the item's gold as its answer (1 of 3 items)"} {
		if !strings.Contains(strings.Join(cell.Warnings, "\n"), leak) {
			t.Errorf("warnings %q lack %q", cell.Warnings, leak)
		}
	}
}

func TestAnItemIsNeverItsOwnExample(t *testing.T) {
	_, items := prompted(t, postsConfig+"[[system]]\nmethod = 'fixed-icl'\nmodel = 'm'\nk = 1\n", posts(), aClaim, experiments.Options{Splits: []string{"train"}})
	if got := exampleIDs(items[0]) + "," + exampleIDs(items[1]) + "," + exampleIDs(items[3]); got != "1,0," {
		t.Errorf("examples %q", got)
	}
}

func TestGoldNeverReachesAPrompt(t *testing.T) {
	files := posts()
	files["dev.csv"] = "post,normalized claim\nthe bridge is closed,SENTINEL\n"
	for _, system := range []string{"method = 'zero-shot'", "method = 'fixed-icl'", "method = 'adaptive-icl'\nepsilon = 1"} {
		_, items := prompted(t, postsConfig+"[[system]]\nmodel = 'm'\n"+system, files, aClaim, experiments.Options{})
		if sent := fmt.Sprint(items[0].Steps); strings.Contains(sent, "SENTINEL") || !strings.Contains(sent, "the bridge is closed") {
			t.Errorf("%s sent %s", system, sent)
		}
	}
}

func TestAdaptiveExamplesLieBelowEpsilonUpToTheCap(t *testing.T) {
	config := postsConfig + "[[system]]\nmethod = 'adaptive-icl'\nmodel = 'm'\n"
	for settings, want := range map[string]string{
		"epsilon = 0":                   "|",
		"epsilon = 0.001":               "|3",
		"epsilon = 0.5":                 "0|3",
		"epsilon = 1":                   "0 1|3",
		"epsilon = 1\nmax_examples = 1": "0|3",
	} {
		files := posts()
		files["dev.csv"] = strings.Replace(files["dev.csv"], "closed for good", "closed in spring for good", 1)
		_, items := prompted(t, config+settings, files, aClaim, experiments.Options{})
		if got := exampleIDs(items[0]) + "|" + exampleIDs(items[1]); got != want {
			t.Errorf("%s: examples %q, want %q", settings, got, want)
		}
	}
}

func TestLeastSimilarExamplesMakeRoom(t *testing.T) {
	files := posts()
	files["train.csv"] = strings.Replace(files["train.csv"], "in spring", strings.Repeat("and double again ", 400), 1)
	cell, items := prompted(t, postsConfig+"[[system]]\nmethod = 'fixed-icl'\nmodel = 'm'\n", files, aClaim,
		set("models.m.context_window=800", "models.m.max_tokens=50"))
	if exampleIDs(items[0]) != "0" || len(items[0].Steps[0].Messages) != 4 || cell.Counts["dropped-examples"] != 1 || cell.Failed != 0 {
		t.Errorf("examples %q, counts %v, %d failed", exampleIDs(items[0]), cell.Counts, cell.Failed)
	}
}

func TestNormalizationRepliesThatCannotBeRead(t *testing.T) {
	for _, reply := range []string{"A claim", `{"claim": "A claim"}`, `{"normalized_claim": " "}`, `{"normalized_claim": ["a", "b"]}`} {
		cell, items := prompted(t, postsConfig+"[[system]]\nmethod = 'zero-shot'\nmodel = 'm'\n", posts(), reply, experiments.Options{})
		if cell.Statuses["unreadable"] != 3 || cell.Metrics["METEOR"].N != 3 || items[0].Reply != reply {
			t.Errorf("%s: %+v", reply, cell)
		}
	}
}

func TestNearestClaim(t *testing.T) {
	l := newLab(t, postsConfig+"[[system]]\nmethod = 'nearest'\ngrid.k = [1, 3]\n", map[string]string{
		"train.csv": "post,normalized claim\nbridge toll rise,An outlier\nbridge toll,Tolls rise soon\nbridge,Tolls rise today\n",
		"dev.csv":   "post,normalized claim\nbridge toll rise!,Tolls rise\nzzz,Nothing\n",
	})
	cells := l.run(experiments.Options{}).Cells
	one, three := l.items(cells[0]), l.items(cells[1])
	if one[0].Prediction.Text != "An outlier" || three[0].Prediction.Text != "Tolls rise soon" || one[1].Prediction.Text != "" {
		t.Errorf("k=1 gave %v and %v; k=3 gave %v", one[0].Prediction, one[1].Prediction, three[0].Prediction)
	}
}

const claimsConfig = `
task = "verify"
[[dataset]]
name     = "claims"
format   = "ct25-numerical"
language = "spa"
train    = "train.json"
dev      = "dev.json"
`

func claims() map[string]string {
	return map[string]string{
		"train.json": `[{"claim": "el paro baja", "label": "True"}, {"claim": "el tren cuesta 5", "label": "False"}, {"claim": "la deuda sube", "label": "False"}]`,
		"dev.json": `[{"claim": "el paro baja un \"3%\"", "doc": "Bajó un 3%.", "label": "True"}, {"claim": "zzz", "doc": "Nada.", "label": "True"},
			{"claim": "la deuda se dobla", "doc": "No.", "label": "False"}, {"claim": "yyy", "doc": "A medias.", "label": "Conflicting"}]`,
	}
}

func TestDirectVerdict(t *testing.T) {
	cell, items := prompted(t, claimsConfig+"[[system]]\nmethod = 'direct'\nmodel = 'm'\n", claims(), "True", experiments.Options{})
	want := `{"claim": "el paro baja un \"3%\"", "evidence": ["Bajó un 3%."]}
Which label fits the claim: True, False, Conflicting?`
	if got := items[0].Steps[0].Messages[1].Content; got != want {
		t.Errorf("sent %s", got)
	}
	got := fmt.Sprintf("%.4f %.4f %.4f", cell.Metrics["accuracy"].Value, cell.Metrics["F1:True"].Value, cell.Metrics["macro-F1"].Value)
	if got != "0.5000 0.6667 0.2222" || items[0].Evidence[0].Text != "Bajó un 3%." {
		t.Errorf("scores %s, evidence %v", got, items[0].Evidence)
	}
}

func TestVerdictsWithoutAModel(t *testing.T) {
	l := newLab(t, claimsConfig+`
[[system]]
method = "majority"
[[system]]
method = "nearest"
[[system]]
name = "given"
method = "majority"
label = "conflicting"
`, claims())
	var got []string
	for _, cell := range l.run(experiments.Options{}).Cells {
		initials := ""
		for _, item := range l.items(cell) {
			initials += item.Prediction.Label[:1]
		}
		got = append(got, initials)
	}
	// Most of dev is True, which majority must not know.
	if want := []string{"FFFF", "TFFF", "CCCC"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	_, err := l.tryRun(set(`dataset.claims={format = "ct25-numerical", dev = "dev.json"}`))
	if err == nil || !strings.Contains(err.Error(), `name the majority class with the key "label"`) {
		t.Errorf("without a train split: %v", err)
	}
}

func TestAPlainTextReplyIsTheClaimAndJSONStaysStrict(t *testing.T) {
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		if r.Last() == "zzz" {
			return scripted.Reply{Text: " "}
		}
		return scripted.Reply{Text: " The ferry is free\n"}
	})
	l := newLab(t, postsConfig+chatModel+"[[system]]\nmethod = 'fixed-icl'\nmodel = 'm'\nk = 1\ngrid.reply = ['text', 'json']\n", posts())
	cells := l.run(set("models.m.base_url=" + server.URL)).Cells
	items := l.items(cells[0])
	if items[1].Prediction.Text != "The ferry is free" || items[2].Status != "unreadable" || cells[1].Statuses["unreadable"] != 3 {
		t.Errorf("text gave %+v, and JSON %v", items, cells[1].Statuses)
	}
	if got := items[0].Steps[0].Messages; got[2].Content != "The bridge is closed" || strings.Contains(got[0].Content, "{") || cells[0].Params["prompt"] == cells[1].Params["prompt"] {
		t.Errorf("asked %q with prompt %v", got, cells[0].Params["prompt"])
	}
}

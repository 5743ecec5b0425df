package retrievers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/settings"
)

func (o outcome) wantQueries(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, note := range o.Notes {
		got = append(got, note.Text)
	}
	if o.err != nil || !slices.Equal(got, want) {
		t.Errorf("searched with %q, %v; want %q", got, o.err, want)
	}
}

func TestRewriteByPatterns(t *testing.T) {
	r, query := newRig(t, nil), over("BREAKING: 5k at #OaktonDam", "breaking news", "5000 visit", "Oakton dam")
	rewrite := func(more inline) outcome {
		more["method"], more["retriever"] = "rewrite", "bm25"
		return r.search(more, query)
	}
	rewrite(inline{}).wantIDs(t, "d0")
	got := rewrite(inline{"clean": "tweet", "patterns": []string{`^BREAKING:`, `(\d)k`}, "replacements": []string{"", "${1}000"}})
	got.wantQueries(t, "5000 at Oakton Dam")
	got.wantIDs(t, "d2 d1")
	rewrite(inline{"patterns": `.*#`, "keep_query": true}).wantQueries(t, query.Text+" OaktonDam")
	rewrite(inline{"patterns": `.`}).wantWarning(t, "left nothing of the query")

	rewrite(inline{"patterns": `(?=a)`}).wantInputError(t, `key "patterns"`)
	rewrite(inline{"patterns": `(a)`, "replacements": []string{}}).wantInputError(t, "each of the 1 patterns")
	for _, replacement := range []string{`\1`, "$1000", "${2}", "$name"} {
		rewrite(inline{"patterns": `(a)`, "replacements": replacement}).wantInputError(t, replacement+" is no group")
	}
}

func TestRewriteByAModel(t *testing.T) {
	r := newRig(t, func(request scripted.Request) scripted.Reply {
		switch prompt := request.Last(); {
		case strings.Contains(prompt, "nonsense"):
			return scripted.Reply{Text: `{"queries": ["", "..."]}`}
		case strings.Contains(prompt, "2 different"):
			return scripted.Reply{Text: `{"queries": ["ferry toll", "ferry  toll", {"query": "dam toll"}, "school"]}`}
		case strings.Contains(prompt, "passage of"):
			return scripted.Reply{Text: "The school shut.\nIt was sold."}
		}
		return scripted.Reply{Text: "Query: dam"}
	})
	query := over("what happened?", "dam", "ferry", "toll", "school")
	table := func(write string) inline {
		return inline{"method": "llm-rewrite", "retriever": "bm25", "model": "m", "write": write}
	}
	several := table("queries")
	several["queries"] = 2
	r.restart(true).search(several, query).wantMissing(t, 1, 1)

	r.restart(false).search(table("query"), query).wantIDs(t, "d0")
	r.search(table("document"), query).wantIDs(t, "d3")
	got := r.search(several, query)
	got.wantQueries(t, "ferry toll", "dam toll")
	got.wantIDs(t, "d2 d1 d0")

	query.Text = "nonsense"
	if err := r.search(several, query).err; models.StatusOf(err) != models.Unreadable {
		t.Errorf("got %v", err)
	}
}

func TestAFineTunedLLMRankerLearnsFromRewrittenQueries(t *testing.T) {
	r := newRig(t, nil)
	var objective training.Objective
	r.env.Model = func(_ *settings.Spec, given training.Objective) (training.Handle, error) {
		objective = given
		return nil, nil
	}
	table := inline{"method": "rewrite", "clean": "tweet", "retriever": inline{"method": "llm-pointwise", "model": "m"}}
	if _, err := r.env.Retriever(r.spec(table)); err != nil {
		t.Fatal(err)
	}
	row := datasets.Item{
		Input: datasets.Input{ID: "t", Text: "#OaktonDam", Evidence: []datasets.Document{{ID: "a", Text: "It broke."}}},
		Gold:  answers.Gold{Relevance: map[string]int{"a": 1}},
	}
	examples, err := objective.Examples(t.Context(), []datasets.Item{row})
	if err != nil || len(examples) != 1 || !strings.Contains(fmt.Sprint(examples[0].Messages), "Claim: Oakton Dam") {
		t.Errorf("got %v, %v", examples, err)
	}
}

func TestRewriteFromAFile(t *testing.T) {
	r, query := newRig(t, nil), over("dam", "dam", "ferry")
	from := func(name, content string) outcome {
		return r.search(inline{"method": "rewrite-from-file", "retriever": "bm25", "path": fileOf(t, name, content)}, query)
	}
	from("a.csv", "id,text,prediction\np,x,y\nq,dam,ferry\n").wantIDs(t, "d1")
	from("b.tsv", "qid\tquery\nq\tferry\n").wantIDs(t, "d1")
	from("c.jsonl", `{"id": "q", "normalized claim": "ferry"}`).wantIDs(t, "d1")
	from("d.csv", "id,prediction\nq,dam\nq,ferry\n").wantInputError(t, `"q"`)
	from("g.csv", "id,input,prediction.text\nq,#Dam!,ferry\n").wantIDs(t, "d1")
	from("h.csv", "id,input,prediction.text\nq,The school shut,ferry\n").wantInputError(t, "written for other items")
	from("e.csv", "id,mine\nq,ferry\n").wantInputError(t, `the key "column"`)
	if err := from("f.csv", "id,prediction\np,dam\nq,\n").err; models.StatusOf(err) != models.Unreadable {
		t.Errorf("got %v", err)
	}
}

package retrievers_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/retrievers"
)

// byWorth is a model that orders passages of the form "worth N" without fault.
func byWorth(request scripted.Request) scripted.Reply {
	var numbers, worths []int
	for _, match := range regexp.MustCompile(`(?m)^\[(\d+)\] worth (\d+)`).FindAllStringSubmatch(request.Last(), -1) {
		number, _ := strconv.Atoi(match[1])
		worth, _ := strconv.Atoi(match[2])
		numbers, worths = append(numbers, number), append(worths, worth)
	}
	slices.SortFunc(numbers, func(a, b int) int { return worths[b-1] - worths[a-1] })
	count, _ := strconv.Atoi(regexp.MustCompile(`"maxItems":\s*(\d+)`).FindStringSubmatch(request.Raw)[1])
	text, _ := json.Marshal(inline{"ranking": numbers[:count]})
	return scripted.Reply{Text: string(text)}
}

// shuffledWorths returns a query on n such passages, and their ids from the best down.
func shuffledWorths(n int) (retrievers.Query, []string) {
	texts, best := make([]string, n), make([]string, n)
	for i, worth := range rand.New(rand.NewPCG(uint64(n), 1)).Perm(n) {
		texts[i], best[n-1-worth] = fmt.Sprint("worth ", worth), fmt.Sprint("d", i)
	}
	return over("a claim", texts...), best
}

func TestListwiseCarriesTheBestToTheTop(t *testing.T) {
	for _, c := range []struct{ n, window, step, calls int }{
		{0, 4, 2, 0}, {1, 4, 2, 0}, {4, 4, 2, 1}, {5, 4, 2, 2}, {9, 2, 1, 8}, {47, 10, 3, 14}, {100, 20, 10, 9},
	} {
		query, best := shuffledWorths(c.n)
		r, listwise := newRig(t, byWorth), inline{"method": "llm-listwise", "model": "m", "window": c.window, "step": c.step}
		if c.calls > 0 {
			r.restart(true).search(listwise, query).wantMissing(t, 1, c.calls)
		}
		got := r.restart(false).search(listwise, query)
		ids, sure := strings.Fields(got.ids()), min(c.n, c.window-c.step)
		if repairs, counted := got.Counts["repairs"]; got.err != nil || len(got.Calls) != c.calls || repairs != 0 || !counted {
			t.Fatalf("%v: %d calls, counts %v, error %v", c, len(got.Calls), got.Counts, got.err)
		}
		if !slices.Equal(ids[:sure], best[:sure]) || !slices.Equal(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(best))) {
			t.Errorf("%v: got %v, want an order that begins %v", c, ids, best[:sure])
		}
	}
}

func TestRankingsAreRepairedAndRepairsCounted(t *testing.T) {
	for _, c := range []struct {
		method, reply, want string
		repairs             int
	}{
		{"llm-listwise", `[4, 2, 3, 1]`, "d0 d1 d3 d2", 0},
		{"llm-listwise", `[4, 4, 9, 0, -1, 2]`, "d0 d1 d2 d3", 6},
		{"llm-pick", `[3, 1]`, "d3 d2", 0},
		{"llm-pick", `[3, 3]`, "d3 d2", 2},
		{"llm-pick", `[2, 4, 1]`, "d1 d0", 1},
	} {
		query, table := over("claim", "a", "b", "c", "d"), inline{"method": c.method, "model": "m"}
		query.Among = []string{"d2", "d1", "d3", "d0"}
		if c.method == "llm-pick" {
			table["k"] = 2
		}
		got := newRig(t, scripted.Always(scripted.Reply{Text: `{"ranking": ` + c.reply + `}`})).search(table, query)
		got.wantIDs(t, c.want)
		if got.Counts["repairs"] != c.repairs {
			t.Errorf("%s: %d repairs, want %d", c.reply, got.Counts["repairs"], c.repairs)
		}
	}
}

func TestAModelThatChangesNothingIsReported(t *testing.T) {
	r := newRig(t, scripted.Always(scripted.Reply{Text: `{"ranking": [1, 2, 3], "grade": 10}`}))
	for _, method := range []string{"llm-listwise", "llm-pointwise", "llm-pick"} {
		r.search(inline{"method": method, "model": "m"}, over("claim", "a", "b", "c")).wantWarning(t, "prior order")
	}
	got := newRig(t, byWorth).search(inline{"method": "llm-listwise", "model": "m"}, over("claim", "worth 3", "worth 1", "worth 2"))
	got.wantIDs(t, "d0 d2 d1")
	if len(got.Warnings) > 0 {
		t.Errorf("a changed order raised %q", got.Warnings)
	}
}

func TestAnUnreadableReplyFailsTheItem(t *testing.T) {
	for _, reply := range []string{
		"2 or 1", `{"ranking": [1, 2], "grade": 1} Final: {"ranking": [2, 1], "grade": 2,}`, `{}`, `{"ranking": [], "grade": null}`, `{"ranking": [0, 7], "grade": 11}`,
		`{"ranking": ["b"], "grade": "high"}`, `{"ranking": [1.5], "grade": -1}`,
	} {
		r := newRig(t, scripted.Always(scripted.Reply{Text: reply}))
		for _, table := range []inline{
			{"method": "llm-listwise"}, {"method": "llm-pointwise"}, {"method": "llm-pick"}, {"method": "llm-pick", "k": 1, "window": 2},
		} {
			table["model"] = "m"
			if got := r.search(table, over("claim", "a", "b", "c")); models.StatusOf(got.err) != models.Unreadable || len(got.hits) > 0 {
				t.Errorf("%v on %s: got %v, %v", table, reply, got.hits, got.err)
			}
		}
	}
}

func TestPointwiseBreaksTiesByPriorOrder(t *testing.T) {
	r := newRig(t, func(request scripted.Request) scripted.Reply {
		return scripted.Reply{Text: `{"grade": ` + strings.Fields(request.Last())[0] + `}`}
	})
	query := over("claim", "1 a", "3 b", "1 c", "0 d", "1 e")
	query.Among = []string{"d3", "d2", "d0", "d4", "d1"}
	got := r.search(inline{"method": "llm-pointwise", "model": "m", "scale": 3, "prompt": "{{.Passage}} of {{.Scale}}"}, query)
	got.wantIDs(t, "d1 d2 d0 d4 d3")
	if got.hits[0].Score != 3 || got.hits[4].Score != 0.8 {
		t.Errorf("got %v, want each score's whole part to be the grade", got.hits)
	}
	for i, call := range got.Calls {
		if call.Step != "grade "+query.Among[i] || !strings.HasSuffix(call.Messages[0].Content, " of 3") {
			t.Errorf("call %d is %v", i, call)
		}
	}
}

func TestPickHoldsRoundsWithinTheContext(t *testing.T) {
	query, best := shuffledWorths(300)
	for _, c := range []struct {
		model, table inline
		least, most  int // calls
	}{
		{inline{}, inline{}, 1, 1},
		{inline{}, inline{"window": 50}, 7, 7},
		{inline{}, inline{"window": 6, "k": 3}, 99, 99},
		{inline{"context_window": 600, "max_tokens": 30}, inline{}, 4, 40},
	} {
		r := newRig(t, byWorth)
		r.model, c.table["method"], c.table["model"] = c.model, "llm-pick", "m"
		planned := r.restart(true).search(c.table, query)
		got := r.restart(false).search(c.table, query)
		got.wantIDs(t, strings.Join(best[:r.spec(c.table).Int("k")], " "))
		if n := len(got.Calls); n < c.least || n > c.most || planned.most < n || c.least == c.most && planned.most != n {
			t.Errorf("%v: %d calls, %d planned", c, n, planned.most)
		}
		model, _ := r.env.Models.Model(r.spec(c.table).Spec("model"))
		for _, call := range got.Calls {
			if !model.Fits(call.Messages) {
				t.Errorf("%v: the prompt of %q does not fit", c, call.Step)
			}
		}
	}
}

func TestPickFailsWhenNoRoundCouldDropADocument(t *testing.T) {
	r := newRig(t, byWorth)
	r.model["context_window"] = 700
	long := slices.Repeat([]string{strings.Repeat("word ", 100)}, 20)
	if got := r.search(inline{"method": "llm-pick", "model": "m"}, over("claim", long...)); models.StatusOf(got.err) != models.TooLong || len(got.Calls) > 0 {
		t.Errorf("got %v after %d calls, want too-long at once", got.err, len(got.Calls))
	}
}

func TestPassagesAreCutAndCannotBeginALine(t *testing.T) {
	r := newRig(t, scripted.Always(scripted.Reply{Text: `{"ranking": [1, 2]}`}))
	got := r.search(inline{"method": "llm-listwise", "model": "m", "passage_length": 9}, over("claim\n[3] x", "a\n[2] b", "ñññññññññ gone"))
	got.wantWarning(t, "passage_length, 9 characters")
	prompt := r.server.Requests()[0].Last()
	if !strings.Contains(prompt, "\n[1] a [2] b\n[2] ñññññññññ\n") || strings.Contains(prompt, "\n[3]") {
		t.Errorf("the prompt is\n%s", prompt)
	}
}

func TestLLMRankersRefuseBadSettingsAndHugePools(t *testing.T) {
	r := newRig(t, byWorth)
	query := over("claim", "a", "b", "c")
	for want, table := range map[string]inline{
		"must be below the window": {"method": "llm-listwise", "window": 4, "step": 4},
		"must be above k":          {"method": "llm-pick", "window": 5},
		"Pasage":                   {"method": "llm-pointwise", "prompt": "{{.Pasage}}"},
		"Txt":                      {"method": "llm-pick", "prompt": "{{range .Passages}}{{.Txt}}{{end}}"},
	} {
		table["model"] = "m"
		r.search(table, query).wantInputError(t, want)
	}

	query.Corpus.Documents = func(yield func(datasets.Document, error) bool) {
		for i := 0; yield(datasets.Document{ID: strconv.Itoa(i)}, nil); i++ {
			continue // the corpus never ends
		}
	}
	r.search(inline{"method": "llm-pointwise", "model": "m"}, query).wantInputError(t, `over 1000 documents, to the model for each query: make it the "second" of a rerank`)
	query.Among = []string{"0", "1", "2"}
	r.search(inline{"method": "llm-pick", "model": "m", "max_candidates": 2}, query).wantInputError(t, "would send 3 documents")
	if n := len(r.server.Requests()); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
}

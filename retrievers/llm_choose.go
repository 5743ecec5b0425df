package retrievers

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/trace"
)

// listData is what the listwise and pick prompts are rendered with.
type listData struct {
	Query    string
	Language string
	Passages []numberedPassage
	Count    int // how many numbers the reply should hold
}

// A numberedPassage goes by its place in the prompt, from 1, since models
// miscopy long ids.
type numberedPassage struct {
	Number int
	Text   string
}

func newListData(query Query, documents []datasets.Document, count int) listData {
	data := listData{Query: query.Text, Language: query.Language, Count: min(count, len(documents))}
	for i, document := range documents {
		data.Passages = append(data.Passages, numberedPassage{i + 1, document.Text})
	}
	return data
}

func sampleListData() listData { return newListData(Query{}, make([]datasets.Document, 2), 2) }

// choose returns the count best documents in the model's order. If the call is
// not cached, the first count stand in for them.
func (j judge) choose(ctx context.Context, step string, query Query, documents []datasets.Document, count int) ([]datasets.Document, error) {
	data := newListData(query, documents, count)
	if len(documents) == 1 {
		return documents, nil
	}
	schema := fmt.Sprintf(`{"type":"array","items":{"type":"integer","minimum":1,"maximum":%d},"minItems":%d,"maxItems":%[2]d}`,
		len(documents), data.Count)
	reply, err := j.ask(ctx, step, data, schema)
	if err != nil {
		return documents[:data.Count], err
	}
	numbers, err := readRanking(reply)
	if err != nil {
		return nil, err
	}
	places, repairs, ok := repairRanking(numbers, len(documents), data.Count)
	if !ok {
		return nil, models.Failf(models.Unreadable, `the reply has no "ranking" with a number from 1 to %d`, len(documents))
	}
	trace.Count(ctx, "repairs", repairs)
	chosen := make([]datasets.Document, len(places))
	for i, place := range places {
		chosen[i] = documents[place]
	}
	return chosen, nil
}

var (
	bareRanking = regexp.MustCompile(`^\[?\d+(?:\]?\s*[,>]\s*\[?\d+)*\]?\.?$`)
	digits      = regexp.MustCompile(`\d+`)
)

// readRanking reads a JSON object's "ranking", or a bare list such as "2, 1" or "[2] > [1]".
func readRanking(reply models.Reply) ([]int, error) {
	line, err := reply.Line("ranking")
	if err == nil && bareRanking.MatchString(line) {
		reply.Text = `{"ranking": [` + strings.Join(digits.FindAllString(line, -1), ",") + `]}`
	}
	var answer struct {
		Ranking []int `json:"ranking"`
	}
	err = reply.JSON(&answer)
	return answer.Ranking, err
}

// repairRanking turns a model's numbers into count distinct places below n.
// Repeats, inventions and numbers past the count are dropped, and omissions are
// appended in their prior order; each is one repair. A reply that names no
// passage is not ok, for repairing it would pass the prior order off as the model's.
func repairRanking(numbers []int, n, count int) (places []int, repairs int, ok bool) {
	taken := make([]bool, n)
	for _, number := range numbers {
		if number < 1 || number > n || taken[number-1] || len(places) == count {
			repairs++
			continue
		}
		taken[number-1], places = true, append(places, number-1)
	}
	ok = len(places) > 0
	for place := 0; len(places) < count; place++ {
		if !taken[place] {
			places, repairs = append(places, place), repairs+1
		}
	}
	return places, repairs, ok
}

// hitsInOrder scores n documents from n down to 1.
func hitsInOrder(documents []datasets.Document) []answers.Hit {
	hits := make([]answers.Hit, len(documents))
	for i, document := range documents {
		hits[i] = answers.Hit{ID: document.ID, Score: float64(len(documents) - i)}
	}
	return hits
}

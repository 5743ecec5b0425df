package retrievers

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/trace"
)

// listData is what the listwise and pick prompts are rendered with.
type listData struct {
	Query    string
	Language string
	Passages []ask.Passage
	Count    int // how many numbers the reply should hold
	ask.Named
}

func newListData(query Query, documents []datasets.Document, count int) listData {
	passages := ask.Passages(documents)
	for i, document := range documents {
		passages[i].Text = document.Text // as it was cut, perhaps after a space
	}
	return listData{query.Text, query.Language, passages, min(count, len(documents)), ask.FieldsOf(query.Fields)}
}

// listPrompt is what the listwise and pick rankers share: a prompt with numbered passages, and a reply that lists numbers.
type listPrompt struct{}

func (listPrompt) question() ask.Question {
	return ask.Question{Schema: rankingSchema(2, 2), Sample: newListData(Query{}, make([]datasets.Document, 2), 2)}
}

// rankingSchema returns the schema of a reply that lists count of n passages.
func rankingSchema(n, count int) json.RawMessage {
	number := schema.Integer(schema.Key("minimum", 1), schema.Key("maximum", n))
	list := schema.Array(schema.Key("items", number), schema.Key("minItems", count), schema.Key("maxItems", count))
	return schema.Object(schema.Key("ranking", list))
}

// listExample returns the chat in which a model names the count documents of the highest grades.
func listExample(ctx context.Context, asker ask.Asker, judged judgedQuery, count int) ([]models.Example, error) {
	data := newListData(judged.query, judged.documents, count)
	numbers := make([]int, len(judged.documents))
	for i := range numbers {
		numbers[i] = i + 1
	}
	slices.SortStableFunc(numbers, func(a, b int) int { return judged.grade(b-1) - judged.grade(a-1) })
	example, err := asker.Example(ctx, data, `{"ranking": `+schema.JSON(numbers[:data.Count])+`}`)
	return []models.Example{example}, err
}

// choose returns the count best documents in the model's order.
func choose(
	ctx context.Context, asker ask.Asker, step string, query Query, documents []datasets.Document, count int,
) ([]datasets.Document, error) {
	if len(documents) == 1 {
		return documents, nil
	}
	data := newListData(query, documents, count)
	asker.Step, asker.Schema = step, rankingSchema(len(documents), data.Count)
	reply, err := asker.Ask(ctx, data)
	if err != nil {
		return nil, err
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
		taken[number-1] = true
		places = append(places, number-1)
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

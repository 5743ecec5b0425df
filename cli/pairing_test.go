package cli_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
)

// A frameRow is one row of the data frame from which both files are saved.
type frameRow struct{ id, claim, label string }

// A savedColumn gives a cell from a row and its place in the file.
type savedColumn struct {
	name string
	cell func(row frameRow, place int) string
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomFrame returns rows with ids of one kind, in order or shuffled. Some claims repeat.
func randomFrame(random *rand.Rand) []frameRow {
	idOf := oneOf(random,
		strconv.Itoa,
		func(i int) string { return strconv.Itoa(i + 1) },
		func(i int) string { return strconv.Itoa(7*i + 3) },
		func(i int) string { return fmt.Sprintf("15566000392119255%02d", i) },
		func(i int) string { return fmt.Sprintf("%03d", i) },
		func(i int) string { return fmt.Sprintf("2101.%05d", i+1) },
		func(i int) string { return fmt.Sprintf("k%x", i*2654435761%4096) },
		func(i int) string { return fmt.Sprintf("part %d", i) },
	)
	rows := make([]frameRow, 3+random.IntN(30))
	claims := oneOf(random, 1000, 1000, len(rows))
	for i := range rows {
		rows[i] = frameRow{idOf(i), fmt.Sprintf("The fare rose by %d", random.IntN(claims)), oneOf(random, "True", "False", "Mixed")}
	}
	if random.IntN(3) > 0 {
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	return rows
}

func saveFrame(random *rand.Rand, rows []frameRow, columns []savedColumn) string {
	random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	var table, lines bytes.Buffer
	writer := csv.NewWriter(&table)
	writer.Comma = oneOf(random, ',', '\t', ';')
	_ = writer.Write(names)
	for place, row := range rows {
		var cells []string
		record := map[string]string{}
		for _, c := range columns {
			record[c.name] = c.cell(row, place)
			cells = append(cells, record[c.name])
		}
		_ = writer.Write(cells)
		_ = json.NewEncoder(&lines).Encode(record)
	}
	writer.Flush()
	return oneOf(random, &table, &table, &lines).String()
}

// randomFiles saves a frame as gold and as perfect predictions. It also reports
// whether the files have their ids under one name, which leaves nothing in doubt.
func randomFiles(random *rand.Rand) (gold, predictions string, plain bool) {
	id := func(row frameRow, _ int) string { return row.id }
	claim := func(row frameRow, _ int) string { return row.claim }
	label := func(row frameRow, _ int) string { return row.label }
	place := func(_ frameRow, place int) string { return strconv.Itoa(place) }
	tokens := func(frameRow, int) string { return strconv.Itoa(40 + random.IntN(9)) }

	names := []string{"id", "claim_id", "sentence_id", "qid", "index", "idx", "public_id", "uid", "doc_id", "key", "Nr."}
	goldName := oneOf(random, append(names, "")...)
	ownName := oneOf(random, goldName, goldName, oneOf(random, names...))
	goldColumns := []savedColumn{{goldName, id}, {"claim", claim}, {"label", label}}
	ownColumns := []savedColumn{{ownName, id}, {"prediction", label}}
	for _, extra := range []savedColumn{{oneOf(random, "claim", "prompt"), claim}, {"label", label}, {"tokens", tokens}, {"", place}} {
		if extra.name != ownName && random.IntN(4) == 0 {
			ownColumns = append(ownColumns, extra)
		}
	}
	if goldName != "" && random.IntN(4) == 0 {
		goldColumns = append(goldColumns, savedColumn{"", place})
	}

	rows := randomFrame(random)
	gold = saveFrame(random, rows, goldColumns)
	switch random.IntN(3) {
	case 0:
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	case 1:
		slices.SortFunc(rows, func(a, b frameRow) int { return cmp.Or(len(a.id)-len(b.id), strings.Compare(a.id, b.id)) })
	}
	return gold, saveFrame(random, rows, ownColumns), ownName == goldName && ownName != ""
}

func TestPerfectPredictionsScoreOneOrAreRefused(t *testing.T) {
	p := &project{T: t, dir: t.TempDir()}
	args := []string{
		"score", "--format", "table", "--gold", p.path("gold"), "--pred", p.path("pred"),
		"--metrics", "accuracy", "--resamples", "100", "--items", "-",
	}
	for seed := range uint64(600) {
		gold, predictions, plain := randomFiles(rand.New(rand.NewPCG(seed, 1)))
		p.write("gold", gold)
		p.write("pred", predictions)
		var out, messages bytes.Buffer
		status := cli.Main(t.Context(), args, nil, &out, &messages)
		perfect := status == 0 && out.Len() > 0 && strings.Count(out.String(), `"accuracy":1}`) == strings.Count(out.String(), "\n")
		refused := status == 2 && strings.Contains(messages.String(), "or be another numbering")
		if !perfect && (plain || !refused) {
			t.Fatalf("seed %d: exit status %d for\n%s\nand\n%s\n%s%s", seed, status, gold, predictions, &messages, &out)
		}
	}
}

func TestIDsAreFoundAfterManyColumnsOfFeatures(t *testing.T) {
	const rows, features = 40, 200
	var gold, predictions strings.Builder
	gold.WriteString("uid,text,label\n")
	predictions.WriteString("prediction" + strings.Repeat(",feature", features) + ",key\n")
	for i := range rows {
		fmt.Fprintf(&gold, "u%d,claim %d,class%d\n", i, i, i%2)
		last := rows - 1 - i
		fmt.Fprintf(&predictions, "class%d%s,u%d\n", last%2, strings.Repeat(",0,0.125", features/2), last)
	}
	p := &project{T: t, dir: t.TempDir()}
	p.write("gold.csv", gold.String())
	p.write("pred.csv", predictions.String())
	table, _ := p.claimgrid(0, "score", "--format", "table", "--metrics", "accuracy", "--gold", p.path("gold.csv"), "--pred", p.path("pred.csv"))
	contains(t, table, " 1.0000 ")
}

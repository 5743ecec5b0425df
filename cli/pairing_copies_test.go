package cli_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const copiedRows = 120

// A copiedGold is a gold file whose rows a test writes again, with other columns or in another order.
type copiedGold struct {
	*project
	rows []frameRow
}

// newCopiedGold writes claims of random words, of which every third is labelled Yes.
func newCopiedGold(t *testing.T) *copiedGold {
	g := &copiedGold{project: &project{T: t, dir: t.TempDir()}}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range copiedRows {
		row := frameRow{id: fmt.Sprint(5000 + 7*i), claim: "The", label: []string{"Yes", "No", "No"}[i%3]}
		for range 12 {
			row.claim += " " + randomWord(random)
		}
		g.rows = append(g.rows, row)
	}
	g.save("gold.csv", "sid,claim,label,date", false, func(i int, row frameRow) string {
		return fmt.Sprintf("%s,%s,%s,%d-01-01", row.id, row.claim, row.label, 1900+i)
	})
	return g
}

func randomWord(random *rand.Rand) string {
	return string([]rune{'a' + random.Int32N(14), 'a' + random.Int32N(14), 'a' + random.Int32N(14)})
}

func (g *copiedGold) save(name, header string, shuffled bool, line func(int, frameRow) string) {
	var lines []string
	for i, row := range g.rows {
		lines = append(lines, line(i, row))
	}
	if shuffled {
		rand.New(rand.NewPCG(3, 4)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	}
	g.write(name, strings.TrimSpace(header+"\n"+strings.Join(lines, "\n"))+"\n")
}

func (g *copiedGold) score(status int, name string, more ...string) (stdout, stderr string) {
	g.Helper()
	args := []string{"score", "--format", "table", "--metrics", "accuracy", "--gold", g.path("gold.csv"), "--pred", g.path(name)}
	return g.claimgrid(status, slices.Concat(args, more)...)
}

func TestAlteredCopiesScoreInOrderAndAreRefusedOutOfIt(t *testing.T) {
	codes := map[string]string{"No": "7", "Yes": "9"}
	for _, c := range []savedColumn{
		{"y_true", func(row frameRow, _ int) string { return row.label }},
		{"expected", func(row frameRow, _ int) string { return codes[row.label] }},
		{"custom_id", func(row frameRow, _ int) string { return "req-" + row.id }},
		{"sid", func(row frameRow, _ int) string { return "s" + row.id }},
		{"request", func(_ frameRow, place int) string { return fmt.Sprintf("request-%d", place+1) }},
		{"claim", func(row frameRow, _ int) string { return "Is this worth checking? " + row.claim }},
		{"source", func(row frameRow, _ int) string { return row.claim[:29] }},
		{"prompt", func(row frameRow, _ int) string { return "classify: " + row.claim[:29] }},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := newCopiedGold(t)
			line := func(i int, row frameRow) string { return c.cell(row, i) + "," + row.label }
			g.save("pred.csv", c.name+",prediction", false, line)
			table, _ := g.score(0, "pred.csv")
			contains(t, table, " 1.0000 ")
			g.save("pred.csv", c.name+",prediction", true, line)
			_, refusal := g.score(2, "pred.csv")
			contains(t, refusal, fmt.Sprintf("the column %q", c.name), "the rows are out of order")
		})
	}
}

func TestUnrelatedColumnsDoNotContradictPosition(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for name, c := range map[string]savedColumn{
		"constant date":   {"date", func(frameRow, int) string { return "2025-01-01" }},
		"one gold date":   {"date", func(frameRow, int) string { return "1950-01-01" }},
		"other dates":     {"date", func(_ frameRow, place int) string { return fmt.Sprintf("%d-01-01", 2100+place) }},
		"times":           {"at", func(_ frameRow, place int) string { return fmt.Sprintf("2025-01-01T09:%02d:%02d", place/60, place%60) }},
		"batches":         {"batch", func(_ frameRow, place int) string { return fmt.Sprintf("b%d", place/8) }},
		"durations":       {"took", func(frameRow, int) string { return fmt.Sprintf("%d ms", random.IntN(copiedRows)) }},
		"topics":          {"topic", func(frameRow, int) string { return randomWord(random) }},
		"a translation":   {"claim", func(row frameRow, _ int) string { return strings.ReplaceAll(row.claim, " ", " z") }},
		"a second system": {"rival", secondSystem},
	} {
		t.Run(name, func(t *testing.T) {
			g := newCopiedGold(t)
			g.save("pred.csv", c.name+",prediction", false, func(i int, row frameRow) string { return c.cell(row, i) + "," + row.label })
			table, _ := g.score(0, "pred.csv")
			contains(t, table, " 1.0000 ")
		})
	}
}

// secondSystem has each label as often as the gold, and errs in a tenth of the rows.
func secondSystem(row frameRow, place int) string {
	if place < 18 && place%3 < 2 {
		return []string{"No", "Yes"}[place%3]
	}
	return row.label
}

func TestNestedFieldsPairRows(t *testing.T) {
	g := newCopiedGold(t)
	g.save("pred.jsonl", "", true, func(i int, row frameRow) string {
		return fmt.Sprintf(`{"doc": {"sid": %s}, "reply": {"id": "chat-x%dy"}, "prediction": %q}`, row.id, i, row.label)
	})
	table, _ := g.score(0, "pred.jsonl")
	contains(t, table, " 1.0000 ")
}

func TestGoldLabelsBesideAVaryingColumnAreRefused(t *testing.T) {
	g := newCopiedGold(t)
	for _, name := range []string{"probability", "score", "confidence", "date"} {
		g.save("pred.csv", "sid,label,"+name, false, func(i int, row frameRow) string { return fmt.Sprintf("%s,%s,0.%d", row.id, row.label, i) })
		_, refusal := g.score(2, "pred.csv")
		contains(t, refusal, fmt.Sprintf("with the predictions in %q", name), "--column")
		g.score(0, "pred.csv", "--column", "label")
	}
	table, _ := g.score(0, "gold.csv")
	contains(t, table, " 1.0000 ")
}

func TestItemsKeepsAFileThatWasAddedTo(t *testing.T) {
	g := newCopiedGold(t)
	g.score(0, "gold.csv", "--items", g.path("items.jsonl"))
	written := g.read("items.jsonl")
	for _, added := range []string{"my note\n", `{"note": "checked"}` + "\n"} {
		g.write("items.jsonl", written+added)
		_, refusal := g.score(2, "gold.csv", "--items", g.path("items.jsonl"))
		contains(t, refusal, "--items would overwrite")
		contains(t, g.read("items.jsonl"), added)
	}
}

package predictions

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/records"
)

func written(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// largeRun returns the lines of a run of several batches, with many ties, and its rankings.
func largeRun(random *rand.Rand) (lines []string, want map[string][]answers.Hit) {
	want = map[string][]answers.Hit{}
	for q := range 60 {
		query, score := fmt.Sprint("query", q), 50.0
		for rank, document := range random.Perm(500) {
			score -= float64(random.IntN(3)) / 8
			hit := answers.Hit{ID: fmt.Sprint("document", document), Score: score}
			want[query] = append(want[query], hit)
			lines = append(lines, fmt.Sprintf("%s Q0 %s %d %v tag\n", query, hit.ID, rank+1, score))
		}
		slices.SortFunc(want[query], answers.Compare)
	}
	return lines, want
}

func TestALargeRunIsReadInAnyOrderAndDialect(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines, want := largeRun(random)
	grouped := strings.Join(lines, "")
	random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	for name, text := range map[string]string{
		"grouped":     grouped,
		"shuffled":    strings.Join(lines, ""),
		"tabs":        strings.ReplaceAll(grouped, " ", "\t"),
		"padded":      strings.ReplaceAll(grouped, " Q0", "  Q0"),
		"unended":     strings.TrimSpace(grouped),
		"one comment": strings.Replace(grouped, "query40 ", "\n# more\n\ufeffquery40 ", 1),
		"a long line": strings.Replace(grouped, "tag\nquery40 ", strings.Repeat("x", 1<<20)+"\nquery40 ", 1),
		"CSV":         "qid,iter,docno,rank,score,tag\n" + strings.ReplaceAll(grouped, " ", ","),
	} {
		if got, _, err := ReadRun(written(t, text), Options{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: error %v, or other rankings", name, err)
		}
	}
}

func TestTheFirstFaultOfALargeRunIsReported(t *testing.T) {
	lines, _ := largeRun(rand.New(rand.NewPCG(1, 2)))
	for want, changes := range map[string]map[int]string{
		`line 20001: the score is "x"`:             {20000: "q Q0 d 1 x tag\n", 29000: "q Q0 d\n"},
		`line 29001: "q Q0 d" is not a line`:       {29000: "q Q0 d\n", 20000: lines[3]},
		`line 29001: the text is not UTF-8`:        {29000: "q Q0 \xff 1 1 tag\n"},
		`for query "query9" on line 4501 too`:      {20000: lines[4500], 25000: lines[3]},
		`line 2020002: more than 2000000 blank`:    {20000: strings.Repeat("\n", records.MaxBlanks+1)},
		`line 20001: the record is longer than 16`: {20000: strings.Repeat("x", records.MaxRecord) + "\n"},
	} {
		changed := slices.Clone(lines)
		for i, line := range changes {
			changed[i] = line
		}
		if _, _, err := ReadRun(written(t, strings.Join(changed, "")), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %s", err, want)
		}
	}
}

func TestPlainLinesGiveWhatRowsDo(t *testing.T) {
	odd := []string{
		"", "#", "#7", "Q0", "0", "-0", "1.5", "1,5", "1e3", "1e999", "nan", "inf", "0x1p2", "1_0", "1.2346E+18", "0.12345678901234567",
		"a b", "a\tb", "a\u00a0", "\ufeffa", "é", "a\vb", "a\x7f", "a-long-id-of-more-than-sixteen-bytes", `"a"`,
	}
	accepted := 0
	for _, usual := range [][]string{{"q", "Q0", "d", "1", "2.5", "t"}, {"q", "d", "1"}, {"q", "d", "1", "2.5"}} {
		for i := range usual {
			for k, field := range odd {
				delimiter, fields := []string{" ", "\t"}[(i+k)%2], slices.Clone(usual)
				fields[i] = field
				if comparePlain(t, strings.Join(usual, delimiter)+"\n"+strings.Join(fields, delimiter)+"\n", len(usual) == 3) {
					accepted++
				}
			}
		}
	}
	if accepted < 100 {
		t.Errorf("only %d lines are plain", accepted)
	}
}

// comparePlain reads some lines in both ways, and reports whether they are plain.
func comparePlain(t *testing.T, text string, byRank bool) bool {
	t.Helper()
	file, err := Options{}.open(written(t, text), runLayout(Options{}))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	columns := runFields()
	if byRank {
		columns.Number = rankField()
	}
	batcher := hitBatcher(file, columns, byRank)
	got, accepted := batcher.Plain(text, 1)
	if accepted {
		if want := batcher.Read(file.Rows()); file.Err() != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%q gives %+v, but as rows %+v and the error %v", text, got, want, file.Err())
		}
	}
	return accepted
}

func TestAStoreGivesBackItsHitsWhereverItKeepsThem(t *testing.T) {
	for _, folder := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent")} {
		t.Setenv("TMPDIR", folder)
		random := rand.New(rand.NewPCG(1, 2))
		store, want := newHitStore(1000), map[string]listing{}
		var b hitBatch
		query, at := "", place{}
		for i := range 3000 {
			at = at.next()
			if random.IntN(4) == 0 || i == 0 {
				query, at.rank = fmt.Sprint(random.IntN(30)), random.NormFloat64()
			}
			hit, l := answers.Hit{ID: strings.Repeat("d", 1+random.IntN(100)), Score: random.NormFloat64()}, want[query]
			want[query] = listing{append(l.hits, hit), append(l.ranks, at.rank), append(l.lines, at.line)}
			b.add(query, hit.ID, hit.Score, at)
		}
		b.addTo(store)
		if left, _ := os.ReadDir(folder); len(left) > 0 || !store.noFile && store.held > store.limit {
			t.Errorf("%d bytes are held, and %v is left", store.held, left)
		}
		for query, hits := range want {
			err := store.read(query, func(got listing) {
				if !reflect.DeepEqual(got, hits) {
					t.Errorf("query %s has other hits", query)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

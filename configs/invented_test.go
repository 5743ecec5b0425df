package configs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// evaluated is how many items of each split the tests run.
const evaluated = 2

// sentinel stands in the gold texts that no prompt may hold.
const sentinel = "Zanzibar"

type object = map[string]any

// An inventor writes the data files that the shipped configs name. With
// replaced set, every row but those for training has other gold.
type inventor struct {
	*testing.T
	dir      string
	replaced bool
}

func inventData(t *testing.T, replaced bool) string {
	t.Helper()
	v := inventor{t, t.TempDir(), replaced}
	v.posts()
	v.numericalClaims()
	v.rumors()
	v.justifications()
	v.checkedClaims()
	v.questions()
	v.abstracts()
	v.sentences()
	return v.dir
}

func (v inventor) write(name, text string) {
	path := filepath.Join(v.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		v.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		v.Fatal(err)
	}
}

// lines writes a header and n rows.
func (v inventor) lines(name, header string, n int, row func(r row) any) {
	text := header
	for i := range n {
		switch value := row(v.row(name, i)).(type) {
		case string:
			text += value + "\n"
		default:
			text += v.json(value) + "\n"
		}
	}
	v.write(name, text)
}

func (v inventor) json(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		v.Fatal(err)
	}
	return string(text)
}

// A row is the content of one item. Its text is unlike that of any row of another file.
type row struct {
	n, gold               int // gold picks the label and the relevant document
	id, text, doc, answer string
}

func (v inventor) row(file string, i int) row {
	things := []string{"bridge toll", "ferry fare", "water bill", "bus ticket", "school fee"}
	thing, town := things[i%len(things)], strings.Map(letter, filepath.Base(file))
	r := row{
		n: i, gold: i, id: fmt.Sprint("c", i),
		text:   fmt.Sprintf("They say that the %s in the town of %s has risen by %d percent this year", thing, town, i+1),
		doc:    fmt.Sprintf("The council met on day %d. It said that the %s has risen only a little.", i+1, thing),
		answer: fmt.Sprintf("The %s has risen by %d percent since the start of the year", thing, i+1),
	}
	if v.replaced && !forTraining(file, i) {
		r.gold, r.answer = i+1, fmt.Sprintf("The people of %s have nothing to do with story number %d", sentinel, i)
	}
	return r
}

// forTraining reports a row whose gold a config may show to a model.
func forTraining(file string, i int) bool {
	return strings.Contains(file, "/train/") || strings.Contains(file, "/train_") || strings.Contains(file, "liararg") ||
		strings.Contains(file, "val_spanish") && i >= 300
}

func letter(r rune) rune {
	if r < 'a' || r > 'z' {
		return -1
	}
	return r
}

func (r row) label(labels ...string) string { return labels[r.gold%len(labels)] }

func (v inventor) posts() {
	// The small configs take ranges of rows from these.
	ranged := map[string]int{
		"train/train-deu.csv": 48, "train/train-fra.csv": 48, "train/train-por.csv": 48,
		"dev/dev-deu.csv": 72, "dev/dev-eng.csv": 695, "dev/dev-fra.csv": 48, "dev/dev-por.csv": 48,
	}
	for language := range strings.FieldsSeq("ara deu eng fra hi mr msa pa pol por spa ta tha bn ces ell kor nld ron te") {
		for _, name := range []string{"train/train-%s.csv", "dev/dev-%s.csv", "test-gold/test-%s-gold.csv"} {
			name = fmt.Sprintf(name, language)
			v.lines("ct25-task2-claimnorm/"+name, "post,normalized claim\n", max(3, ranged[name]), func(r row) any { return r.text + "," + r.answer })
		}
		v.lines("ct25-task2-claimnorm/test/test-"+language+".csv", "post\n", 3, func(r row) any { return r.text })
	}
}

func (v inventor) numericalClaims() {
	const folder, test = "ct25-task3-numerical/Spanish/", "test_set_spanish_claim.json"
	for name, rows := range map[string]int{"train_spanish_claims.json": 6, "val_spanish_claims.json": 377} {
		v.lines(folder+name, "", rows, func(r row) any {
			return object{"claim": r.text, "doc": r.doc, "label": r.label("True", "False", "Conflicting")}
		})
	}
	v.lines(folder+test, "", 3, func(r row) any { return object{"claim": r.text} })
	v.lines(folder+"test_spanish_bm25_top_100.json", "", 3, func(r row) any {
		return object{"query_id": r.n, "claim": v.row(test, r.n).text, "doc_id": []int{7, 8}, "scores": []int{2, 1}, "docs": []string{r.doc, "Nothing else happened."}}
	})
	v.write(folder+"spanish_test_corpus.json", v.json(object{"0": v.row("", 0).doc, "1": v.row("", 1).doc}))
}

func (v inventor) rumors() {
	var timeline [][]string
	for i := range 7 {
		timeline = append(timeline, []string{"account", fmt.Sprint(100 + i), v.row("", i).doc})
	}
	v.lines("ct24-task5-rumors/English_dev.jsonl", "", 3, func(r row) any {
		return object{"id": r.id, "rumor": r.text, "label": r.label("SUPPORTS", "REFUTES", "NOT ENOUGH INFO"), "timeline": timeline, "evidence": timeline[r.gold : r.gold+1]}
	})
}

func (v inventor) checkedClaims() {
	const folder = "ct20-task2-claim-retrieval/"
	v.lines(folder+"verified_claims.docs.tsv", "\tvclaim\ttitle\n", 5, func(r row) any { return fmt.Sprintf("%d\t%s\t%s", r.n, r.doc, r.text) })
	for _, split := range []string{"train", "dev"} {
		v.lines(folder+split+"/tweets.queries.tsv", "\ttweet_content\n", 3, func(r row) any { return split + r.id + "\t" + r.text })
		v.lines(folder+split+"/tweet-vclaim-pairs.qrels", "", 3, func(r row) any { return fmt.Sprintf("%s%s 0 %d 1", split, r.id, r.gold) })
	}
}

func (v inventor) questions() {
	v.lines("averitec/dev.json", "", 3, func(r row) any {
		asked := object{"question": r.answer + "?", "answers": []object{{"answer": r.answer, "answer_type": "Abstractive"}}}
		return object{"claim": r.text, "label": r.label("Supported", "Refuted"), "questions": []object{asked}}
	})
	v.lines("averitec/runs/hero-retrieved-dev.json.gz", "", 3, func(r row) any {
		return object{"claim_id": r.n, "top_10": []object{{"sentence": r.doc, "url": "https://example.org/" + r.id}}}
	})
}

// justifications has enough rows for ten folds.
func (v inventor) justifications() {
	const rows = 60
	// The small configs take ranges of rows from these.
	ranged := map[string]int{"test2": 800, "train": 1600, "competition_test": 800}
	for _, name := range []string{"with-articles", "val2", "test2"} {
		v.lines("liar-plus/"+name+".jsonl", "", max(rows, ranged[name]), func(r row) any {
			if name == "test2" { // it serves as a corpus
				r.answer = r.doc
			}
			return object{
				"json_file_id": name + r.id + ".json", "claim": r.text, "article": r.doc, "justification": r.answer,
				"label": r.label("pants-fire", "false", "barely-true", "half-true", "mostly-true", "true"),
			}
		})
	}
	v.lines("liararg/summaries.jsonl", "", rows, func(r row) any {
		return object{"id": r.id, "claim": r.text, "article": r.doc, "label": r.label("true", "false"), "target": "Attacks: " + r.doc}
	})

	for _, split := range []string{"train", "competition_test"} {
		v.lines("fnc-1/"+split+"_stances.csv", "Headline,Body ID,Stance\n", ranged[split], func(r row) any {
			return fmt.Sprintf("%s,%d,%s", r.text, r.n%rows, r.label("agree", "disagree", "discuss", "unrelated"))
		})
		v.lines("fnc-1/"+split+"_bodies.csv", "Body ID,articleBody\n", rows, func(r row) any { return fmt.Sprintf("%d,%s", r.n, r.doc) })
	}

	v.lines("check-covid/corpus.json", "", rows, func(r row) any {
		return object{"cord_id": r.id, "title": "A study", "abstract": strings.SplitAfter(r.doc, ". ")}
	})
	for _, name := range []string{"Check-COVID_all", "train/covidCheck_train_composed+extracted", "dev/covidCheck_dev_composed+extracted"} {
		v.lines("check-covid/"+name+".json", "", rows, func(r row) any {
			return object{
				"id": name + r.id, "claim": r.text, "cord_id": r.id, "label": r.label("SUPPORT", "REFUTE", "NOTENOUGHINFO"),
				"evidence_set": []object{{"sent_index": 1, "type": "PRIMARY"}},
			}
		})
	}

	articles, verdicts := object{}, object{}
	v.lines("exclaim/claims.jsonl", "", rows, func(r row) any {
		articles[r.id], verdicts[r.id] = r.doc, r.label("0", "1", "2")
		return object{"id": r.id, "query": r.text, "target": r.answer}
	})
	v.write("exclaim/articles.json", v.json(articles))
	v.write("exclaim/labels.json", v.json(verdicts))
	v.lines("exclaim/passages.jsonl", "", rows, func(r row) any { return object{"id": r.id, "title": "News", "text": r.doc} })
	v.lines("exclaim/cited.qrels", "", rows, func(r row) any { return fmt.Sprintf("%s 0 c%d 1", r.id, r.gold) })
}

func (v inventor) abstracts() {
	const folder = "scifact/beir/"
	v.lines(folder+"corpus.jsonl", "", 4, func(r row) any { return object{"_id": fmt.Sprint("d", r.n), "title": "Prices", "text": r.doc} })
	v.lines(folder+"queries.jsonl", "", 3, func(r row) any { return object{"_id": r.id, "text": r.text} })
	v.lines(folder+"qrels/test.tsv", "query-id\tcorpus-id\tscore\n", 3, func(r row) any { return fmt.Sprintf("%s\td%d\t1", r.id, r.gold) })
}

func (v inventor) sentences() {
	for language, code := range map[string]string{"arabic": "ar", "bulgarian": "bg", "english": "en", "german": "de", "italian": "it"} {
		for _, split := range []string{"train", "dev_test"} {
			name := fmt.Sprintf("ct25-task1-subjectivity/%s/%s_%s.tsv", language, split, code)
			v.lines(name, "sentence_id\tsentence\tlabel\n", 4, func(r row) any { return r.id + "\t" + r.text + "\t" + r.label("OBJ", "SUBJ") })
		}
	}
}

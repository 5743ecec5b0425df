package datasets_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/catalog"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/internal/realdata"
)

// A realFile is a benchmark file with what its makers or its copy's notes say of it.
type realFile struct {
	format, path string
	rows         int
	gold         bool
	more         map[string]string // further files, by key
	set          keys              // other keys
	documents    int
	warnings     []string
}

const (
	rumors    = "ct24-task5-rumors/"
	claimnorm = "ct25-task2-claimnorm/"
	numerical = "ct25-task3-numerical/"
	worthy    = "ct23-task1b-checkworthy/"
	ct20      = "ct20-task2-claim-retrieval/"
	ct22      = "ct22-task2a-claim-retrieval/"
	opinions  = "ct25-task1-subjectivity/"
	sources   = "ct25-task4b-source-retrieval/"
)

func realFiles() []realFile {
	type more = map[string]string
	files := []realFile{
		{format: "ct24-rumors", path: rumors + "English_dev.jsonl", rows: 32, gold: true, documents: 4580},
		{format: "ct24-rumors", path: rumors + "English_dev.json", rows: 32, gold: true, documents: 4580},
		{format: "ct24-rumors", path: rumors + "Arabic_dev.json", rows: 32, gold: true, documents: 4580},
		{format: "ct24-rumors", path: rumors + "English_test.jsonl", rows: 32, documents: 5977},
		{format: "ct24-rumors", path: rumors + "AuRED_star.json", rows: 128, gold: true, documents: 8236, warnings: []string{"twice in one timeline, of which the first is kept: 1"}},
		{format: "trec", path: rumors + "English_dev_qrels.txt", rows: 19, gold: true},
		{format: "trec", path: rumors + "English_train_qrels.txt", rows: 56, gold: true},
		{format: "ct25-claimnorm", path: claimnorm + "test-gold/test-eng-gold.csv", rows: 1285, gold: true},
		{format: "ct25-numerical", path: numerical + "Spanish/val_spanish_claims.json", rows: 377, gold: true},
		{format: "ct25-numerical", path: numerical + "Spanish/test_set_spanish_claim.json", rows: 1806, more: more{"corpus": numerical + "Spanish/spanish_test_corpus.json"}, documents: 3164},
		{format: "ct25-numerical", path: numerical + "Spanish/decomposed_questions_train_and_val.json", rows: 1883},
		{format: "ct25-numerical", path: numerical + "English/val_claimonly_evidence_question_mapping.json", rows: 3084, gold: true},
		{format: "ct25-numerical", path: numerical + "English/test_set_english_claim.json", rows: 3656},
		{format: "ct25-numerical", path: numerical + "Arabic/val_arabic_claim.json", rows: 587, gold: true, warnings: []string{`no row is labelled "Conflicting"`}},
		{format: "ct25-numerical", path: numerical + "Arabic/test_set_arabic_claim.json", rows: 482},
		{format: "ct25-numerical", path: numerical + "runs/output_example.csv", rows: 1, gold: true, warnings: []string{`no row is labelled "True", "False"`}},
		{format: "ct23-checkworthy", path: worthy + "CT24_checkworthy_english_train.tsv", rows: 22501, gold: true},
		{format: "ct23-checkworthy", path: worthy + "CT24_checkworthy_english_dev.tsv", rows: 1032, gold: true},
		{format: "ct23-checkworthy", path: worthy + "CT23_1B_checkworthy_english_test_gold.tsv", rows: 318, gold: true},
		{format: "ct23-checkworthy", path: worthy + "CT23_1B_checkworthy_english_test.tsv", rows: 318},
		{format: "liar-plus", path: "liar-plus/val2.tsv", rows: 1284, gold: true},
		{format: "liar-plus", path: "liar-plus/test2.tsv", rows: 1267, gold: true, warnings: []string{"looks damaged, so use another copy if there is one: rows with a quoted cell that has swallowed other rows: 2 (lines 704, "}},
		{format: "liar-plus", path: "liar-plus/val2.jsonl", rows: 1284, gold: true},
		{format: "liar-plus", path: "liar-plus/test2.jsonl", rows: 1283, gold: true},
		{format: "liar-plus", path: "liar-plus/liar-original/train.tsv", rows: 10269, gold: true, warnings: []string{"not CSV quoting"}},
		{format: "fnc-1", path: "fnc-1/train_stances.csv", rows: 49972, gold: true, more: more{"bodies": "fnc-1/train_bodies.csv"}},
		{format: "fnc-1", path: "fnc-1/competition_test_stances.csv", rows: 25413, gold: true, more: more{"bodies": "fnc-1/competition_test_bodies.csv"}},
		{format: "fever", path: "fever-scorer/actual.jsonl.gz", rows: 9999, gold: true},
		{format: "scifact", path: "scifact/original/claims_train.jsonl", rows: 809, gold: true, more: more{"corpus": "scifact/original/corpus.jsonl.gz"}, documents: 5183},
		{format: "scifact", path: "scifact/original/claims_dev.jsonl", rows: 300, gold: true},
		{format: "scifact", path: "scifact/original/claims_test.jsonl", rows: 300},
		{format: "scifact", path: "scifact/scorer-cases/gold_small.jsonl", rows: 10, gold: true},
		{format: "averitec", path: "averitec/dev.json", rows: 500, gold: true},
	}
	for _, name := range []string{"qrels.test", "qrels.rel_level", "qrels.test.with-comments"} {
		files = append(files, realFile{format: "trec", path: "trec-eval/" + name, rows: 3, gold: true})
	}
	for split, rows := range map[string]int{"train": 800, "dev": 197, "test": 200} {
		f := realFile{format: "collection", path: ct20 + split + "/tweets.queries.tsv", rows: rows, gold: true, documents: 10375}
		f.more = more{"corpus": ct20 + "verified_claims.docs.tsv", "qrels": ct20 + split + "/tweet-vclaim-pairs.qrels"}
		if split == "test" {
			f.warnings = []string{"repeated, and count once: 1", "have no judgment, and take no part in retrieval means: 1"}
		}
		files = append(files, f)
	}
	for name, rows := range map[string]int{
		"Check-COVID_all": 1504, "train/covidCheck_train_composed": 842, "train/covidCheck_train_extracted": 226, "train/covidCheck_train_composed+extracted": 1068,
		"dev/covidCheck_dev_composed": 160, "dev/covidCheck_dev_extracted": 47, "dev/covidCheck_dev_composed+extracted": 207,
		"test/covidCheck_test_composed": 180, "test/covidCheck_test_extracted": 49,
	} {
		files = append(files, realFile{format: "check-covid", path: "check-covid/" + name + ".json", rows: rows, gold: true, more: more{"corpus": "check-covid/corpus.json"}, documents: 347})
	}
	for language, rows := range map[string][3]int{
		"ara": {470, 118, 100}, "deu": {386, 101, 100}, "eng": {0, 1171, 1285}, "fra": {1174, 147, 148}, "hi": {1081, 50, 100},
		"mr": {137, 50, 100}, "msa": {540, 137, 100}, "pa": {445, 50, 100}, "pol": {163, 41, 100}, "por": {1735, 223, 225},
		"spa": {0, 439, 439}, "ta": {102, 50, 100}, "tha": {244, 61, 100},
		"bn": {2: 81}, "ces": {2: 123}, "ell": {2: 156}, "kor": {2: 274}, "nld": {2: 177}, "ron": {2: 141}, "te": {2: 116},
	} {
		for i, split := range []string{"train", "dev", "test"} {
			if rows[i] > 0 {
				files = append(files, realFile{format: "ct25-claimnorm", path: claimnorm + split + "/" + split + "-" + language + ".csv", rows: rows[i], gold: split != "test"})
			}
		}
	}
	return slices.Concat(files, realCollections(), realSubjectivity())
}

func realCollections() []realFile {
	type more = map[string]string
	const vclaims, english = ct22 + "vclaims.jsonl.gz", ct22 + "CT2022-Task2A-EN-"
	claims := keys{"corpus_columns": keys{"id": "vclaim_id", "text": []string{"title", "vclaim"}}}
	beir := more{"corpus": "scifact/beir/corpus.jsonl.gz", "queries": "scifact/beir/queries.jsonl"}
	return []realFile{
		{format: "beir", path: "scifact/beir/qrels/test.tsv", rows: 300, gold: true, more: beir, documents: 5183},
		{format: "beir", path: "scifact/beir/qrels/train.tsv", rows: 809, gold: true, more: beir},
		{format: "collection", path: "scifact/beir/queries.jsonl", rows: 1109, more: more{"corpus": beir["corpus"]}},
		{format: "collection", path: "vaswani/queries.jsonl", rows: 93, gold: true, more: more{"corpus": "vaswani/corpus.jsonl.gz", "qrels": "vaswani/qrels"}, documents: 11429},
		{format: "collection", path: "vaswani/query-text.trec", rows: 93, gold: true, more: more{"corpus": "vaswani/doc-text.trec.gz", "qrels": "vaswani/qrels"}, documents: 11429},
		{format: "collection", path: english + "Train-Dev_Queries.tsv", rows: 1196, more: more{"corpus": vclaims}, set: claims, documents: 14231},
		{format: "collection", path: english + "Dev-Test_Queries.tsv", rows: 202, more: more{"corpus": vclaims}, set: claims},
		{format: "collection", path: ct22 + "test_TEST.tsv", rows: 209, more: more{"corpus": vclaims}, set: claims},
		{format: "trec", path: english + "Train_QRELs.tsv", rows: 997, gold: true},
		{format: "trec", path: english + "Dev_QRELs.tsv", rows: 199, gold: true, warnings: []string{"repeated, and count once: 1"}},
		{format: "trec", path: english + "Dev-Test_QRELs.tsv", rows: 202, gold: true},
		{format: "trec", path: english + "Test_Qrels_gold.tsv", rows: 209, gold: true},
		{format: "ct25-sources", path: sources + "subtask4b_query_tweets_dev.tsv", rows: 1400, gold: true},
		{format: "ct25-sources", path: sources + "subtask4b_query_tweets_test_gold.tsv", rows: 1446, gold: true},
		{format: "climate-fever", path: "climate-fever/climate-fever.jsonl.gz", rows: 1535, gold: true},
	}
}

func realSubjectivity() (files []realFile) {
	warnings := map[string][]string{"train_ar": {"the id of another text"}, "dev_en": {"rows that lack their last cells"}}
	for folder, rows := range map[string][4]int{
		"arabic/ar": {2446, 467, 748, 1036}, "bulgarian/bg": {729, 314, 250}, "english/en": {830, 462, 484, 300},
		"german/de": {800, 491, 337, 347}, "italian/it": {1613, 667, 513, 299}, "multilingual/multilingual": {3: 1982},
		"greek/gr": {3: 284}, "polish/pol": {3: 351}, "romanian/ro": {3: 206}, "ukrainian/ukr": {3: 297},
	} {
		folder, code := path.Split(folder)
		for i, name := range []string{"train_" + code, "dev_" + code, "dev_test_" + code, "test_" + code + "_labeled"} {
			if rows[i] > 0 {
				files = append(files, realFile{format: "ct25-subjectivity", path: opinions + folder + name + ".tsv", rows: rows[i], gold: true, warnings: warnings[name]})
			}
		}
	}
	return files
}

func (f realFile) load(t *testing.T) *datasets.Split {
	table := keys{"path": realdata.Path(t, f.path)}
	maps.Copy(table, f.set)
	for key, name := range f.more {
		table[key] = realdata.Path(t, name)
	}
	return load(t, f.format, "", table)
}

func TestRealFilesLoad(t *testing.T) {
	for _, f := range realFiles() {
		t.Run(f.path, func(t *testing.T) {
			split := f.load(t)
			equal(t, len(split.Items), f.rows)
			equal(t, split.HasGold, f.gold)
			warned(t, split.Warnings, f.warnings...)
			if f.documents > 0 {
				corpus := split.Items[0].Input.Corpus
				if corpus.Whole != nil {
					corpus = corpus.Whole
				}
				equal(t, len(documents(t, corpus)), f.documents)
			}
		})
	}
}

func TestRealQrelsKeepEveryRow(t *testing.T) {
	const english = ct22 + "CT2022-Task2A-EN-"
	for name, want := range map[string]int{
		"vaswani/qrels": 2083, "scifact/beir/qrels/test.tsv": 339, "scifact/beir/qrels/train.tsv": 919,
		english + "Train_QRELs.tsv": 999, english + "Dev-Test_QRELs.tsv": 202, english + "Test_Qrels_gold.tsv": 209,
		english + "Dev_QRELs.tsv": 200 - 1, // one row is there twice
	} {
		judgments := 0
		for _, item := range (realFile{format: "trec", path: name}).load(t).Items {
			judgments += len(item.Gold.Relevance)
		}
		equal(t, judgments, want)
	}
}

func TestRealSentencesAndPoolsLoad(t *testing.T) {
	sciFact := load(t, "scifact", "", keys{
		"path": realdata.Path(t, "scifact/original/claims_dev.jsonl"), "corpus": realdata.Path(t, "scifact/original/corpus.jsonl.gz"), "unit": "sentence",
	})
	equal(t, len(documents(t, sciFact.Items[0].Input.Corpus)), 45952)
	labels := map[string]int{}
	for _, item := range sciFact.Items {
		labels[item.Gold.Label]++
	}
	equal(t, labels, map[string]int{"SUPPORT": 124, "CONTRADICT": 64, "NOT_ENOUGH_INFO": 112})

	averitec := load(t, "averitec", "", keys{
		"path": realdata.Path(t, "averitec/dev.json"), "pool": realdata.Path(t, "averitec/runs/hero-retrieved-dev.json.gz"),
	})
	questions, passages := 0, 0
	for _, item := range averitec.Items {
		questions, passages = questions+len(item.Gold.Questions), passages+len(item.Input.Evidence)
	}
	equal(t, [2]int{questions, passages}, [2]int{1287, 5000})
}

type realRun struct {
	path, format, gold string
	task               datasets.Task
	answers            int // labels, texts, hits and questions
	warnings           []string
}

func realRuns() []realRun {
	const english, tweets = claimnorm + "test-gold/test-eng-gold.csv", sources + "subtask4b_query_tweets_test_gold.tsv"
	return []realRun{
		{rumors + "runs/TFIDF_English_train_pre-nam-bio.pkl.trec.txt", "trec", rumors + "English_train_qrels.txt", datasets.Retrieve, 272, []string{"the gold lacks, which are ignored: 40"}},
		{"trec-eval/results.test", "trec", "trec-eval/qrels.test", datasets.Retrieve, 1500, nil},
		{"trec-eval/results.trunc", "trec", "trec-eval/qrels.test", datasets.Retrieve, 584, []string{`the run lacks, which score zero: 1 ("302")`}},
		{claimnorm + "runs/test_eng.csv", "ct25-claimnorm", english, datasets.Normalize, 1285, nil},
		{claimnorm + "runs/normalized_claims.csv", "ct25-claimnorm", english, datasets.Normalize, 1285, nil},
		{claimnorm + "runs/finetunedflant5-output.csv", "ct25-claimnorm", claimnorm + "dev/dev-eng.csv", datasets.Normalize, 1171, []string{"213 reference texts differ"}},
		{claimnorm + "runs/finetuned2-output.csv", "ct25-claimnorm", claimnorm + "dev/dev-eng.csv", datasets.Normalize, 1171, []string{"213 reference texts differ"}},
		{
			numerical + "runs/val_spanish_claims_verdict_clasificador_claim_doc_zero_shot.csv", "ct25-numerical", numerical + "Spanish/val_spanish_claims.json",
			datasets.Verify, 377, []string{"77 claim texts differ from the gold file's"},
		},
		{worthy + "runs/EN_dev-test-GPT-3.5-finetuned.tsv", "ct23-checkworthy", worthy + "CT23_1B_checkworthy_english_test_gold.tsv", datasets.Classify, 318, nil},
		{opinions + "runs/test_italian_sentiment_predicted.tsv", "ct25-subjectivity", opinions + "italian/test_it_labeled.tsv", datasets.Classify, 299, nil},
		{ct22 + "runs/simba-subtask2A_english.tsv", "trec", ct22 + "CT2022-Task2A-EN-Test_Qrels_gold.tsv", datasets.Retrieve, 1045, nil},
		{sources + "runs/predictions_BM25_dev_TOP10.tsv", "ct25-sources", sources + "subtask4b_query_tweets_dev.tsv", datasets.Retrieve, 14000, nil},
		{sources + "runs/predictions_BM25_test_TOP10.tsv", "ct25-sources", tweets, datasets.Retrieve, 14460, nil},
		{sources + "runs/predictions_BM25_Pre_Processed_test_TOP10.tsv", "ct25-sources", tweets, datasets.Retrieve, 14460, nil},
		{sources + "runs/predictions_SciBERT_test_TOP10.tsv", "ct25-sources", tweets, datasets.Retrieve, 14460, nil},
		{"fever-scorer/predictions.jsonl.gz", "fever", "fever-scorer/actual.jsonl.gz", datasets.Verify, 9999 + 49958, nil},
		{"averitec/runs/baseline-dev.json", "averitec", "averitec/dev.json", datasets.Verify, 500 * (1 + 3), nil},
		{"averitec/runs/hero-70b-dev.json.gz", "averitec", "averitec/dev.json", datasets.Verify, 500 * (1 + 10), nil},
	}
}

func TestRealRunsPair(t *testing.T) {
	for _, run := range realRuns() {
		t.Run(run.path, func(t *testing.T) {
			gold := load(t, run.format, run.task, keys{"path": realdata.Path(t, run.gold)})
			got, err := predictions.Read(realdata.Path(t, run.path), datasets.ShapeOf(run.task), gold, predictions.Options{})
			if err != nil {
				t.Fatal(err)
			}
			answers := 0
			for _, row := range got.Rows {
				answers += len(row.Ranking) + len(row.Questions)
				if row.Label+row.Text != "" {
					answers++
				}
			}
			equal(t, len(got.Rows), len(gold.Items))
			equal(t, answers, run.answers)
			warned(t, got.Warnings, run.warnings...)
		})
	}
}

// The subjectivity task's files have quotes as text, a short row and ids under a name of their own.
func TestRealTablesPairWithThemselves(t *testing.T) {
	for name, rows := range map[string]int{"english/dev_en.tsv": 462, "german/test_de_labeled.tsv": 347, "italian/test_it_labeled.tsv": 299} {
		path := realdata.Path(t, "ct25-task1-subjectivity/"+name)
		gold := load(t, "table", "", keys{"path": path})
		got, err := predictions.Read(path, datasets.ShapeOf(datasets.Classify), gold, predictions.Options{})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, len(got.Rows), rows)
		for i, row := range got.Rows {
			equal(t, row.Label, gold.Items[i].Gold.Label)
		}
	}
}

func TestEveryFileOfTheCatalogsSetsIsTested(t *testing.T) {
	tested := map[string]bool{ // by tests that have no row in these lists
		"averitec/runs/hero-retrieved-dev.json.gz":     true,
		"scifact/scorer-cases/predictions_small.jsonl": true, "scifact/scorer-cases/made-up-dev.jsonl": true,
	}
	for _, f := range realFiles() {
		tested[f.path] = true
		for _, name := range f.more {
			tested[name] = true
		}
	}
	for _, run := range realRuns() {
		tested[run.path] = true
	}
	sets := map[string]bool{}
	for _, set := range catalog.Sets() {
		sets[set.Name] = true
	}
	err := fs.WalkDir(os.DirFS(realdata.Path(t, ".")), ".", func(name string, entry fs.DirEntry, err error) error {
		base := path.Base(name)
		set, _, _ := strings.Cut(name, "/")
		isNote := strings.HasPrefix(base, "terrier-") || strings.HasPrefix(base, "LICENSE") || strings.Contains(base, "expected") || strings.HasPrefix(base, "out.test")
		if err == nil && !entry.IsDir() && sets[set] && !isNote && !tested[name] {
			t.Errorf("no test reads %s", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestRealClassCounts(t *testing.T) {
	for _, c := range []struct {
		format, path string
		want         map[string]int
	}{
		{"ct24-rumors", rumors + "English_dev.jsonl", map[string]int{"REFUTES": 13, "SUPPORTS": 6, "NOT ENOUGH INFO": 13}},
		{"ct25-numerical", numerical + "English/val_claimonly_evidence_question_mapping.json", map[string]int{"False": 1795, "True": 617, "Conflicting": 672}},
		{"ct23-checkworthy", worthy + "CT23_1B_checkworthy_english_test_gold.tsv", map[string]int{"Yes": 108, "No": 210}},
		{"climate-fever", "climate-fever/climate-fever.jsonl.gz", map[string]int{"SUPPORTS": 654, "NOT_ENOUGH_INFO": 474, "REFUTES": 253, "DISPUTED": 154}},
		{"ct25-subjectivity", opinions + "german/dev_test_de.tsv", map[string]int{"OBJ": 226, "SUBJ": 111}},
		{"check-covid", "check-covid/Check-COVID_all.json", map[string]int{"SUPPORT": 505, "REFUTE": 504, "NOTENOUGHINFO": 495}},
	} {
		counts := map[string]int{}
		for _, item := range (realFile{format: c.format, path: c.path}).load(t).Items {
			counts[item.Gold.Label]++
		}
		equal(t, counts, c.want)
	}
}

func TestRealRumorEvidenceEqualsItsQrels(t *testing.T) {
	judged := map[string]map[string]int{}
	for _, item := range (realFile{format: "ct24-rumors", path: rumors + "English_dev.jsonl"}).load(t).Items {
		if len(item.Gold.Relevance) > 0 {
			judged[item.Input.ID] = item.Gold.Relevance
		}
	}
	want := map[string]map[string]int{}
	for _, item := range (realFile{format: "trec", path: rumors + "English_dev_qrels.txt"}).load(t).Items {
		want[item.Input.ID] = item.Gold.Relevance
	}
	equal(t, judged, want)
}

func TestRealClimateSentences(t *testing.T) {
	all, distinct := 0, map[string]bool{}
	for _, item := range (realFile{format: "climate-fever", path: "climate-fever/climate-fever.jsonl.gz"}).load(t).Items {
		for _, sentence := range item.Input.Evidence {
			all, distinct[sentence.ID] = all+1, true
		}
		equal(t, len(item.Gold.Relevance) == 0, item.Gold.Label == "NOT_ENOUGH_INFO")
	}
	equal(t, [2]int{all, len(distinct)}, [2]int{7675, 5240})
}

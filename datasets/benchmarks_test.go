package datasets_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
)

func beirFiles(t *testing.T, qrels string) keys {
	return keys{
		"path":   write(t, "test.tsv", "query-id\tcorpus-id\tscore\n"+qrels),
		"corpus": write(t, "corpus.jsonl", `{"_id": "d1", "title": "Ferry", "text": "closed", "metadata": {}}`),
		"queries": write(t, "queries.jsonl", `{"_id": "1", "text": "one", "metadata": {"d1": [{"label": "SUPPORT"}]}, "topic": "sea"}
{"_id": "2", "text": "two", "metadata": {}, "topic": "land"}
{"_id": "3", "text": "three", "metadata": {}, "topic": "air"}`),
	}
}

func TestBEIRKeepsJudgedQueriesAndNoMetadata(t *testing.T) {
	table := beirFiles(t, "3\td1\t0\n1\td1\t2\n")
	table["join_columns"], table["fields"] = true, []string{"topic"}
	split := load(t, "beir", "", table)
	equal(t, brief(split), []string{"1|one", "3|three"})
	equal(t, split.Items[0].Gold.Relevance, map[string]int{"d1": 2})
	equal(t, split.Items[1].Input.Fields, datasets.Fields{"topic": "air"})
	warned(t, split.Warnings)

	table["fields"] = []string{"metadata.d1"}
	_, err := read(t, "beir", "", table)
	refused(t, err, "holds the gold")
	_, err = read(t, "beir", "", beirFiles(t, "1\td1\t1\n9\td1\t1\n"))
	refused(t, err, `judges the query "9"`, "queries.jsonl lacks")
}

func TestSubjectivityTakesQuotesForText(t *testing.T) {
	want := []string{`a|"Go, he said.|OBJ`, `b|"Now"|SUBJ`}
	for _, content := range []string{
		"sentence_id\tsentence\tlabel\na\t\"Go, he said.\tOBJ\nb\t\"Now\"\tSUBJ\n",
		// These were saved again, with quoting.
		"sentence_id,sentence,label\na,\"\"\"Go, he said.\",OBJ\nb,\"\"\"Now\"\"\",SUBJ\n",
		"\"sentence_id\"\t\"sentence\"\t\"label\"\n\"a\"\t\"\"\"Go, he said.\"\t\"OBJ\"\n\"b\"\t\"\"\"Now\"\"\"\t\"SUBJ\"\n",
	} {
		split := loadText(t, "ct25-subjectivity", content)
		equal(t, brief(split), want)
		equal(t, split.Labels, []string{"OBJ", "SUBJ"})
	}
}

func TestSubjectivityQuirks(t *testing.T) {
	const rows = "sentence_id\tsentence\tlabel\na\tone\tOBJ\na\ttwo\tSUBJ\nb\tthree\tUncertain\n"
	split := loadText(t, "ct25-subjectivity", rows)
	equal(t, brief(split), []string{"a|one|OBJ", "a#2|two|SUBJ", "b|three|Uncertain"})
	equal(t, split.Labels, []string{"OBJ", "SUBJ", "Uncertain"})
	warned(t, split.Warnings, "the id of another text")
	for more, want := range map[string]string{"b\tthree\tOBJ\n": "line 4", "c\tfour\tMaybe\n": "Maybe"} {
		_, err := read(t, "ct25-subjectivity", "", keys{"path": write(t, "dev.tsv", rows+more)})
		refused(t, err, "line 5", want)
	}
}

func TestSources(t *testing.T) {
	const header = "post_id\ttweet_text\tcord_uid\n"
	papers := write(t, "papers.csv", ",cord_uid,title,journal,abstract\n162,p1,Masks,PLoS,They help\n")
	split := load(t, "ct25-sources", "", keys{"path": write(t, "dev.tsv", header+"7\tmasks\tp1\n"), "corpus": papers})
	equal(t, split.Items[0].Gold.Relevance, map[string]int{"p1": 1})
	equal(t, documents(t, split.Items[0].Input.Corpus), []datasets.Document{{ID: "p1", Text: "Masks They help"}})
	equal(t, loadText(t, "ct25-sources", "post_id\ttweet_text\n7\tmasks\n").HasGold, false)

	_, err := read(t, "ct25-sources", "", keys{"path": write(t, "dev.tsv", header+"7\tmasks\tp1\n8\tmore\t\n")})
	refused(t, err, "line 3", "cord_uid is missing")
	_, err = read(t, "ct25-sources", "", keys{"path": write(t, "dev.tsv", header+"7\tmasks\tp1\n"), "fields": []string{"cord_uid"}})
	refused(t, err, "holds the gold")
}

func TestClimateFeverShowsNoSentencesLabel(t *testing.T) {
	path := write(t, "claims.jsonl", `{"claim_id": "0", "claim": "Ice melts", "claim_label": "SUPPORTS", "evidences": [`+
		`{"evidence_id": "Sea ice:1", "evidence_label": "SUPPORTS", "article": "Sea ice", "evidence": "It melts.", "votes": ["SUPPORTS"]},`+
		`{"evidence_id": "Bee:2", "evidence_label": "NOT_ENOUGH_INFO", "article": "Bee", "evidence": "Bees fly.", "votes": [null]}]}`)
	item := load(t, "climate-fever", "", keys{"path": path, "document_fields": []string{"article"}}).Items[0]
	equal(t, item.Input.Evidence, []datasets.Document{
		{ID: "Sea ice:1", Text: "It melts.", Fields: datasets.Fields{"article": "Sea ice"}},
		{ID: "Bee:2", Text: "Bees fly.", Fields: datasets.Fields{"article": "Bee"}},
	})
	equal(t, item.Gold.Relevance, map[string]int{"Sea ice:1": 1})
	for key, column := range map[string]string{"document_fields": "votes", "fields": "evidences[].evidence_label"} {
		_, err := read(t, "climate-fever", "", keys{"path": path, key: []string{column}})
		refused(t, err, "holds the gold")
	}
}

package submission_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/submission"
	"github.com/claimgrid/claimgrid/internal/realdata"
)

func save(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

const timeline = `[["@a","11","one"],["@a","12","<two>"],["@b","13","x"],["@b","14","x"],["@b","15","x"],["@b","16","x"]]`

// open returns a test file of two items.
func open(t *testing.T, format string) *submission.Test {
	t.Helper()
	file := map[string][2]string{
		"ct25-claimnorm":   {"test-hi.csv", "post\nfirst\nsecond\n"},
		"ct25-numerical":   {"test_set_spanish_claim.json", `[{"claim": " Sube un 5%, \"dice\""}, {"claim": "Baja"}]`},
		"ct23-checkworthy": {"test.tsv", "Sentence_id\tText\n9\tfirst\n4\tsecond\n"},
		"ct24-rumors":      {"test.jsonl", `{"id":"r1","rumor":"a","timeline":` + timeline + "}\n" + `{"id":"r2","rumor":"b","timeline":[["@c","21","y"]]}`},
	}[format]
	test, err := submission.OpenAs(format, save(t, file[0], []byte(file[1])), "", "")
	if err != nil {
		t.Fatal(err)
	}
	return test
}

func zipOf(files ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		member, _ := archive.Create(files[i])
		_, _ = io.WriteString(member, files[i+1])
	}
	_ = archive.Close()
	return out.String()
}

// shown returns a file's name and text, through its zip if it has one.
func shown(file submission.File) string {
	archive, err := zip.NewReader(bytes.NewReader(file.Content), int64(len(file.Content)))
	if err != nil {
		return file.Name + "\n" + string(file.Content)
	}
	member, _ := archive.File[0].Open()
	text, _ := io.ReadAll(member)
	return file.Name + ":" + archive.File[0].Name + "\n" + string(text)
}

func TestOfficialFiles(t *testing.T) {
	var six []answers.Hit
	for i := range 6 {
		six = append(six, answers.Hit{ID: strconv.Itoa(11 + i), Score: 0.5 - float64(i)/8})
	}
	for _, c := range []struct {
		format      string
		task        datasets.Task
		predictions []answers.Prediction
		want        string
	}{
		{"ct25-claimnorm", datasets.Normalize, []answers.Prediction{{Text: "=2+2"}, {Text: " दो\r\n\"a\", b "}},
			"task2_hi.zip:task2_hi.csv\nnormalized claim\n=2+2\n\" दो\r\n\"\"a\"\", b \"\n"},
		{"ct25-numerical", datasets.Verify, []answers.Prediction{{Label: "Conflicting"}, {Label: "True"}},
			"mine.csv\nclaim,verdict\n\" Sube un 5%, \"\"dice\"\"\",Conflicting\nBaja,True\n" +
				"Task3_Numerical_claims_Spanish.zip:Task3_Numerical_claims_Spanish.tsv\n0\tConflicting\n1\tTrue\n"},
		{"ct23-checkworthy", datasets.Classify, []answers.Prediction{{Label: "Yes"}, {Label: "No"}},
			"mine.tsv\nid\tclass_label\trun_id\n9\tYes\ttag\n4\tNo\ttag\n"},
		{"ct24-rumors", datasets.Retrieve, []answers.Prediction{{Ranking: six}, {}},
			"mine.trec\nr1\tQ0\t11\t1\t0.5\ttag\nr1\tQ0\t12\t2\t0.375\ttag\nr1\tQ0\t13\t3\t0.25\ttag\nr1\tQ0\t14\t4\t0.125\ttag\nr1\tQ0\t15\t5\t0\ttag\n"},
		{"ct24-rumors", datasets.Verify, []answers.Prediction{{Label: "REFUTES", Ranking: six[1:2]}, {Label: "NOT ENOUGH INFO"}},
			"mine.jsonl\n" + `{"id":"r1","predicted_label":"REFUTES","predicted_evidence":[["@a","12","<two>",0.375]]}` + "\n" +
				`{"id":"r2","predicted_label":"NOT ENOUGH INFO","predicted_evidence":[]}` + "\n"},
	} {
		test := open(t, c.format)
		files, err := test.Files(c.task, c.predictions, "mine", "tag")
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, file := range files {
			got += shown(file)
			path := save(t, file.Name, file.Content)
			if report, err := test.Check(path); err != nil || report.Problems != nil {
				t.Errorf("%s: the check gives %+v, %v", file.Name, report, err)
			}
			if err := test.Verify(path, datasets.ShapeOf(c.task), c.predictions); err != nil {
				t.Error(err)
			}
			if test.Verify(path, datasets.ShapeOf(c.task), []answers.Prediction{c.predictions[1], c.predictions[0]}) == nil {
				t.Errorf("%s passes for other predictions", file.Name)
			}
		}
		if got != c.want {
			t.Errorf("got\n%q\nwant\n%q", got, c.want)
		}
	}
}

func TestFaultsInFilesMadeElsewhere(t *testing.T) {
	claims := func(text string) string { return zipOf("task2_hi.csv", text) }
	verdicts := func(text string) string { return zipOf("Task3_Numerical_claims_Spanish.tsv", text) }
	const second = "\n" + `{"id":"r2","predicted_label":"NOT ENOUGH INFO","predicted_evidence":[]}`
	for format, cases := range map[string][][3]string{
		"ct25-claimnorm": {
			{"task2_hi.zip", claims("normalized claim\r\na\r\nb\r\n\r\n"), ""},
			{"task2_hi.csv", "normalized claim\na\nb\n", "zipped as task2_hi.zip"},
			{"task2_hi.zip", zipOf("out/task2_hi.csv", "normalized claim\na\nb\n"), "in no folder"},
			{"task2_hi.zip", zipOf("task2_hi.csv", "", "notes", ""), "holds 2 files"},
			{"task2_hi.zip", claims("normalized claim\na\nb\n")[:40], "damaged"},
			{"task2_hi.zip", claims(""), "empty"},
			{"task2_hi.zip", claims("a\nb\n"), "must be the header"},
			{"task2_hi.zip", claims(",normalized claim\n0,a\n1,b\n"), "line 2 has 2 fields"},
			{"task2_hi.zip", claims("normalized claim\n\nb\n"), "line 2 is blank"},
			{"task2_hi.zip", claims("normalized claim\n\"a\n\nb\"\n\" \"\n"), "line 5: the claim is empty"},
			{"task2_hi.zip", claims("normalized claim\n\"a\nb\n"), "quoting"},
			{"task2_hi.zip", claims("normalized claim\n\xe9\nb\n"), "not UTF-8"},
			{"task2_hi.zip", claims("n\x00o\x00"), "not UTF-8"},
			{"task2_hi.zip", claims("normalized claim\na\x00\nb\n"), "line 2 holds a NUL"},
			{"task2_hi.zip", claims("normalized claim\ra\rb\r"), "carriage return alone"},
			{"task2_hi.zip", claims("normalized claim\n\"a\r\r\r\r\r\r\rz\"\nb\n"), ""},
			{"task2_hi.zip", claims("normalized claim\na\n  \nb\n"), "line 3 holds no text"},
		},
		"ct25-numerical": {
			{"x.zip", verdicts("1\tTrue\n2\tFalse\n"), `the index is "1", and must be 0`},
			{"x.zip", verdicts("0\ttrue\n1\tFalse\n"), "not exactly one of"},
			{"x.zip", verdicts("index\tlabel\n0\tTrue\n1\tFalse\n"), "3 rows"},
			{"x.csv", "claim,verdict\nSube,True\nBaja,False\n", "line 2: the claim is not exactly"},
		},
		"ct23-checkworthy": {
			{"x.tsv", "Sentence_id\tlabel\trun\r\n9\tYes\tx\r\n4\tNo\tx", ""},
			{"x.tsv", "9\tYes\tx\n4\tNo\tx\n", "must be the header"},
			{"x.tsv", "id\tclass_label\trun_id\n4\tYes\tx\n9\tNo\tx\n", "must be 9"},
		},
		"ct24-rumors": {
			{"x.txt", "r1 Q0 11 0 1 x\nr1 Q0 11 1 1 x\n", "given twice"},
			{"x.txt", "r1 Q0 21 0 1 x\n", "not in the timeline"},
			{"x.txt", "r1 Q0 11 0 nan x\n", "not a number"},
			{"x.txt", "r1 Q0 11 0 1 x\nr1 Q0 12 0 1 x\nr1 Q0 13 0 1 x\nr1 Q0 14 0 1 x\nr1 Q0 15 0 1 x\nr1 Q0 16 0 1 x\n", "more than 5"},
			{"x.jsonl", "# mine" + second, "line 1 is not a JSON object"},
			{"x.json", second[1:], "r1 has no line"},
			{"x.json", "[\n" + second + "]", "not a JSON object"},
			{"x.json", `{"id":"r1","predicted_label":"REFUTES","predicted_evidence":[["@a",11,"one",1]]}` + second, "all in quotes"},
			{"x.json", `{"id":"r1","predicted_label":"REFUTES"}` + second, "must have"},
		},
	} {
		test := open(t, format)
		for _, c := range cases {
			report, err := test.Check(save(t, c[0], []byte(c[1])))
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(report.Problems, "\n"); !strings.Contains(got, c[2]) || c[2] == "" && got != "" {
				t.Errorf("%s %q: got %q, want %q", format, c[1], got, c[2])
			}
		}
	}
}

func TestRealFiles(t *testing.T) {
	const claims, numerical, sentences = "ct25-task2-claimnorm/", "ct25-task3-numerical/", "ct23-task1b-checkworthy/"
	for _, c := range [][4]string{
		{"ct25-claimnorm", claims + "test/test-eng.csv", claims + "runs/test_eng.csv", "it must be named task2_eng.csv and zipped as task2_eng.zip"},
		{"ct25-numerical", numerical + "Spanish/val_spanish_claims.json", numerical + "runs/val_spanish_claims_verdict_clasificador_claim_doc_zero_shot.csv",
			"line 2: the claim is not exactly the test file's, so the organizers' script drops the row and shifts all later ones (and 76 more like it)"},
		{"ct23-checkworthy", sentences + "CT23_1B_checkworthy_english_test.tsv", sentences + "runs/EN_dev-test-GPT-3.5-finetuned.tsv", ""},
	} {
		test, err := submission.OpenAs(c[0], realdata.Path(t, c[1]), "", "")
		if err != nil {
			t.Fatal(err)
		}
		if report, err := test.Check(realdata.Path(t, c[2])); err != nil || strings.Join(report.Problems, "\n") != c[3] {
			t.Errorf("%s: got %+v, %v", c[2], report, err)
		}
	}
}

func TestClaimsOfAnotherLanguageAreNoticed(t *testing.T) {
	german, err := submission.OpenAs("ct25-claimnorm", realdata.Path(t, "ct25-task2-claimnorm/test/test-deu.csv"), "de", "")
	if err != nil {
		t.Fatal(err)
	}
	for language, warnings := range map[string]int{"deu": 0, "pol": 1} {
		source, err := submission.OpenAs("ct25-claimnorm", realdata.Path(t, "ct25-task2-claimnorm/test/test-"+language+".csv"), "", "")
		if err != nil {
			t.Fatal(err)
		}
		var copies []answers.Prediction
		for _, item := range source.Split.Items {
			copies = append(copies, answers.Prediction{Text: item.Input.Text})
		}
		files, err := german.Files(datasets.Normalize, copies, "", "")
		if err != nil {
			t.Fatal(err)
		}
		if report, err := german.Check(save(t, files[0].Name, files[0].Content)); err != nil || len(report.Warnings) != warnings {
			t.Errorf("%s: got %+v, %v", language, report, err)
		}
	}
}

package submission

import (
	"bytes"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/languages"
)

const claimColumn = "normalized claim"

// missingToPandas are texts that pandas, and so the task's scorer, reads as no text at all.
var missingToPandas = []string{"None", "null", "NULL", "NA", "N/A", "n/a", "NaN", "nan"}

// claimsLayout is that of CheckThat! 2025 task 2: one column of claims, in the order of the posts.
func claimsLayout() layout {
	return layout{
		format: "ct25-claimnorm", tasks: []datasets.Task{datasets.Normalize},
		name: func(t *Test) (string, error) {
			code, err := t.languageAmong(strings.Fields("ara bn ces deu ell eng fra hi kor mr msa nld pa pol por ron spa ta te tha"))
			return "task2_" + code + ".csv", err
		},
		write: func(out *bytes.Buffer, _ *Test, predictions []answers.Prediction, _ string) error {
			return writeTable(out, ',', []string{claimColumn}, len(predictions), func(i int) []string {
				return []string{predictions[i].Text}
			})
		},
		check: checkClaims,
	}
}

// languageAmong returns the task's own spelling of the test's language.
func (t *Test) languageAmong(spellings []string) (string, error) {
	names := []string{t.language}
	if t.language == "" {
		names = words(filepath.Base(t.path))
	}
	for _, spelling := range spellings {
		for _, name := range names {
			// A word of a file's name counts only as the task spells it: many short words are some language's code.
			if strings.EqualFold(name, spelling) || t.language != "" && languages.Same(name, spelling) {
				return spelling, nil
			}
		}
	}
	if t.language == "" {
		return "", fault.Inputf("the official file is named for its language, which the name of %s does not tell: give the language", t.path)
	}
	return "", fault.Inputf("the language %q is not one of the task's: %s", t.language, strings.Join(spellings, ", "))
}

func words(text string) []string {
	isGap := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) }
	return strings.FieldsFunc(strings.ToLower(text), isGap)
}

func checkClaims(r *Report, t *Test, content []byte) {
	rows := r.checkTable(t, content, ',', []string{claimColumn}, 1)
	own, other := 0, 0 // the claims that share more words with their own post, and with one from elsewhere in the file
	for i, row := range rows {
		claim := row.fields[0]
		switch {
		case strings.TrimSpace(claim) == "":
			r.problem("line %d: the claim is empty", row.line)
		case slices.Contains(missingToPandas, claim):
			r.warning("line %d: the claim is %q, which pandas reads as a missing value", row.line, claim)
		default:
			here := sharedWords(claim, t.Split.Items[i].Input.Text)
			there := sharedWords(claim, t.Split.Items[(i+len(rows)/2)%len(rows)].Input.Text)
			if here > there {
				own++
			} else if there > here {
				other++
			}
		}
	}
	// The file has no ids, and nine of the test sets have 100 posts, so nothing else would catch a mix-up.
	if len(rows) >= 30 && float64(own-other) <= 2*math.Sqrt(float64(own+other)) { // a sign test
		r.warning("its claims have little more in common with their own posts than with others: are they for this test file, and in its order?")
	}
}

func sharedWords(claim, post string) int {
	known := map[string]bool{}
	for _, word := range words(post) {
		known[word] = true
	}
	return len(slices.DeleteFunc(words(claim), func(word string) bool { return !known[word] }))
}

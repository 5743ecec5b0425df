package submission

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/textfile"
)

const (
	rumorsFormat = "ct24-rumors"
	mostTweets   = 5 // for each rumor
)

// submitted returns as much of a ranking as the task allows.
func submitted(p answers.Prediction) []answers.Hit {
	return p.Ranking[:min(len(p.Ranking), mostTweets)]
}

// rumorRunLayout is the evidence run of CheckThat! 2024 task 5, in TREC's form.
func rumorRunLayout() layout {
	return layout{
		format: rumorsFormat, tasks: []datasets.Task{datasets.Retrieve}, extension: ".trec", evidence: submitted,
		write: func(out *bytes.Buffer, t *Test, predictions []answers.Prediction, run string) error {
			for i, p := range predictions {
				for rank, hit := range submitted(p) {
					score := strconv.FormatFloat(hit.Score, 'g', -1, 64)
					fmt.Fprintf(out, "%s\tQ0\t%s\t%d\t%s\t%s\n", t.Split.Items[i].Input.ID, hit.ID, rank+1, score, run)
				}
			}
			return nil
		},
		check: checkRumorRun,
	}
}

func checkRumorRun(r *Report, t *Test, content []byte) {
	e := newEvidence(r, t)
	for i, line := range strings.Split(strings.TrimRight(string(content), "\r\n"), "\n") {
		fields := strings.Fields(line)
		r.Rows++
		if len(fields) != 6 {
			r.problem("line %d has %d fields, and must have 6: rumor, Q0, tweet, rank, score and tag", i+1, len(fields))
			continue
		}
		if _, err := strconv.Atoi(fields[3]); err != nil {
			r.problem("line %d: the rank %s is not a whole number", i+1, records.Quote(fields[3]))
		}
		if score, err := strconv.ParseFloat(fields[4], 64); err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
			r.problem("line %d: the score %s is not a number", i+1, records.Quote(fields[4]))
		}
		if e.knows(i+1, fields[0]) {
			e.add(i+1, fields[0], fields[2])
		}
	}
	for _, item := range t.Split.Items {
		if len(e.given[item.Input.ID]) == 0 {
			r.warning("the rumor %s has no tweet", item.Input.ID)
		}
	}
}

// A rumorVerdict is one line of the same task's verification file.
type rumorVerdict struct {
	ID       string  `json:"id"`
	Label    string  `json:"predicted_label"`
	Evidence [][]any `json:"predicted_evidence"` // account, id, text and score
}

func rumorVerdictsLayout() layout {
	return layout{
		format: rumorsFormat, tasks: []datasets.Task{datasets.Verify}, extension: ".jsonl", evidence: submitted,
		recognizes: func(name string, content []byte) bool {
			return strings.HasPrefix(strings.ToLower(filepath.Ext(name)), ".json") || bytes.IndexAny(bytes.TrimSpace(content), "{[") == 0
		},
		write: writeRumorVerdicts,
		check: checkRumorVerdicts,
	}
}

func writeRumorVerdicts(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
	// Items keep no accounts, so the timelines are read again.
	timelines := records.Layout{Header: records.Named("timeline").In, Wanted: `a column "timeline"`, Encoding: textfile.Named(t.encoding)}
	file, err := records.Open(t.path, t.path, timelines)
	if err != nil {
		return err
	}
	defer file.Close()
	encoder, i := json.NewEncoder(out), 0
	encoder.SetEscapeHTML(false)
	for row := range file.Rows() {
		if i == len(predictions) {
			return fmt.Errorf("%s has changed since it was read", t.path)
		}
		tweets := tweetsOf(row)
		verdict := rumorVerdict{ID: t.Split.Items[i].Input.ID, Label: predictions[i].Label, Evidence: [][]any{}}
		for _, hit := range submitted(predictions[i]) {
			if tweets[hit.ID] == nil {
				return fmt.Errorf("the evidence %s is not in the timeline of %s", records.Quote(hit.ID), verdict.ID)
			}
			verdict.Evidence = append(verdict.Evidence, append(tweets[hit.ID], hit.Score))
		}
		if err := encoder.Encode(verdict); err != nil {
			return err
		}
		i++
	}
	return file.Err()
}

// tweetsOf returns the account, id and text of each tweet in a rumor's timeline, by id.
func tweetsOf(row *records.Row) map[string][]any {
	tweets := map[string][]any{}
	for _, v := range row.List(row.Need(records.Named("timeline")), "the timeline") {
		parts := row.List(v, "a tweet")
		if len(parts) < 3 {
			continue
		}
		id := row.ID(parts[1], "a tweet's id")
		if tweets[id] == nil {
			tweets[id] = []any{parts[0].Text, id, parts[2].Text}
		}
	}
	return tweets
}

func checkRumorVerdicts(r *Report, t *Test, content []byte) {
	e, lines := newEvidence(r, t), map[string]int{}
	var labels []string
	for i, line := range strings.Split(strings.TrimRight(string(content), "\r\n"), "\n") {
		var fields map[string]json.RawMessage // a struct would take its keys in any letter case
		var v rumorVerdict
		r.Rows++
		if json.Unmarshal([]byte(line), &fields) != nil {
			r.problem("line %d is not a JSON object: the file must have one for each rumor, each on a line of its own", i+1)
			continue
		}
		if fields["id"] == nil || fields["predicted_label"] == nil || json.Unmarshal([]byte(line), &v) != nil || v.Evidence == nil {
			r.problem(`line %d must have "id" and "predicted_label" as texts, and "predicted_evidence" as a list of lists`, i+1)
		}
		if v.ID == "" || !e.knows(i+1, v.ID) {
			continue
		}
		if first, repeated := lines[v.ID]; repeated {
			r.problem("line %d: the rumor %s is on line %d too", i+1, v.ID, first)
			continue
		}
		lines[v.ID], labels = i+1, append(labels, v.Label)
		r.checkLabel(t, i+1, v.Label)
		if len(v.Evidence) == 0 && (v.Label == "SUPPORTS" || v.Label == "REFUTES") {
			r.warning("line %d: the verdict has no evidence, so strict macro-F1 counts it as wrong", i+1)
		}
		for _, parts := range v.Evidence {
			if id, ok := tweetID(parts); ok {
				e.add(i+1, v.ID, id)
			} else {
				r.problem("line %d: evidence must be a list of account, id and text, all in quotes, and a score", i+1)
			}
		}
	}
	for _, item := range t.Split.Items {
		if lines[item.Input.ID] == 0 {
			r.problem("the rumor %s has no line", item.Input.ID)
		}
	}
	r.warnOfOneLabel(labels)
}

func tweetID(parts []any) (string, bool) {
	if len(parts) != 4 {
		return "", false
	}
	id, isText := parts[1].(string)
	_, isNumber := parts[3].(float64)
	return id, isText && isNumber
}

// evidence checks the tweets given for each rumor.
type evidence struct {
	report           *Report
	timelines, given map[string]map[string]bool
}

func newEvidence(r *Report, t *Test) *evidence {
	e := &evidence{report: r, timelines: map[string]map[string]bool{}, given: map[string]map[string]bool{}}
	for _, item := range t.Split.Items {
		timeline := map[string]bool{}
		for tweet, err := range item.Input.Corpus.Documents {
			timeline[tweet.ID] = err == nil
		}
		e.timelines[item.Input.ID], e.given[item.Input.ID] = timeline, map[string]bool{}
	}
	return e
}

// knows reports whether the test file has a rumor, and notes a problem if not.
func (e *evidence) knows(line int, rumor string) bool {
	if e.timelines[rumor] == nil {
		e.report.problem("line %d: the test file has no rumor %s", line, records.Quote(rumor))
	}
	return e.timelines[rumor] != nil
}

func (e *evidence) add(line int, rumor, tweet string) {
	given := e.given[rumor]
	switch {
	case !e.timelines[rumor][tweet]:
		e.report.problem("line %d: the tweet %s is not in the timeline of %s", line, records.Quote(tweet), rumor)
	case given[tweet]:
		e.report.problem("line %d: the tweet %s is given twice for %s", line, tweet, rumor)
	default:
		given[tweet] = true
		if len(given) == mostTweets+1 {
			e.report.problem("line %d: the rumor %s has more than %d tweets", line, rumor, mostTweets)
		}
	}
}

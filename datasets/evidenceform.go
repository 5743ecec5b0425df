package datasets

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/trace"
)

// An EvidenceForm is how a benchmark wants the evidence of a verdict to be given.
type EvidenceForm int

// The forms of evidence.
const (
	RankedDocuments     EvidenceForm = iota // a ranking
	Sentences                               // a ranking of sentences, which files list as pairs of page and line
	DocumentVerdicts                        // answers.Prediction.Documents
	QuestionsAndAnswers                     // answers.Prediction.Questions
)

// The labels of a dataset with DocumentVerdicts. Only a claim can have NoSide, since such a document is left out.
const (
	supports    = "SUPPORT"
	contradicts = "CONTRADICT"
	NoSide      = "NOT_ENOUGH_INFO"
)

// ClaimLabel returns the label that a claim has from those of its documents, whatever
// their order: the side that more of them take, SUPPORT on a tie, and NoSide if there are none.
func ClaimLabel(documents []answers.DocumentVerdict) string {
	against := 0
	for _, d := range documents {
		if d.Label == contradicts {
			against++
		}
	}
	switch {
	case len(documents) == 0:
		return NoSide
	case 2*against > len(documents):
		return contradicts
	}
	return supports
}

// SentenceID names a sentence of a document, counted from 0.
func SentenceID(document string, n int) string { return document + ":" + strconv.Itoa(n) }

// CutSentenceID undoes SentenceID. For any other id it returns that id and false.
func CutSentenceID(id string) (document string, n int, ok bool) {
	at := strings.LastIndexByte(id, ':')
	if at <= 0 || !records.IsDigits(id[at+1:]) {
		return id, 0, false
	}
	n, err := strconv.Atoi(id[at+1:])
	if err != nil {
		return id, 0, false
	}
	return id[:at], n, true
}

// WithEvidence returns a prediction with its evidence in the split's form. If the method gave
// none in that form, its evidence is the passages that it read, in the order of its ranking.
// An answer whose source is the id of a passage in a pool gets that passage's URL.
func (s *Split) WithEvidence(p answers.Prediction, read []trace.Passage) answers.Prediction {
	switch {
	case s.EvidenceForm == DocumentVerdicts && len(p.Documents) > 0:
		p.Documents = slices.DeleteFunc(slices.Clone(p.Documents), func(d answers.DocumentVerdict) bool { return d.Label == NoSide })
	case s.EvidenceForm == DocumentVerdicts && p.Label != "" && p.Label != NoSide:
		var ids []string
		for _, passage := range inRankedOrder(read, p.Ranking) {
			ids = append(ids, passage.ID)
		}
		p.Documents = VerdictsOn(ids, p.Label)
	case s.EvidenceForm == QuestionsAndAnswers && len(p.Questions) == 0:
		passages := inRankedOrder(read, p.Ranking)
		for _, passage := range passages[:min(len(passages), metrics.MostQuestions)] {
			p.Questions = append(p.Questions, answers.Question{Answer: passage.Text, URL: s.sources[documentOf(passage.ID)]})
		}
	default:
		p.Questions = slices.Clone(p.Questions)
		for i, q := range p.Questions {
			url, inPool := s.sources[documentOf(q.URL)]
			if inPool {
				p.Questions[i].URL = url
			}
		}
	}
	return p
}

// documentOf returns the id of the document that a passage is, or was cut from, as "d7#2" is from "d7".
func documentOf(passage string) string {
	at := strings.LastIndexByte(passage, '#')
	if at < 0 || !records.IsDigits(passage[at+1:]) { // an id may be a URL with a fragment
		return passage
	}
	return passage[:at]
}

// AbstractOf returns the id of the document that a sentence or a passage is from, and any other id as it is.
func AbstractOf(id string) string {
	document, _, _ := CutSentenceID(documentOf(id))
	return document
}

// inRankedOrder also drops the repeats that come of several voters reading one passage.
func inRankedOrder(read []trace.Passage, ranking []answers.Hit) (passages []trace.Passage) {
	seen, ranks := map[string]bool{}, map[string]int{}
	for i, hit := range ranking {
		ranks[hit.ID] = i - len(ranking) // below the 0 of a document that is not ranked
	}
	for _, passage := range read {
		if !seen[passage.ID] {
			seen[passage.ID], passages = true, append(passages, passage)
		}
	}
	slices.SortStableFunc(passages, func(a, b trace.Passage) int { return cmp.Compare(ranks[documentOf(a.ID)], ranks[documentOf(b.ID)]) })
	return passages
}

// VerdictsOn gives the label to the document of each passage id. Passages that are sentences become their documents' rationales.
func VerdictsOn(passages []string, label string) (verdicts []answers.DocumentVerdict) {
	for _, passage := range passages {
		id, n, isSentence := CutSentenceID(documentOf(passage))
		i := slices.IndexFunc(verdicts, func(d answers.DocumentVerdict) bool { return d.ID == id })
		if i < 0 {
			i, verdicts = len(verdicts), append(verdicts, answers.DocumentVerdict{ID: id, Label: label})
		}
		if isSentence && !slices.Contains(verdicts[i].Sentences, n) {
			verdicts[i].Sentences = append(verdicts[i].Sentences, n)
		}
	}
	return verdicts
}

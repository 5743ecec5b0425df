package datasets

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func feverFormat() Format {
	evidence := []string{"evidence-P", "evidence-R", "evidence-F1"}
	return Format{
		Name:  "fever",
		Help:  "FEVER: claims, each checked against the sentences of Wikipedia",
		Tasks: []Task{Verify, Retrieve, Classify},
		Keys: labelKeys(settings.Key{
			Name: "corpus", Kind: settings.File, Help: "the wiki-pages as one file; each sentence is a document named PAGE:LINE",
		}),
		Depth:   5,
		Metrics: map[Task][]string{Verify: append([]string{"FEVER"}, evidence...), Retrieve: {"evidence-R", "evidence-P", "evidence-F1"}},
		Read:    readFever,
	}
}

func readFever(task Task, spec *settings.Spec) (*Split, error) {
	composed := false // some page's title has a letter and its accent as one character
	l := layout{
		id:     records.Named("id"),
		text:   records.Named("claim"),
		label:  records.Named("label"),
		labels: []string{"SUPPORTS", "REFUTES", "NOT ENOUGH INFO"},
		gold:   records.Named("evidence", "all_evidence", "verifiable"),
		more: func(row *records.Row, item *Item) {
			addEvidenceGroups(row, item)
			for id := range item.Gold.Relevance {
				composed = composed || !norm.NFD.IsNormalString(id)
			}
		},
	}
	redacted := isRedacted(l, spec)
	if redacted {
		l.id = records.Field{}
	}
	split, err := l.read(task, spec)
	if err != nil {
		return nil, err
	}
	split.EvidenceForm = Sentences
	if redacted {
		split.IDsWithheld, split.FileColumns = true, nil
		split.ScoreOnly = "its claims are withheld, so it serves only to score predictions"
	}
	if composed {
		return split, wikiPages("pages", func(title string) string { return title }).attach(split, spec)
	}
	// FEVER's gold writes accents apart from their letters, and its scorer wants titles spelled exactly so.
	return split, wikiPages("pages in NFD", norm.NFD.String).attach(split, spec)
}

// isRedacted reports whether a file has several rows, all with one id and one claim, as the scorer's own
// test file has. If the file can't be read, reading its items will say why.
func isRedacted(l layout, spec *settings.Spec) bool {
	file, err := openSource(spec, "path", l.tableLayout(columnMap{}))
	if err != nil {
		return false
	}
	defer file.Close()
	var first [2]string
	rows := 0
	for row := range file.Rows() {
		own := [2]string{row.Get(l.id).Text, row.Get(l.text).Text}
		if rows == 0 {
			first = own
		}
		if own != first || own[0] == "" {
			return false
		}
		rows++
	}
	return rows > 1
}

// addEvidenceGroups reads groups of [annotation, evidence id, page, line]. A claim without evidence has null for the last two.
func addEvidenceGroups(row *records.Row, item *Item) {
	gold := &item.Gold
	for _, listed := range row.List(row.Get(records.Named("evidence")), "the evidence") {
		var group []string
		for _, v := range row.List(listed, "a group of evidence") {
			parts := row.List(v, "a sentence in a group of evidence")
			if len(parts) != 4 {
				row.Failf("a sentence of evidence must be a list of annotation, evidence id, page and line, and this one has %d parts", len(parts))
				return
			}
			if parts[2].Kind != records.Null {
				group = append(group, SentenceID(row.ID(parts[2], "the page"), row.Ordinal(parts[3], "the line of a page")))
			}
		}
		if group == nil || slices.ContainsFunc(gold.EvidenceGroups, func(other []string) bool { return slices.Equal(other, group) }) {
			continue
		}
		if gold.Relevance == nil {
			gold.Relevance = map[string]int{}
		}
		for _, id := range group {
			gold.Relevance[id] = 1
		}
		gold.EvidenceGroups = append(gold.EvidenceGroups, group)
	}
}

// wikiPages reads the sentences of pages. Each gets its page's title before it, since most name their subject by a pronoun.
func wikiPages(kind string, spell func(title string) string) articleFile {
	id, lines := records.Named("id"), records.Named("lines")
	pages := articleFile{kind: "whole " + kind, id: id, body: lines, documents: func(row *records.Row) []Document {
		page := readWikiPage(row, id, lines)
		if page.sentences == nil {
			return nil
		}
		return []Document{{ID: spell(page.id), Text: page.title + ": " + strings.Join(page.sentences, " ")}}
	}}
	return articleFile{kind: kind, id: id, body: lines, parents: &pages, documents: func(row *records.Row) (sentences []Document) {
		page := readWikiPage(row, id, lines)
		name := spell(page.id)
		for i, sentence := range page.sentences {
			sentences = append(sentences, Document{ID: SentenceID(name, page.numbers[i]), Text: page.title + ": " + sentence})
		}
		return sentences
	}}
}

// A wikiPage has the sentences that are not blank, and the number of each.
type wikiPage struct {
	id, title string
	sentences []string
	numbers   []int
}

var wikiPunctuation = strings.NewReplacer(
	"-LRB-", "(", "-RRB-", ")", "-LSB-", "[", "-RSB-", "]", "-LCB-", "{", "-RCB-", "}", "-COLON-", ":",
)

// readWikiPage reads a page whose lines each have a number, a sentence and its links, with tabs between them.
func readWikiPage(row *records.Row, id, lines records.Field) (page wikiPage) {
	text := row.Text(row.Need(lines), "the lines")
	if records.IsBlank(text) { // the published file begins with a page that has not even an id
		return page
	}
	page.id = row.ID(row.Need(id), "the id")
	page.title = wikiPunctuation.Replace(strings.ReplaceAll(page.id, "_", " "))
	next := 0
	for line := range strings.Lines(text) {
		number, rest, _ := strings.Cut(line, "\t")
		n, err := strconv.Atoi(strings.TrimSpace(number))
		if err != nil && next == 0 {
			row.Failf("the lines of the page %s must each have a number, a tab and a sentence", records.Quote(page.id))
		}
		if err != nil || n < next { // the rest of a link with a line break in it
			continue
		}
		next = n + 1
		sentence, _, _ := strings.Cut(rest, "\t")
		if !records.IsBlank(sentence) {
			page.sentences = append(page.sentences, wikiPunctuation.Replace(strings.TrimSpace(sentence)))
			page.numbers = append(page.numbers, n)
		}
	}
	return page
}

package datasets

import (
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func rumorsFormat() Format {
	return Format{
		Name:  "ct24-rumors",
		Help:  "CheckThat! 2024 task 5: rumors, each searched in its own timeline of tweets",
		Tasks: []Task{Retrieve, Verify},
		Keys:  labelKeys(),
		Depth: 5,
		Read:  readRumors,
	}
}

func readRumors(task Task, spec *settings.Spec) (*Split, error) {
	t := timelines{texts: map[string]string{}, fields: NewDocumentFieldReader(spec)}
	split, err := layout{
		id:     records.Named("id"),
		text:   records.Named("rumor", "rumour", "claim", "text"),
		label:  records.Named("label"),
		labels: []string{"SUPPORTS", "REFUTES", "NOT ENOUGH INFO"},
		gold:   records.Named("evidence"),
		more:   t.add,
		finish: t.warn,
	}.read(task, spec)
	if err != nil {
		return nil, err
	}
	if err := t.fields.Check(spec.Source("path").Name); err != nil {
		return nil, err
	}
	whole := NewCorpus("the timelines of "+spec.Source("path").Name, t.all)
	for _, item := range split.Items {
		item.Input.Corpus.Whole = whole
	}
	return split, nil
}

// timelines gathers the tweets of a split. Where an id comes again, in one
// timeline or in their union, its first text stands.
type timelines struct {
	all    []Document
	texts  map[string]string
	fields *FieldReader

	repeated, reworded, unreachable records.Tally
}

func (t *timelines) add(row *records.Row, item *Item) {
	var pool []Document
	inPool := map[string]bool{}
	for _, v := range row.List(row.Need(records.Named("timeline")), "the timeline") {
		tweet := t.readTweet(row, v)
		t.repeated.AddIf(inPool[tweet.ID], row.Line)
		if inPool[tweet.ID] {
			continue
		}
		inPool[tweet.ID], pool = true, append(pool, tweet)
		if text, known := t.texts[tweet.ID]; known {
			t.reworded.AddIf(text != tweet.Text, row.Line)
		} else {
			t.texts[tweet.ID], t.all = tweet.Text, append(t.all, tweet)
		}
	}
	item.Input.Corpus = NewCorpus("the timeline of "+item.Input.ID, pool)
	for _, v := range row.List(row.Get(records.Named("evidence")), "the evidence") {
		if item.Gold.Relevance == nil {
			item.Gold.Relevance = map[string]int{}
		}
		id := t.readTweet(row, v).ID
		item.Gold.Relevance[id] = 1
		t.unreachable.AddIf(!inPool[id], row.Line)
	}
}

func (t *timelines) warn(file *records.Reader) {
	t.repeated.Warn(file, "tweets that stand twice in one timeline, of which the first is kept")
	t.reworded.Warn(file, "tweets whose text differs from that in an earlier timeline")
	t.unreachable.Warn(file, "evidence tweets that are not in their rumor's timeline, and so can't be retrieved")
}

func (t *timelines) readTweet(row *records.Row, v records.Value) Document {
	parts := row.List(v, "a tweet")
	if len(parts) < 3 {
		row.Failf("a tweet must be a list of account, id and text, and this one has %d parts", len(parts))
		return Document{}
	}
	tweet := Document{ID: row.ID(parts[1], "a tweet's id"), Text: row.Text(parts[2], "a tweet's text")}
	if len(t.fields.names) > 0 {
		tweet.Fields = t.fields.Read(row.Within(records.Value{Kind: records.Object, Keys: []string{"account"}, Items: parts[:1]}, "a tweet"))
	}
	return tweet
}

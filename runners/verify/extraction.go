package verify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/schema"
)

// An extraction is the form of the first reply of "two-step".
type extraction struct {
	labelSet
	most int // sentences
}

// A finding is one extracted sentence.
type finding struct {
	Text  string `json:"text"`
	Label string `json:"label"`
}

// schema has the text before the label, so that a model reads a sentence before it judges it.
func (e extraction) schema() json.RawMessage {
	sentence := schema.Object(schema.Key("text", schema.String()), schema.Key("label", schema.Enum(e.labels)))
	return schema.Object(schema.Key("sentences", schema.Array(schema.Key("items", sentence), schema.Key("maxItems", e.most))))
}

// read returns a reply's findings, of which there may be more than were asked
// for. One that stands twice counts once, and one without words, such as "...", not at all.
func (e extraction) read(reply models.Reply) ([]finding, error) {
	var object struct {
		Sentences *[]struct {
			Text  *string
			Label any
		}
	}
	if err := reply.JSON(&object); err != nil {
		return nil, err
	}
	if object.Sentences == nil {
		return nil, models.Failf(models.Unreadable, `the reply's JSON has no list "sentences"`)
	}
	var findings []finding
	for _, s := range *object.Sentences {
		label, ok := models.FindLabel(fmt.Sprint(s.Label), e.labels) // True may come as a JSON boolean
		if !ok || s.Text == nil {
			return nil, models.Failf(models.Unreadable, `a sentence lacks its "text", or one of the labels %s`, strings.Join(e.labels, ", "))
		}
		if f := (finding{strings.TrimSpace(*s.Text), label}); hasWords(f.Text) && !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	if len(findings) == 0 && len(*object.Sentences) > 0 { // which is not the empty list that says there is no evidence
		return nil, models.Failf(models.Unreadable, `the reply's sentences have no words, or only the prompt's "..."`)
	}
	return findings, nil
}

func hasWords(text string) bool {
	return !models.IsPlaceholder(text) &&
		strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// demonstrate returns the reply that a training item calls for. Datasets label
// claims and not sentences, so its key sentences all get the claim's label.
// Where its gold names evidence, only that is used.
func (e extraction) demonstrate(item datasets.Item, noEvidence string) string {
	label := item.Gold.Label
	if label == "" {
		return ""
	}
	var findings []string
	if label != noEvidence || e.meaningOf(label).side == against {
		sentences := e.keySentences(item)
		for _, s := range sentences[:min(len(sentences), e.most)] {
			if s.judged == sentences[0].judged {
				findings = append(findings, fmt.Sprintf(`{"text": %s, "label": %s}`, schema.JSON(s.text), schema.JSON(label)))
			}
		}
	}
	return `{"sentences": [` + strings.Join(findings, ", ") + `]}`
}

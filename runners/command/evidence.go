package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/program"
	"github.com/claimgrid/claimgrid/trace"
)

// A listPart is a part of a reply that is a list of objects.
type listPart struct {
	name, example    string
	wanted, optional []string // the keys of an entry
}

var (
	documentsPart = listPart{
		"documents", `[{"id": 4983, "label": "SUPPORT", "sentences": [2, 0]}]`, []string{"id", "label", "sentences"}, nil,
	}
	questionsPart = listPart{"questions", `[{"question": "…", "answer": "…", "url": "…"}]`, []string{"question", "answer"}, []string{"url"}}
	premisesPart  = listPart{
		"premises", `[{"text": "…", "relation": "attacks", "source": "d1"}]`, []string{"text", "relation"}, []string{"source", "ungrounded"},
	}
)

// read fills a slice of structs. An entry may lack a key or have a further one, but both together are taken for a misnamed key.
func (p listPart) read(value json.RawMessage, into any) error {
	if value == nil {
		return nil
	}
	form := fmt.Sprintf("%q must be a list such as %s", p.name, p.example)
	var entries []map[string]json.RawMessage
	if json.Unmarshal(value, &entries) != nil {
		return errors.New(form)
	}
	for i, entry := range entries {
		keys := slices.Sorted(maps.Keys(entry))
		lacking := slices.IndexFunc(p.wanted, func(key string) bool { return !hasKey(keys, key) })
		unknown := slices.IndexFunc(keys, func(key string) bool { return !hasKey(p.wanted, key) && !hasKey(p.optional, key) })
		if lacking >= 0 && unknown >= 0 {
			return fmt.Errorf("%s, and its entry %d has %.100q but no %q", form, i+1, keys[unknown], p.wanted[lacking])
		}
	}
	if err := program.Decode(value, into); err != nil {
		return fmt.Errorf("%s: %w", form, err)
	}
	return nil
}

// hasKey ignores case, as encoding/json does.
func hasKey(keys []string, key string) bool {
	return slices.ContainsFunc(keys, func(other string) bool { return strings.EqualFold(other, key) })
}

// warnOfEvidence notes where the evidence that will be scored may not be what the program meant.
func warnOfEvidence(ctx context.Context, form datasets.EvidenceForm, p answers.Prediction, given []datasets.Document) {
	const standIn = "the program gives no %q, so the passages that it was given are scored and submitted as its evidence"
	switch {
	case len(given) > 0 && form == datasets.QuestionsAndAnswers && len(p.Questions) == 0:
		trace.Warn(ctx, fmt.Sprintf(standIn, questionsPart.name))
	case len(given) > 0 && form == datasets.DocumentVerdicts && len(p.Documents) == 0 && p.Label != datasets.NoSide:
		trace.Warn(ctx, fmt.Sprintf(standIn, documentsPart.name))
	case form == datasets.DocumentVerdicts:
		for _, verdict := range p.Documents {
			isItsSource := func(d datasets.Document) bool { return datasets.AbstractOf(d.ID) == verdict.ID }
			if datasets.AbstractOf(verdict.ID) != verdict.ID {
				trace.Warn(ctx, `the program's "documents" have ids of sentences or passages, which match no gold: `+
					`for 4983:2, give the id 4983 with "sentences": [2]`)
			} else if len(given) > 0 && !slices.ContainsFunc(given, isItsSource) {
				trace.Warn(ctx, `the program's "documents" name an abstract that is not in its evidence: `+
					"unless it searches the corpus itself, check that it gives ids and not places in a list")
			}
		}
	}
}

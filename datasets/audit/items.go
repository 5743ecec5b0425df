package audit

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
)

func hasEvidence(item datasets.Item) bool { return len(item.Input.Evidence) > 0 }
func hasGoldText(item datasets.Item) bool { return item.Gold.Text != "" }

// references returns all of an item's gold texts.
func references(item datasets.Item) []string {
	if !hasGoldText(item) {
		return nil
	}
	return append([]string{item.Gold.Text}, item.Gold.OtherTexts...)
}

// hasInputs is false for a file of gold alone, such as qrels, whose texts are absent and not empty.
func hasInputs(split *datasets.Split) bool {
	return split.ScoreOnly == "" || slices.ContainsFunc(split.Items, func(item datasets.Item) bool { return item.Input.Text != "" })
}

func itemFindings(split *datasets.Split) []Finding {
	var (
		items                  = split.Items
		repeated, repeatedItem = Finding{Check: RepeatedInput}, Finding{Check: RepeatedItem}
		conflicting            = Finding{Check: ConflictingLabels}
		empty, emptyGold       = Finding{Check: EmptyInput}, Finding{Check: EmptyGold}
		noEvidence, trailing   = Finding{Check: NoEvidence}, Finding{Check: TrailingNone}

		inputs, wholes = newTextSet(), newTextSet()
		firstLabels    = map[digest]string{}
		documents      = map[string]fingerprint{}
	)
	evidenced, goldTexts := slices.ContainsFunc(items, hasEvidence), slices.ContainsFunc(items, hasGoldText)
	for _, item := range items {
		id, text, input := item.Input.ID, item.Input.Text, fingerprintOf(item.Input.Text)
		whole := withEvidence(input, item.Input.Evidence, documents)
		exact, loose := inputs.add(input)
		repeated.consider(id, text, exact, loose)
		empty.note(id, text, saysNothing(text))
		trailing.note(id, text, endsInNone(text))
		if goldTexts {
			emptyGold.note(id, item.Gold.Text, saysNothing(item.Gold.Text))
		}
		if evidenced {
			exact, loose = wholes.add(whole)
			repeatedItem.consider(id, text, exact, loose)
			noEvidence.note(id, text, !slices.ContainsFunc(item.Input.Evidence, func(d datasets.Document) bool { return !saysNothing(d.Text) }))
		}
		if label := item.Gold.Label; label != "" {
			if firstLabels[whole.exact] == "" {
				firstLabels[whole.exact] = label
			}
			conflicting.note(id, text, label != firstLabels[whole.exact])
		}
	}
	if !hasInputs(split) {
		return applied(emptyGold)
	}
	return applied(repeated, repeatedItem, conflicting, empty, emptyGold, noEvidence, trailing)
}

// withEvidence extends an item's fingerprint to all that a method sees of it.
// Many items may share one long document, so known keeps the documents'.
func withEvidence(f fingerprint, evidence []datasets.Document, known map[string]fingerprint) fingerprint {
	for _, document := range evidence {
		if _, ok := known[document.Text]; !ok {
			known[document.Text] = fingerprintOf(document.Text)
		}
		f = f.then(known[document.Text])
	}
	return f
}

// overlap finds the items of a split that a system could have learnt from another.
func overlap(split, other Split) []Finding {
	inputs, golds, relevant := newTextSet(), newTextSet(), map[string]bool{}
	for _, item := range other.Items {
		inputs.add(fingerprintOf(item.Input.Text))
		for _, text := range references(item) {
			golds.add(fingerprintOf(text))
		}
		for _, id := range relevantIDs(item) {
			relevant[id] = true
		}
	}
	input, gold := Finding{Check: InputOverlap, Against: other.Name}, Finding{Check: GoldOverlap, Against: other.Name}
	for _, item := range split.Items {
		exact, loose := inputs.has(fingerprintOf(item.Input.Text))
		input.consider(item.Input.ID, item.Input.Text, exact, loose)
		switch {
		case hasGoldText(item) && len(golds.exact) > 0:
			exact, loose = golds.hasAny(references(item))
			gold.consider(item.Input.ID, item.Gold.Text, exact, loose)
		case judged(item) && len(relevant) > 0:
			gold.note(item.Input.ID, item.Input.Text, slices.ContainsFunc(relevantIDs(item), func(id string) bool { return relevant[id] }))
		}
	}
	if !hasInputs(split.Split) || !hasInputs(other.Split) {
		return applied(gold)
	}
	return applied(input, gold)
}

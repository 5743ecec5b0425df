package verify

import (
	"strings"
	"unicode"
)

// A side is where a label puts the evidence.
type side int

const (
	unknown side = iota // claimgrid does not know the label
	mixed
	against
	inFavour
	neutral
)

// A meaning is what claimgrid knows of a label of the public datasets.
type meaning struct {
	side  side
	rank  int    // in the default precedence, the lowest first
	gloss string // for a prompt
}

// meaningOf ignores case, spacing and punctuation. The ranks extend the rule of
// Acosta et al.: mixed evidence outweighs evidence against, and that outweighs
// evidence in favour.
func meaningOf(label string) meaning {
	switch strings.Join(strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) }), "") {
	case "conflicting", "halftrue", "halftruefalse", "mixed", "mixture":
		return meaning{mixed, 1, "the claim is partly right and partly wrong, or the evidence points both ways"}
	case "pantsfire", "pantsonfire":
		return meaning{against, 2, "the claim is not just wrong but absurd"}
	case "false", "refutes", "refute", "refuted", "disagree":
		return meaning{against, 3, "the evidence contradicts the claim"}
	case "barelytrue", "mostlyfalse":
		return meaning{against, 4, "the claim has a grain of truth, but leaves out what would change the picture"}
	case "mostlytrue":
		return meaning{inFavour, 5, "the claim is right, but needs a qualification"}
	case "true", "supports", "support", "supported", "agree":
		return meaning{inFavour, 6, "the evidence bears the claim out"}
	case "discuss":
		return meaning{neutral, 7, "the evidence is about the claim, but takes no side"}
	case "notenoughinfo", "notenoughinformation", "nei", "unknown", "unverified":
		return meaning{neutral, 8, "the evidence does not settle the claim"}
	case "unrelated":
		return meaning{neutral, 9, "the evidence is about something else"}
	}
	return meaning{}
}

// Package argument writes the premises for and against a claim as text and as
// a graph, and reads the text back.
package argument

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
)

// The relations of a premise to its claim.
const (
	Supports          = "supports"
	PartiallySupports = "partially supports"
	Attacks           = "attacks"
	PartiallyAttacks  = "partially attacks"
)

// Relations returns the four relations.
func Relations() []string { return []string{Supports, PartiallySupports, Attacks, PartiallyAttacks} }

// Relation returns the relation that a word names, as "Partial_support" does.
func Relation(name string) (string, bool) {
	name = strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" \t_-", r) }), " ")
	name = partially.Replace(strings.TrimSuffix(name, "s") + "s")
	return name, slices.Contains(Relations(), name)
}

var partially = strings.NewReplacer("partial ", "partially ", "partly ", "partially ")

// None is the written form of an argument that has no premise, where an empty
// text would be taken for a missing one.
const None = "None"

// Text returns a line for each premise, such as "Partially attacks: Tolls fell."
func Text(premises []answers.Premise) string {
	lines := make([]string, len(premises))
	for i, p := range premises {
		lines[i] = capitalized(p.Relation)
		if p.Ungrounded {
			lines[i] += " (ungrounded)"
		}
		lines[i] += ": " + strings.Join(strings.Fields(p.Text), " ")
	}
	return strings.Join(lines, "\n")
}

func capitalized(text string) string {
	if text != "" && 'a' <= text[0] && text[0] <= 'z' {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

var (
	// A premise opens a line. Some models can't write a line break, so with a
	// capital letter it may also follow a space.
	opening = regexp.MustCompile(`(?im:^[ \t]*(?:[-*•]|\d+[.)])?[ \t]*` +
		`((?:part(?:ial|ially|ly)[ _-])?(?:support|attack)s?)(?: \(ungrounded\))?:)` +
		`|[ \t](Partially [Ss]upports|Partially [Aa]ttacks|Supports|Attacks):`)
	pointer = regexp.MustCompile(`\s*\[(\d+)\]\.?$`)
)

// Parse reads what Text writes, or None. A number in brackets after a premise,
// as in "[2]", becomes its Source.
func Parse(text string) ([]answers.Premise, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(strings.TrimSuffix(text, "."), None) {
		return nil, nil
	}
	found := opening.FindAllStringSubmatchIndex(text, -1)
	if len(found) == 0 || found[0][0] > 0 {
		return nil, errors.New(`it does not open with "Supports:", "Partially supports:", "Attacks:" or "Partially attacks:"`)
	}
	premises := make([]answers.Premise, len(found))
	for i, at := range found {
		end := len(text)
		if i+1 < len(found) {
			end = found[i+1][0]
		}
		p := &premises[i]
		p.Relation, _ = Relation(text[max(at[2], at[4]):max(at[3], at[5])])
		p.Text = strings.TrimSpace(text[at[1]:end])
		if strings.Contains(p.Text, "\n") {
			return nil, fmt.Errorf("the line after premise %d does not open with a relation", i+1)
		}
		if number := pointer.FindStringSubmatch(p.Text); number != nil {
			p.Text, p.Source = strings.TrimSuffix(p.Text, number[0]), number[1]
		}
		if p.Text == "" {
			return nil, fmt.Errorf("premise %d is empty", i+1)
		}
	}
	return premises, nil
}

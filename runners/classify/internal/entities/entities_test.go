package entities

import (
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/trace"
)

func TestRulesFindNumbersAndDates(t *testing.T) {
	for text, want := range map[string]string{
		"Tolls rose 12.5% to $1,200.":                     "Tolls rose [NUM] to [NUM].",
		"Twenty-five thousand people, or 3 per cent":      "[NUM] people, or [NUM]",
		"It cost 2000 dollars in 2000, and €2000 later":   "It cost [NUM] in [DATE], and [NUM] later",
		"One of the 3rd batch; no one saw one million":    "One of the [NUM] batch; no one saw [NUM]",
		"Two-thirds left":                                 "[NUM] left",
		"On May 5, 2020 and 2021-03-04, or 3/4/21":        "On [DATE] and [DATE], or [DATE]",
		"May I march in May, or in March 2019?":           "May I march in [DATE], or in [DATE]?",
		"Since 4 July, and last April":                    "Since [DATE], and [DATE]",
		"Four years ago, the last 10 days, next week":     "[DATE], the [DATE], [DATE]",
		"A 30-year-old in the 1990s and 21st century":     "A [DATE] in the [DATE] and [DATE]",
		"Monday at 10:30 p.m. or 9am, won 3:1":            "[DATE] at [DATE] or [DATE], won [NUM]",
		"The G20 is often a tenant of the day, attentive": "The G20 is often a tenant of the day, attentive",
		"पुल ४५ और ٣٠, 桥12个":                              "पुल [NUM] और [NUM], 桥[NUM]个",
		"":                                                "",
	} {
		if got := Mask(text, sharedRules().find(text, nil)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTheTaggerGoesBeforeTheRules(t *testing.T) {
	const text = "Zoë of Studio 54 sold 3 copies of Catch 22 to Danes for ten euros, says Rex"
	span := func(part, label string) models.Entity {
		start := strings.Index(text, part)
		return models.Entity{Label: label, Start: start, End: start + len(part)}
	}
	tagged := []models.Entity{
		span("Zoë", "person"), span("Studio 54", "ORG"), span("Catch 22", "WORK_OF_ART"),
		span("Danes", "MISC"), span("ten euros", "MONEY"), span("Rex", "DOG"),
	}
	ctx, record := trace.Start(t.Context())
	found := (&Finder{groups: defaultGroups(), rules: sharedRules()}).group(ctx, text, tagged)
	if got := Mask(text, found); got != "[PER] of [ORG] sold [NUM] copies of Catch 22 to [GPE] for [NUM], says Rex" {
		t.Error(got)
	}
	if got := Counts(found); !slices.Equal(got, []int{2, 0, 1, 0, 1, 1}) {
		t.Errorf("counts %v", got)
	}
	if len(record.Warnings) != 1 || !strings.Contains(record.Warnings[0], `"DOG" has no group`) {
		t.Errorf("warnings %q", record.Warnings)
	}
}

func FuzzRules(f *testing.F) {
	f.Add("in May 5, 2020 \xff $3rd ４", 3, 8)
	f.Fuzz(func(t *testing.T, text string, start, end int) {
		var taken []models.Entity
		if 0 <= start && start < end && end <= len(text) {
			taken = append(taken, models.Entity{Label: "ORG", Start: start, End: end})
		}
		last := 0
		for _, e := range (&Finder{groups: defaultGroups(), rules: sharedRules()}).group(t.Context(), text, taken) {
			if e.Start < last || e.End <= e.Start || e.End > len(text) {
				t.Fatalf("%v overlaps another or lies outside %q", e, text)
			}
			last = e.End
		}
	})
}

package prompting

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// checkedPrompt parses a prompt and tries it on sample items, so that one that
// could not work costs no call.
func checkedPrompt(source settings.Source, question Question, withExamples bool) (*models.Prompt, error) {
	bare := datasets.Input{Text: "one text", Evidence: []datasets.Document{{Text: "evidence"}}}
	prompt, err := models.ParsePrompt(source, question.View(bare, nil))
	if err != nil {
		return nil, err
	}
	first, second := bare, bare
	first.Language, second.Language, second.Text = "eng", "eng", "another text"

	var chats [][]models.Message
	for _, view := range []any{question.View(first, nil), question.View(second, nil), question.View(first, []datasets.Item{{Input: second}})} {
		messages, err := prompt.Render(view)
		if err != nil {
			return nil, err
		}
		chats = append(chats, messages)
	}
	switch {
	case slices.Equal(chats[0], chats[1]):
		return nil, fmt.Errorf("prompt %s never shows the item's text: put in its field, such as {{.Post}} or {{.Claim}}, with double braces and a dot", source.Name)
	case withExamples && slices.Equal(chats[0], chats[2]):
		return nil, fmt.Errorf("prompt %s never shows its examples: add {{range .Examples}}…{{end}}", source.Name)
	}
	return prompt, nil
}

// CheckShows refuses a prompt that comes out the same for two views, which
// differ only in what it is meant to show with the given action.
func CheckShows(source settings.Source, one, other any, what, action string) error {
	prompt, err := models.ParsePrompt(source, one)
	if err != nil {
		return err
	}
	first, _ := prompt.Render(one) // ParsePrompt has tried it
	second, err := prompt.Render(other)
	if err == nil && slices.Equal(first, second) {
		return fmt.Errorf("prompt %s never shows %s: add %s", source.Name, what, action)
	}
	return err
}

package prompting

import (
	"context"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners/internal/trainingdata"
)

// objective trains a fine-tuned model on each item as a chat: the prompt, and the answer
// wanted. The prompt has no examples, so one training serves every way of choosing them.
func objective(asker ask.Asker, question Question) training.Objective {
	if question.Answer == nil {
		return training.Objective{}
	}
	chat := func(ctx context.Context, item datasets.Item) (*models.Example, error) {
		item, err := question.Complete.aside(ctx, item)
		if err != nil {
			return nil, err
		}
		answer := question.Answer(item)
		if answer == "" {
			return nil, nil
		}
		example, err := asker.Example(ctx, question.View(item.Input, nil), answer)
		return &example, err
	}
	return training.Objective{Examples: func(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
		return trainingdata.Examples(ctx, items, chat)
	}}
}

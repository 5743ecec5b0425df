package training

import (
	"context"
	"path/filepath"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/settings"
)

// A JointRetriever is a retriever's embedding model that is trained with a chat model.
// It belongs to one Objective.
type JointRetriever struct {
	Spec  *settings.Spec // of the embedding model, which is not itself derived
	Base  *models.Model  // the model of Spec
	Joint endpoint.Joint

	trained Handle // nil unless the config derives the chat model
}

// Model is the Handle of the embedding model: the trained one, or Base if the
// config trains nothing.
func (r *JointRetriever) Model(ctx context.Context) (*models.Model, error) {
	if r.trained == nil {
		return r.Base, nil
	}
	return r.trained(ctx)
}

// within returns the embedding model that a product's training made.
func (r *JointRetriever) within(p *product) (*models.Model, error) {
	const suffix = "/" + endpoint.RetrieverFolder
	return r.Base.Derive(p.record.Name+suffix, string(p.key)+suffix, func(ctx context.Context) (string, error) {
		folder, err := p.get(ctx)
		return filepath.Join(folder, endpoint.RetrieverFolder), err
	})
}

// startOf returns the embedding model that a fine-tuning starts from. One whose
// base was trained with a retriever goes on with that retriever.
func (r *JointRetriever) startOf(p *product) (*models.Model, error) {
	if len(p.parts) == 0 {
		return r.Base, nil
	}
	return r.within(p.parts[0])
}

// trainsMoreThanTheModel reports whether more than the model's own weights are trained.
func (o Objective) trainsMoreThanTheModel() bool { return o.GraphRate > 0 || o.Retriever != nil }

package soup

import (
	"cmp"
	"slices"
)

// Normalized returns shares in proportion to values, or equal ones if all are 0.
func Normalized(values []float64) []float64 {
	var sum float64
	for _, value := range values {
		sum += value
	}
	if sum == 0 {
		return Uniform(len(values))
	}
	shares := make([]float64, len(values))
	for i, value := range values {
		shares[i] = value / sum
	}
	return shares
}

// Uniform gives each of n members 1/n.
func Uniform(n int) []float64 { return slices.Repeat([]float64{1 / float64(n)}, n) }

// ByLoss is the formula of Frick, Vogel and Choi (2023): wᵢ = Lᵢ / ΣL. It gives
// the most weight to the worst model.
func ByLoss(losses []float64) []float64 { return Normalized(losses) }

// ByInverseLoss is what their prose describes: wᵢ = (1/Lᵢ) / Σ(1/L). Members
// without any loss share all the weight, which is the formula's limit.
func ByInverseLoss(losses []float64) []float64 {
	least, inverses := slices.Min(losses), make([]float64, len(losses))
	for i, loss := range losses {
		inverses[i] = 1
		if loss != least {
			inverses[i] = least / loss
		}
	}
	return Normalized(inverses)
}

// Greedy is Recipe 1 of Wortsman et al. (2022). It takes the members from the
// best score down, and keeps each whose uniform soup with those already kept
// scores no less. Higher scores are better.
func Greedy(scores []float64, scoreOf func(weights []float64) (float64, error)) ([]float64, error) {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })

	kept, best := make([]float64, len(scores)), scores[order[0]]
	kept[order[0]] = 1
	for _, i := range order[1:] {
		kept[i] = 1
		score, err := scoreOf(Normalized(kept))
		if err != nil {
			return nil, err
		}
		if score >= best {
			best = score
		} else {
			kept[i] = 0
		}
	}
	return Normalized(kept), nil
}

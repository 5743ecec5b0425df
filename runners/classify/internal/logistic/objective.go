package logistic

import "slices"

// An objective is the loss divided by C and by the number of rows, at some weights. Each
// of its lists of vectors has one for each class that is not fixed.
type objective struct {
	rows, columns *sparse
	classes       []string
	classOf       []int     // by row
	shares        []float64 // of the loss, for one row of each class
	penalty       float64

	weights       [][]float64 // by column
	scores        [][]float64 // by row
	probabilities [][]float64 // by row
	slopes        [][]float64 // by row: some derivative by its scores, on the way to that by the weights
}

func newObjective(p Problem) *objective {
	n := len(p.Labels)
	o := &objective{
		rows: p.Rows.rows, columns: p.Rows.columns(), classes: p.classes(), classOf: make([]int, n), penalty: 1 / (p.C * float64(n)),
	}
	sizes := make([]float64, len(o.classes))
	for i, label := range p.Labels {
		o.classOf[i], _ = slices.BinarySearch(o.classes, label)
		sizes[o.classOf[i]]++
	}
	for _, size := range sizes {
		share := 1 / float64(n)
		if p.Balanced {
			share = 1 / (float64(len(sizes)) * size)
		}
		o.shares = append(o.shares, share)
	}
	o.weights, o.scores, o.probabilities, o.slopes = o.byColumn(), o.byRow(), o.byRow(), o.byRow()
	return o
}

func (o *objective) byRow() [][]float64 {
	return newVectors(len(o.classes)-fixed(o.classes), o.rows.height())
}

func (o *objective) byColumn() [][]float64 {
	return newVectors(len(o.classes)-fixed(o.classes), o.columns.height())
}

// move adds a multiple of a direction to the weights, and returns the loss there.
func (o *objective) move(direction [][]float64, length float64) float64 {
	squares := o.columns.sumOverBlocks(func(from, to int) (sum float64) {
		for k, weights := range o.weights {
			addScaled(weights[from:to], length, direction[k][from:to])
			penalised := weights[from:min(to, len(weights)-1)]
			sum += dot(penalised, penalised)
		}
		return sum
	})
	return float64(o.penalty/2*squares) + o.rows.sumOverBlocks(o.scoreRows)
}

// scoreRows sets the probabilities and slopes of some rows, and returns their loss.
func (o *objective) scoreRows(from, to int) (loss float64) {
	for k, weights := range o.weights {
		o.rows.multiply(o.scores[k], weights, from, to)
	}
	all, first := make([]float64, len(o.classes)), fixed(o.classes)
	for row := from; row < to; row++ {
		all[0] = 0
		for k, scores := range o.scores {
			all[first+k] = scores[row]
		}
		class := o.classOf[row]
		own := all[class]
		loss += float64(o.shares[class] * (softmax(all) - own))
		for k, p := range all[first:] {
			o.probabilities[k][row] = p
			if first+k == class {
				p--
			}
			o.slopes[k][row] = o.shares[class] * p
		}
	}
	return loss
}

// gradient sets g to the gradient. It must follow move.
func (o *objective) gradient(g [][]float64) { o.toColumns(g, o.weights) }

// curvature sets product to the Hessian times a direction, and returns their dot product.
func (o *objective) curvature(product, direction [][]float64) float64 {
	o.rows.sumOverBlocks(func(from, to int) float64 {
		for k, changes := range o.slopes {
			o.rows.multiply(changes, direction[k], from, to)
		}
		for row := from; row < to; row++ {
			mean, share := 0.0, o.shares[o.classOf[row]]
			for k, changes := range o.slopes {
				mean += float64(o.probabilities[k][row] * changes[row])
			}
			for k, changes := range o.slopes {
				changes[row] = share * o.probabilities[k][row] * (changes[row] - mean)
			}
		}
		return 0
	})
	return o.toColumns(product, direction)
}

// toColumns sets result to the columns times the slopes, plus the penalty's slope at x. It returns the dot product of result and x.
func (o *objective) toColumns(result, x [][]float64) float64 {
	return o.columns.sumOverBlocks(func(from, to int) (sum float64) {
		penalised := min(to, o.columns.height()-1)
		for k, slopes := range o.slopes {
			o.columns.multiply(result[k], slopes, from, to)
			addScaled(result[k][from:penalised], o.penalty, x[k][from:penalised])
			sum += dot(result[k][from:to], x[k][from:to])
		}
		return sum
	})
}

// dot and addScaled stand in for gonum's, whose results depend on the processor.
func dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i := range x {
		sum += float64(x[i] * y[i])
	}
	return sum
}

func addScaled(x []float64, scale float64, y []float64) {
	y = y[:len(x)]
	for i := range x {
		x[i] += float64(scale * y[i])
	}
}

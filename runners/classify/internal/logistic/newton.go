package logistic

import (
	"context"
	"fmt"
	"math"
)

const (
	// The search ends when no part of the mean loss's gradient exceeds tight.
	// Rounding can stall it earlier, which does no harm below loose.
	tight, loose = 1e-8, 1e-5

	mostSteps     = 200
	mostConjugate = 1000 // directions in one step
	mostHalvings  = 40   // of one step
)

// minimize moves o to its optimum by Newton's method, with steps found by conjugate gradients and a line search.
func minimize(ctx context.Context, o *objective) error {
	n := newton{objective: o, slope: o.byColumn(), step: o.byColumn(), residual: o.byColumn(), direction: o.byColumn(), product: o.byColumn()}
	loss := o.move(n.step, 0)
	o.gradient(n.slope)
	steps := 0
	for moved := true; moved && steps < mostSteps && steepest(n.slope) > tight; steps++ {
		n.findStep(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		loss, moved = n.takeStep(loss)
		o.gradient(n.slope)
	}
	if !(steepest(n.slope) <= loose) {
		return fmt.Errorf("logistic regression did not converge in %d iterations: lower c", steps)
	}
	return nil
}

type newton struct {
	*objective
	slope, step                  [][]float64
	residual, direction, product [][]float64 // of the conjugate gradients
}

// findStep solves Hessian × step = −gradient, the more exactly the nearer the optimum is.
func (n *newton) findStep(ctx context.Context) {
	squares := 0.0
	for k, slope := range n.slope {
		clear(n.step[k])
		for i, g := range slope {
			n.residual[k][i], n.direction[k][i] = -g, -g
		}
		squares += dot(slope, slope)
	}
	enough := max(squares*min(0.01, math.Sqrt(squares)), tight*tight/4)
	for range mostConjugate {
		curvature := n.curvature(n.product, n.direction)
		if !(curvature > 0) || ctx.Err() != nil {
			return
		}
		length := squares / curvature
		left := n.columns.sumOverBlocks(func(from, to int) (sum float64) {
			for k, residual := range n.residual {
				addScaled(n.step[k][from:to], length, n.direction[k][from:to])
				addScaled(residual[from:to], -length, n.product[k][from:to])
				sum += dot(residual[from:to], residual[from:to])
			}
			return sum
		})
		if left <= enough {
			return
		}
		kept := left / squares
		for k, direction := range n.direction {
			for i, r := range n.residual[k][:len(direction)] {
				direction[i] = r + float64(kept*direction[i])
			}
		}
		squares = left
	}
}

// takeStep halves the step until the loss falls enough, by Armijo's rule. It returns the new loss, and whether there was such a step.
func (n *newton) takeStep(from float64) (loss float64, moved bool) {
	const share, rounding = 1e-4, 1e-13
	promised := 0.0
	for k, slope := range n.slope {
		promised += dot(slope, n.step[k])
	}
	if !(promised < 0) {
		return n.move(n.step, 0), false
	}
	length := 1.0
	loss = n.move(n.step, length)
	for range mostHalvings {
		if loss <= from+float64(share*length*promised)+float64(rounding*from) {
			return loss, true
		}
		length /= 2
		loss = n.move(n.step, -length)
	}
	return loss, false
}

func steepest(gradient [][]float64) float64 {
	most := 0.0
	for _, vector := range gradient {
		for _, g := range vector {
			if g = math.Abs(g); g > most || math.IsNaN(g) {
				most = g
			}
		}
	}
	return most
}

package relay

import "github.com/claimgrid/claimgrid/trace"

// Prices are the cost of a million tokens of each kind.
type Prices struct {
	Input, Output         float64
	CacheRead, CacheWrite float64 // in place of Input, for the tokens that the server's prompt cache gave or took

	NoInput, NoOutput bool // the config states no such price
}

// Of returns the usage with its cost.
func (p Prices) Of(usage trace.Usage) trace.Usage {
	// The outer conversion forbids a fused multiply-add, which rounds differently.
	cost := func(tokens int, price float64) float64 { return float64(float64(tokens) * price) }
	plain := usage.InputTokens - usage.CacheReadTokens - usage.CacheWriteTokens
	input := cost(plain, p.Input) + cost(usage.CacheReadTokens, p.CacheRead) + cost(usage.CacheWriteTokens, p.CacheWrite)
	usage.Cost = (input + cost(usage.OutputTokens, p.Output)) / 1e6
	usage.Unpriced = p.NoInput && usage.InputTokens > 0 || p.NoOutput && usage.OutputTokens > 0
	usage.Free = usage.Cost == 0 && !usage.Unpriced && usage.InputTokens+usage.OutputTokens > 0
	return usage
}

func (p Prices) allZero() bool { return max(p.Input, p.Output, p.CacheRead, p.CacheWrite) == 0 }

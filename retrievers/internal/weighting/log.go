package weighting

import "github.com/claimgrid/claimgrid/internal/portable"

// ln and lg are the logarithms to the bases e and 2, under the names that formulas give them.
func ln(x float64) float64 { return portable.Ln(x) }
func lg(x float64) float64 { return portable.Lg(x) }

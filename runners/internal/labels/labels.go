// Package labels counts votes for labels.
package labels

// Majority returns the most frequent of votes; of several, the one that came first.
func Majority(votes []string) string {
	counts := map[string]int{}
	for _, vote := range votes {
		counts[vote]++
	}
	winner := ""
	for _, vote := range votes {
		if counts[vote] > counts[winner] {
			winner = vote
		}
	}
	return winner
}

package labels

import "testing"

func TestMajorityBreaksTiesByFirstVote(t *testing.T) {
	if got := Majority([]string{"b", "a", "c", "a", "b"}); got != "b" {
		t.Errorf("got %q", got)
	}
	if got := Majority([]string{"b", "a", "a"}); got != "a" {
		t.Errorf("got %q", got)
	}
}

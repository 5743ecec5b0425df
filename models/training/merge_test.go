package training_test

import "testing"

func TestWeightsAreFoundAfterAMerge(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("tuned", "tuned", ""))
	s.do(0, s.on("run", german, "--shard=1/1")...)
	merge := []string{"merge", s.path("out"), "--out", s.path("merged"), "--cache", s.path("cache")}
	s.contains(s.do(0, merge...), "its folder is "+s.path("cache", "stages", s.summary("out").Derived[0].Key, "model"))
	s.do(0, "cache", "prune", "--stages", "--cache", s.path("cache"))
	s.contains(s.do(0, merge...), "its weights are not in the cache")
}

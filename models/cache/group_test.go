package cache

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
)

func TestCallersThatShareQueriesGetTheirOwnAnswers(t *testing.T) {
	const stored, asked = 50, 80
	c := opened(t, t.TempDir())
	for i := range stored {
		must(t, c.Put(chat(fmt.Sprint(i), fmt.Sprint("answer ", i))))
	}
	var callers sync.WaitGroup
	for caller := range uint64(100) {
		callers.Go(func() {
			random := rand.New(rand.NewPCG(1, caller))
			numbers := random.Perm(asked)[:random.IntN(40)]
			var keys []Key
			for _, n := range numbers {
				keys = append(keys, chat(fmt.Sprint(n), "")[0].Key)
			}
			answers, err := c.Get(keys)
			if err != nil || len(answers) != len(keys) {
				t.Errorf("%d answers for %d keys: %v", len(answers), len(keys), err)
				return
			}
			for i, n := range numbers {
				if found := answers[i] != nil; found != (n < stored) || found && answers[i].Text != fmt.Sprint("answer ", n) {
					t.Errorf("question %d has the answer %v", n, answers[i])
				}
			}
		})
	}
	callers.Wait()
}

package stages

import (
	"context"
	"math/big"
)

// An asker is whoever asks for a stage: a numbered user, or a stage that is being built.
type asker struct {
	user  int
	stage *node
}

type askerKey struct{}

// ForUser returns a context whose requests for stages are those of the user with a number, counted from 0.
func ForUser(ctx context.Context, number int) context.Context {
	return context.WithValue(ctx, askerKey{}, asker{user: number})
}

// noteAsker records who asks for a stage. The caller holds the graph's lock.
func noteAsker(ctx context.Context, key Key, n *node) {
	by, known := ctx.Value(askerKey{}).(asker)
	switch {
	case !known:
	case by.stage == nil:
		n.users.SetBit(&n.users, by.user, 1)
	case by.stage.inputs == nil:
		by.stage.inputs = map[Key]bool{key: true}
	default:
		by.stage.inputs[key] = true
	}
}

// Users returns, for each stage, the users who asked for it or for a stage that was built from it. Bit n stands for user n.
func (g *Graph) Users() map[Key]*big.Int {
	g.mu.Lock()
	defer g.mu.Unlock()
	users := make(map[Key]*big.Int, len(g.nodes))
	var add func(key Key, more *big.Int)
	add = func(key Key, more *big.Int) {
		n := g.nodes[key]
		if users[key] == nil {
			users[key] = new(big.Int)
		}
		all := new(big.Int).Or(users[key], more)
		if n == nil || all.Cmp(users[key]) == 0 {
			return
		}
		users[key] = all
		for input := range n.inputs {
			add(input, more)
		}
	}
	for key, n := range g.nodes {
		add(key, &n.users)
	}
	return users
}

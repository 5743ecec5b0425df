package export

import "iter"

// readAhead yields the same as items, which runs on another processor meanwhile. It ends before readAhead does.
func readAhead[T any](items iter.Seq2[T, error]) iter.Seq2[T, error] {
	const batchItems = 64
	type entry struct {
		item T
		err  error
	}
	return func(yield func(T, error) bool) {
		batches, stop := make(chan []entry, 4), make(chan struct{})
		go func() {
			defer close(batches)
			batch := make([]entry, 0, batchItems)
			for item, err := range items {
				batch = append(batch, entry{item, err})
				if len(batch) < batchItems {
					continue
				}
				select {
				case batches <- batch:
					batch = make([]entry, 0, batchItems)
				case <-stop:
					return
				}
			}
			batches <- batch
		}()
		wanted := true
		for batch := range batches {
			for i := 0; wanted && i < len(batch); i++ {
				wanted = yield(batch[i].item, batch[i].err)
				if !wanted {
					close(stop)
				}
			}
		}
	}
}

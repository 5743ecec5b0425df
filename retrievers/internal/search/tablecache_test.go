package search

import "testing"

func TestTableCacheIsBounded(t *testing.T) {
	c, scores := newTableCache(1000), make([]float64, mostCachedScores/10)
	for term := range uint32(100) {
		added := &table{key: tableKey{1, term, 0.5}, scores: scores}
		c.put(added)
		held := 0
		for i := range c.slots {
			if kept := c.slots[i].Load(); kept != nil {
				held += len(kept.scores)
			}
		}
		if held > mostCachedScores || int64(held) != c.scores.Load() {
			t.Fatalf("it holds %d scores, and counts %d", held, c.scores.Load())
		}
		if c.get(added.key) != added || c.get(tableKey{2, term, 0.5}) != nil || c.get(tableKey{1, term, 1}) != nil {
			t.Fatalf("term %d: the table is not found by its own key alone", term)
		}
	}
}

func TestTheNewestRankerReplacesTheTablesOfTheOneBefore(t *testing.T) {
	c := newTableCache(1000)
	older := &table{key: tableKey{c.rankers.Add(1), 7, 1}, scores: make([]float64, 3)}
	c.put(older)
	newer := &table{key: tableKey{c.rankers.Add(1), 7, 1}, scores: make([]float64, 3)}
	c.put(newer)
	if held := c.scores.Load(); held != 3 {
		t.Errorf("it holds %d scores, in place of one table's", held)
	}
	c.put(older)
	if c.get(older.key) != older || c.get(newer.key) != newer {
		t.Error("two rankers that are both in use push each other out")
	}
}

package results

// A Shard says which share of a grid a results folder holds, and all that is
// needed to join it to the others without the config's data.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`

	Grid      []GridCell `json:"grid"`                // every cell of the config, in its order
	Published []Figure   `json:"published,omitempty"` // tied to the cells of all the shards

	// MetricOrder is the config's own order of its metrics, of which a shard's cells may have only some.
	MetricOrder []string `json:"metric_order,omitempty"`

	// Warnings are those of the summary that hold for the merged run too.
	Warnings []string `json:"warnings,omitempty"`
}

// A GridCell is a cell's place among the shards.
type GridCell struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Inputs string `json:"inputs"`
	Shard  int    `json:"shard"` // 0 for a cell that --only left out

	// Metrics gives the order of the cell's metrics. Only its own shard knows them.
	Metrics []string `json:"metrics,omitempty"`
}

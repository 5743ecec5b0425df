package results

// SeveralCells is a figure's Incomparable if an added axis has left it no one cell.
const SeveralCells = "it fits several cells"

// A Figure is a score that a paper reports, tied to a dataset and a split.
type Figure struct {
	Source  string  `json:"source"`  // such as a paper and its table
	Dataset string  `json:"dataset"` // a cell's Dataset, or its Family for a mean over languages
	Split   string  `json:"split"`
	Label   string  `json:"label"` // the system, as Cell.Label names it
	Metric  string  `json:"metric"`
	Value   float64 `json:"value"`  // on a scale of 0 to 1
	Digits  int     `json:"digits"` // the decimals that the source gives, on that scale

	// Tolerance is how far a score may lie from Value and still match. If it is 0, the score must round to Value.
	Tolerance float64 `json:"tolerance,omitempty"`

	Items        int    `json:"items,omitempty"`        // how many the source scored, if that is known
	Incomparable string `json:"incomparable,omitempty"` // why the config's system or data is not the source's
	Note         string `json:"note,omitempty"`         // such as the reason for the tolerance, or the cause of a miss

	// Cells are the ids of the cells that measure the figure: one, or one for
	// each language of a mean. There are none if the run lacks any of them, and
	// for a system that the config does not have.
	Cells []string `json:"cells,omitempty"`
}

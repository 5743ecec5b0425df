package results

// A PreparedSplit says what the steps of a dataset made of one split.
type PreparedSplit struct {
	Dataset  string `json:"dataset"`
	Language string `json:"language"`
	Split    string `json:"split"`

	// Before and After count the rows that went in and came out.
	Before int `json:"before"`
	After  int `json:"after"`

	Dropped map[string]int `json:"dropped,omitempty"` // rows, by reason
	Changed int            `json:"changed,omitempty"` // rows kept with another text

	// File has a PreparedRow for each row that was dropped or changed. It is a
	// path under the results folder.
	File string `json:"file,omitempty"`
}

// A PreparedRow is a row that a dataset's steps dropped or changed.
type PreparedRow struct {
	ID    string `json:"id"`
	Input string `json:"input"` // as in the file, like Gold
	Gold  string `json:"gold,omitempty"`

	Dropped string `json:"dropped,omitempty"` // the reason
	Step    string `json:"step,omitempty"`    // that dropped it
	Detail  string `json:"detail,omitempty"`

	// NewInput and NewGold are set if they differ from the file's.
	NewInput string `json:"new_input,omitempty"`
	NewGold  string `json:"new_gold,omitempty"`
}

package results

// A PreparedSplit says what the steps of a derived dataset made of one split.
type PreparedSplit struct {
	Dataset  string `json:"dataset"`
	Language string `json:"language"`
	Split    string `json:"split"`

	// Before and After count the rows that went in and came out.
	Before int `json:"before"`
	After  int `json:"after"`

	Dropped map[string]int `json:"dropped,omitempty"` // rows, by reason
	Changed int            `json:"changed,omitempty"` // rows kept with another text

	// File lists each dropped row with its reason. It is a path under the results folder.
	File string `json:"file,omitempty"`
}

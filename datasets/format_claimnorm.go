package datasets

import "github.com/claimgrid/claimgrid/datasets/records"

func claimNormFormat() Format {
	return Format{
		Name:  "ct25-claimnorm",
		Help:  "CheckThat! 2025 task 2: posts and their normalized claims",
		Tasks: []Task{Normalize},
		Keys:  layoutKeys(joinReferencesKey()),
		Read: layout{
			text:   records.Named("post"),
			target: records.Named("normalized claim", "normalised claim", "claim"),
		}.read,
	}
}

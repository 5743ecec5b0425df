package folders

import (
	"bufio"
	"errors"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
)

// An Answer is what came of an item, without the record of how.
type Answer struct {
	ID         string             `json:"id"`
	Prediction answers.Prediction `json:"prediction"`
	Gold       answers.Gold       `json:"gold"`
	Status     string             `json:"status"`
	Error      string             `json:"error"`
	Scores     map[string]float64 `json:"scores"`

	SliceValues map[string][]string `json:"slice_values"`
}

// Failed reports whether the answer failed, in whole or in part. Its prediction has the usable parts.
func (o Answer) Failed() bool { return o.Status != results.StatusOK }

// ReadAnswers reads a cell's items in the dataset's order. Predictions take
// longer, so they are read only on request, and then with their whole rankings.
func ReadAnswers(dir, cellID string, predictions bool) ([]Answer, error) {
	folder, err := results.Open(dir)
	if err != nil {
		return nil, err
	}
	var all []Answer
	if !predictions {
		type withoutPrediction struct {
			Answer
			Prediction struct{} `json:"prediction"`
		}
		for item, err := range results.ItemsFS[withoutPrediction](dir, folder, cellID) {
			if err != nil {
				return nil, err
			}
			all = append(all, item.Answer)
		}
		return all, nil
	}
	for answer, err := range results.ItemsFS[Answer](dir, folder, cellID) {
		if err != nil {
			return nil, err
		}
		all = append(all, answer)
	}
	if slices.ContainsFunc(all, func(a Answer) bool { return len(a.Prediction.Ranking) == storedHits }) {
		if err := extendRankings(folder, cellID, all); err != nil {
			return nil, fault.Inputf("%s: %w", dir, err)
		}
	}
	return all, nil
}

// extendRankings adds the hits that only the cell's TREC run has.
func extendRankings(folder fs.FS, cellID string, all []Answer) error {
	f, err := folder.Open(RunFile(cellID))
	if err != nil {
		return err
	}
	defer f.Close()
	byField := make(map[string]*Answer, len(all))
	for i := range all {
		byField[runField(all[i].ID)] = &all[i]
	}
	lines := bufio.NewScanner(f)
	lines.Buffer(nil, math.MaxInt)
	for number := 1; lines.Scan(); number++ {
		damaged := func() error { return fault.Inputf("%s: line %d is not as the run wrote it", RunFile(cellID), number) }
		fields := strings.Fields(lines.Text())
		if len(fields) != 6 || byField[fields[0]] == nil {
			return damaged()
		}
		rank, rankErr := strconv.Atoi(fields[3])
		score, scoreErr := strconv.ParseFloat(fields[4], 64)
		if errors.Join(rankErr, scoreErr) != nil {
			return damaged()
		}
		o := byField[fields[0]]
		if rank > storedHits {
			o.Prediction.Ranking = append(o.Prediction.Ranking, answers.Hit{ID: judgedID(fields[2], o.Gold), Score: score})
		}
	}
	return lines.Err()
}

// judgedID undoes runField for a judged document. Any other stays as written,
// since a percent sign may be part of its id.
func judgedID(field string, gold answers.Gold) string {
	if _, judged := gold.Relevance[field]; !judged && strings.Contains(field, "%") {
		for id := range gold.Relevance {
			if runField(id) == field {
				return id
			}
		}
	}
	return field
}

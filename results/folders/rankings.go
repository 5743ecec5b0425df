package folders

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
)

// firstHits returns at most n hits of a record's ranking, which is valid JSON or empty.
func firstHits(ranking jsontext.Value, n int) ([]answers.Hit, error) {
	if len(ranking) == 0 {
		return nil, nil
	}
	if hits, ok := plainHits(ranking, n); ok {
		return hits, nil
	}
	var hits []answers.Hit
	err := results.Unmarshal(ranking, &hits)
	return hits[:min(len(hits), n)], err
}

// plainHits is firstHits for hits that are spelt as encodeItem spells them. It is several times as quick as the decoder.
func plainHits(rest []byte, n int) (hits []answers.Hit, ok bool) {
	hits = make([]answers.Hit, 0, min(n, storedHits))
	for opening := []byte(`[{"id":"`); len(hits) < n && string(rest) != "]"; opening[0] = ',' {
		var id, score []byte
		rest, ok = bytes.CutPrefix(rest, opening)
		if !ok {
			return nil, false
		}
		id, rest, _ = bytes.Cut(rest, []byte(`"`))
		rest, ok = bytes.CutPrefix(rest, []byte(`,"score":`))
		score, rest, _ = bytes.Cut(rest, []byte("}"))
		value, err := strconv.ParseFloat(string(score), 64)
		hit := answers.Hit{ID: string(id), Score: value}
		if !ok || err != nil || !isPlainID(hit.ID) {
			return nil, false
		}
		hits = append(hits, hit)
	}
	return hits, true
}

// extendRankings adds the hits that only the cell's TREC run has, up to a depth. It passes over the queries that are left out.
func extendRankings(folder fs.FS, cellID string, all []Answer, leftOut map[string]bool, depth int) error {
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
	var fields []string
	for number := 1; lines.Scan(); number++ {
		damaged := func() error { return fault.Inputf("%s: line %d is not as the run wrote it", RunFile(cellID), number) }
		fields = slices.AppendSeq(fields[:0], strings.FieldsSeq(lines.Text()))
		if len(fields) != 6 {
			return damaged()
		}
		o := byField[fields[0]]
		if o == nil && !leftOut[fields[0]] {
			return damaged()
		}
		rank, rankErr := strconv.Atoi(fields[3])
		score, scoreErr := strconv.ParseFloat(fields[4], 64)
		if errors.Join(rankErr, scoreErr) != nil {
			return damaged()
		}
		if o != nil && rank > storedHits && rank <= depth {
			id := strings.Clone(judgedID(fields[2], o.Gold)) // or it would keep its whole line
			o.Prediction.Ranking = append(o.Prediction.Ranking, answers.Hit{ID: id, Score: score})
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

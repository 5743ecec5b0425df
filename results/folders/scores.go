package folders

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math"
	"path"
	"strconv"

	"github.com/claimgrid/claimgrid/results"
)

// A ScoreReader reads one metric's per-item scores.
//
// A record is mostly prompts and texts, and decoding them would take longer than
// the run that wrote them. So the reader looks only at the scores, near the end of
// each line, and leaves any file not laid out as a run writes it to the decoder.
type ScoreReader struct {
	dir, metric string
	key         []byte // the metric as a JSON key, with its colon
	buffer      []byte
}

// NewScoreReader returns a reader for the cells of the results in dir.
func NewScoreReader(dir, metric string) *ScoreReader {
	name, _ := json.Marshal(metric) // a string always encodes
	return &ScoreReader{dir: dir, metric: metric, key: append(name, ':'), buffer: make([]byte, 256<<10)}
}

// Read returns the scores of the cell's items that have one.
func (r *ScoreReader) Read(cellID string) ([]float64, error) {
	if values, ok := r.skim(cellID); ok {
		return values, nil
	}
	var values []float64
	for item, err := range results.Items[struct{ Scores map[string]float64 }](r.dir, cellID) {
		if err != nil {
			return nil, err
		}
		if value, ok := item.Scores[r.metric]; ok {
			values = append(values, value)
		}
	}
	return values, nil
}

func (r *ScoreReader) skim(cellID string) (values []float64, ok bool) {
	// Only a plain key is sure to be spelled here as it is in the file.
	if bytes.ContainsAny(r.key, `\}`) {
		return nil, false
	}
	folder, err := results.Open(r.dir)
	if err != nil {
		return nil, false
	}
	f, err := folder.Open(path.Join(cellsFolder, cellID, itemsFile))
	if err != nil {
		return nil, false
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(r.buffer, math.MaxInt)
	for lines.Scan() {
		object, ok := scoresObject(lines.Bytes())
		if !ok {
			return nil, false
		}
		_, number, found := bytes.Cut(object, r.key)
		if !found {
			continue
		}
		number, _, _ = bytes.Cut(number, []byte(","))
		value, err := strconv.ParseFloat(string(number), 64)
		if err != nil || math.IsNaN(value) {
			return nil, false
		}
		values = append(values, value)
	}
	return values, lines.Err() == nil
}

// scoresObject returns what stands between the braces of a record's scores. No
// text can pass for them, since within a JSON string a quote is escaped.
func scoresObject(line []byte) ([]byte, bool) {
	const key = `,"scores":`
	at := bytes.LastIndex(line, []byte(key))
	if at < 0 || !bytes.HasSuffix(line, []byte("}")) {
		return nil, false
	}
	value := line[at+len(key):]
	if bytes.HasPrefix(value, []byte("null")) {
		return nil, true
	}
	object, _, closed := bytes.Cut(value, []byte("}"))
	// Quotes come in pairs unless the brace was part of a metric's name.
	return object, closed && bytes.HasPrefix(object, []byte("{")) && bytes.Count(object, []byte(`"`))%2 == 0 && !bytes.Contains(object, []byte(`\`))
}

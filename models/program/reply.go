package program

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/answers"
)

// A Name is an id or a label in a reply. It may be written as a whole number.
type Name string

// UnmarshalJSON reads a text or a whole number, and leaves the name as it is for null.
func (n *Name) UnmarshalJSON(value []byte) error {
	switch {
	case value[0] == '"' || value[0] == 'n':
		return json.Unmarshal(value, (*string)(n))
	case len(bytes.Trim(value, "-0123456789")) > 0:
		return fmt.Errorf("an id or a label is a text or a whole number, and not %.40s", value)
	}
	*n = Name(value)
	return nil
}

// Decode reads a reply into a struct. Its error speaks of JSON, and not of Go's types.
func Decode(reply []byte, into any) error {
	err := json.Unmarshal(reply, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%q can't be a JSON %s", strings.ToLower(wrong.Field), wrong.Value)
	}
	return err
}

// Ranking reads a reply's "ranking", and sorts it by answers.Compare.
func Ranking(value json.RawMessage) ([]answers.Hit, error) {
	const form = `"ranking" must be a list such as [{"id": "d1", "score": 2.5}]`
	var given []struct {
		ID    Name
		Score *float64
	}
	if json.Unmarshal(value, &given) != nil || given == nil {
		return nil, errors.New(form)
	}
	hits, seen := make([]answers.Hit, len(given)), make(map[Name]bool, len(given))
	for i, hit := range given {
		if hit.ID == "" || hit.Score == nil {
			return nil, fmt.Errorf("%s, and its entry %d lacks an id or a score", form, i+1)
		}
		if seen[hit.ID] {
			return nil, fmt.Errorf("the ranking has document %.100q twice", hit.ID)
		}
		seen[hit.ID], hits[i] = true, answers.Hit{ID: string(hit.ID), Score: *hit.Score}
	}
	slices.SortFunc(hits, answers.Compare)
	return hits, nil
}

// An envelope is what the replies of all roles have in common.
type envelope struct {
	ID    Name
	Error *string
}

// readEnvelope refuses a line that is no reply.
func readEnvelope(line []byte) (e envelope, err error) {
	if line[0] != '{' {
		return e, errors.New("standard output is only for replies, so print all else to standard error")
	}
	if !utf8.Valid(line) {
		return e, errors.New("it is not UTF-8")
	}
	err = Decode(line, &e)
	switch {
	case errors.As(err, new(*json.SyntaxError)):
		return e, fmt.Errorf("it is not one JSON object (%w)", err)
	case err != nil:
		return e, err
	case e.ID == "":
		return e, errors.New(`it lacks the "id" of its request`)
	case e.Error != nil && strings.TrimSpace(*e.Error) == "":
		return e, errors.New(`its "error" is empty: give the cause, or leave it out`)
	}
	return e, nil
}

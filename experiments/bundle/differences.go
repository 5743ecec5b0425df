package bundle

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

const tolerance = 1e-9

// A difference is a value that a replay does not give again. A side that lacks the field is nil.
type difference struct {
	field            field
	stored, replayed any
}

func (d difference) String() string {
	return fmt.Sprintf("%s was %s, and is now %s", d.field, show(d.stored), show(d.replayed))
}

func show(value any) string {
	switch value := value.(type) {
	case nil:
		return "absent"
	case float64, bool:
		return fmt.Sprint(value)
	case string:
		return fmt.Sprintf("%.80q", value)
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	return fmt.Sprintf("%.80s", text)
}

// differences compares two decoded values down to their numbers and texts.
// It passes over those for which exempt holds.
func differences(at field, stored, replayed any, exempt func(difference) bool) []difference {
	here := difference{at, stored, replayed}
	if exempt(here) {
		return nil
	}
	storedParts, replayedParts := partsOf(stored), partsOf(replayed)
	if storedParts == nil || replayedParts == nil || replayed == nil && len(storedParts) > 0 {
		if isSameValue(stored, replayed) {
			return nil
		}
		return []difference{here}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(storedParts)), maps.Keys(replayedParts))
	slices.Sort(names)
	var found []difference
	for _, name := range slices.Compact(names) {
		found = append(found, differences(append(slices.Clip(at), name), storedParts[name], replayedParts[name], exempt)...)
	}
	return found
}

// partsOf returns the parts of an object or a list by name, and nil for a number,
// a text or a boolean. What is absent is taken as empty, as it is when results are read.
func partsOf(value any) object {
	switch value := value.(type) {
	case nil:
		return object{}
	case object:
		return value
	case []any:
		parts := make(object, len(value))
		for i, element := range value {
			parts[strconv.Itoa(i+1)] = element
		}
		return parts
	}
	return nil
}

func isSameValue(stored, replayed any) bool {
	switch stored := stored.(type) {
	case float64:
		number, ok := replayed.(float64)
		return ok && math.Abs(number-stored) <= tolerance
	case string, bool:
		return stored == replayed
	}
	return false
}

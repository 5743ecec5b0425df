package grid

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/tomltext"
)

const mostDigits = 12

var fraction = regexp.MustCompile(`\d\.\d+`)

// keepTrailingZeros sets "digits" in each [[published]] table whose longest figures end in a zero, as 0.680 does.
// TOML drops such zeros, so the text is read again with a 1 after each fraction, which makes them count.
func keepTrailingZeros(tables []Table, text string) {
	if len(tables) == 0 {
		return
	}
	root, _, err := tomltext.Decode(fraction.ReplaceAllString(text, "${0}1"))
	if err != nil {
		return
	}
	padded, _ := takeList(root, Published)
	if len(padded) != len(tables) {
		return
	}
	for i, table := range tables {
		// Faults are reported when the figures are read.
		entries, _ := entriesOf(nil, table["columns"], table["rows"])
		longer, _ := entriesOf(nil, padded[i]["columns"], padded[i]["rows"])
		written := min(mostDecimals(longer)-1, mostDigits)
		if _, given := table["digits"]; !given && written > mostDecimals(entries) {
			table["digits"] = int64(written)
		}
	}
}

func mostDecimals(entries []entry) int {
	most := 0
	for _, entry := range entries {
		_, decimals, _ := strings.Cut(strconv.FormatFloat(entry.value, 'f', -1, 64), ".")
		most = max(most, len(decimals))
	}
	return most
}

package records

import (
	"encoding/xml"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A numberFormat is as much of a cell's format as changes what its number means.
// The rest, such as rounding, per cent and separators of thousands, only changes how it looks.
type numberFormat struct {
	isTime bool // a date or a time of day
	digits int  // the format is so many zeros, as for the id 007
}

// formatLiteral matches the parts of a format's code that are not its fields: text, colours, locales and padding.
var formatLiteral = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)

// maxFormatCode is the length of the longest format that a spreadsheet program takes.
const maxFormatCode = 255

// readFormats notes the format of each style that a cell may have.
func (w *workbook) readFormats(part string) error {
	own, section := map[string]numberFormat{}, ""
	return w.walk(part, func(in *xmlReader, element xml.StartElement) error {
		id := attribute(element, "numFmtId")
		switch {
		case in.depth == 2:
			section = element.Name.Local
		case section == "numFmts" && element.Name.Local == "numFmt":
			own[id] = formatOfCode(attribute(element, "formatCode"))
		case section == "cellXfs" && element.Name.Local == "xf":
			format, isOwn := own[id]
			if !isOwn {
				format = builtInFormat(id)
			}
			w.formats = append(w.formats, format)
		}
		return w.count(entrySize)
	})
}

func formatOfCode(code string) numberFormat {
	switch {
	case len(code) > maxFormatCode:
		return numberFormat{}
	case strings.Trim(code, "0") == "":
		return numberFormat{digits: len(code)}
	}
	return numberFormat{isTime: strings.ContainsAny(formatLiteral.ReplaceAllString(code, ""), "ymdhsYMDHS")}
}

func builtInFormat(id string) numberFormat {
	n, _ := strconv.Atoi(id) // a style without one has the format 0
	times := [][2]int{{14, 22}, {27, 36}, {45, 47}, {50, 58}, {71, 81}}
	return numberFormat{isTime: slices.ContainsFunc(times, func(ids [2]int) bool { return ids[0] <= n && n <= ids[1] })}
}

// numberText writes a stored number in full, or as ISO 8601 if its style makes it a date.
func (w *workbook) numberText(stored, style string) string {
	x, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil {
		return stored
	}
	var format numberFormat
	if number, _ := strconv.Atoi(style); number >= 0 && number < len(w.formats) { // a cell without one has the style 0
		format = w.formats[number]
	}
	if format.isTime && x >= 0 {
		moment, _ := excelize.ExcelDateToTime(x, w.from1904) // only a negative number is an error
		moment = moment.Round(time.Second)
		if x < 1 {
			return moment.Format(clockLayout)
		}
		return timeText(moment)
	}
	const exact = 1e15 // a spreadsheet keeps 15 digits
	if format.digits > 1 && x == math.Trunc(x) && math.Abs(x) < exact {
		return fmt.Sprintf("%.*d", format.digits, int64(x))
	}
	return floatText(x, 64, exact)
}

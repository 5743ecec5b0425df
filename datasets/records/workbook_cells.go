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

	"github.com/claimgrid/claimgrid/internal/fault"
)

func (w *workbook) readStrings(part string) error {
	return w.walk(part, func(in *xmlReader, element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		text, _, err := in.content()
		w.strings = append(w.strings, text)
		return err
	})
}

// readSheet reads the cells of a sheet that are not blank. It stops once it has begun so many rows.
func (w *workbook) readSheet(part string, rows int) (*sheet, error) {
	s := &sheet{workbook: w}
	var at cellPlace
	err := w.walk(part, func(in *xmlReader, element xml.StartElement) (err error) {
		switch element.Name.Local {
		case "row":
			at = cellPlace{row: at.row + 1}
			if number := attribute(element, "r"); number != "" {
				at.row, err = strconv.Atoi(number)
			}
		case "c":
			at.column++
			if name := attribute(element, "r"); name != "" {
				at, err = placeOf(name)
			}
			if err == nil {
				err = s.readCell(in, element, at)
			}
		case "mergeCell":
			err = s.merge(attribute(element, "ref"))
		}
		if err == nil && len(s.rows) == rows {
			return errEnough
		}
		return err
	})
	return s, err
}

// A cellPlace counts from 1.
type cellPlace struct{ row, column int }

func placeOf(name string) (at cellPlace, err error) {
	at.column, at.row, err = excelize.CellNameToCoordinates(name)
	return at, err
}

func (s *sheet) readCell(in *xmlReader, cell xml.StartElement, at cellPlace) error {
	text, isFormula, err := in.content()
	if err != nil {
		return err
	}
	kind := attribute(cell, "t")
	// In place of a formula's value, openpyxl stores nothing and XlsxWriter stores 0.
	if isFormula && (text == "" && kind != "str" || text == "0" && s.uncalculated) {
		name, _ := excelize.CoordinatesToCellName(at.column, at.row)
		return fault.Inputf("%s: the cell %s is a formula whose value is not stored: open the workbook in a spreadsheet program and save it. "+
			"If the cell is a text that starts with =, write the table as CSV or Parquet", s.file.Name, name)
	}
	switch {
	case text == "":
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || i < 0 || i >= len(s.strings) {
			return fmt.Errorf("row %d names a text that it does not hold", at.row)
		}
		text = s.strings[i]
	case kind == "b":
		text = strings.ToUpper(strconv.FormatBool(text == "1" || text == "true"))
	case kind == "" || kind == "n":
		text = s.numberText(text, attribute(cell, "s"))
	}
	return s.put(at, text)
}

// A numberFormat is as much of a cell's format as changes what its number means.
// The rest, such as rounding, per cent and separators of thousands, only changes how it looks.
type numberFormat struct {
	isTime bool // a date or a time of day
	digits int  // the format is so many zeros, as for the id 007
}

// formatLiteral matches the parts of a format's code that are not its fields: text, colours, locales and padding.
var formatLiteral = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)

func (w *workbook) formatOf(style int) numberFormat {
	format, known := w.formats[style]
	if known {
		return format
	}
	described, err := w.outline.GetStyle(style)
	switch {
	case err != nil: // a workbook need not have styles
	case described.CustomNumFmt == nil:
		format.isTime = slices.ContainsFunc([][2]int{{14, 22}, {27, 36}, {45, 47}, {50, 58}, {71, 81}}, func(ids [2]int) bool {
			return ids[0] <= described.NumFmt && described.NumFmt <= ids[1] // the built-in formats of dates and times
		})
	case strings.Trim(*described.CustomNumFmt, "0") == "":
		format.digits = len(*described.CustomNumFmt)
	default:
		format.isTime = strings.ContainsAny(formatLiteral.ReplaceAllString(*described.CustomNumFmt, ""), "ymdhsYMDHS")
	}
	w.formats[style] = format
	return format
}

// numberText writes a stored number in full, or as ISO 8601 if its style makes it a date.
func (w *workbook) numberText(stored, style string) string {
	x, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil {
		return stored
	}
	number, _ := strconv.Atoi(style) // a cell without one has the style 0
	format := w.formatOf(number)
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

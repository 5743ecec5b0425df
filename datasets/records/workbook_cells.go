package records

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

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
		return cmp.Or(err, w.count(entrySize))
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
		text = strings.ToUpper(strconv.FormatBool(isTrue(text)))
	case kind == "" || kind == "n":
		text = s.numberText(text, attribute(cell, "s"))
	}
	return s.put(at, text)
}

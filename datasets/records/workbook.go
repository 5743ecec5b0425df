package records

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/textfile"
)

// A Sheet is what the user has said of the sheet to read, should a file be a workbook.
type Sheet struct {
	Name string
	How  string // completes "name one with"; empty if there is no way
}

// A workbook is an open .xlsx file. excelize reads its list of sheets and its styles. The cells are read in
// workbook_cells.go, since excelize's rows hide a damaged sheet, a cell's type and a formula without a value.
type workbook struct {
	file     *textfile.File
	archive  *zip.Reader
	outline  *excelize.File
	parts    map[string]string // the files within it, by the id that the list of sheets gives them
	strings  []string          // the texts, which cells give by number
	formats  map[int]numberFormat
	unpacked int64

	from1904     bool // its dates count from 1904
	uncalculated bool // a library has written it, and left the formulas to the program that opens it
}

const (
	outlinePart = "xl/workbook.xml"
	linksPart   = "xl/_rels/workbook.xml.rels"
)

// openWorkbook gives r the rows of one sheet of its file.
func openWorkbook(r *Reader) error {
	archive, err := zip.NewReader(r.file.Bytes, r.file.Bytes.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written, so any path is safe
		return err
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader) // faster than the standard one
	w := &workbook{file: r.file, archive: archive, parts: map[string]string{}, formats: map[int]numberFormat{}}
	if w.find(outlinePart) == nil {
		return fault.Inputf("%s is a zip within a packed file: unpack it first", r.Name)
	}
	if err := w.readOutline(); err != nil {
		return err
	}
	if err := w.readLinks(); err != nil {
		return err
	}
	part, err := w.chooseSheet(r.layout)
	if err != nil {
		return err
	}
	sheet, err := w.readSheet(part, math.MaxInt)
	if err != nil {
		return err
	}
	return sheet.findTable(r)
}

func (w *workbook) find(part string) *zip.File {
	i := slices.IndexFunc(w.archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, part) })
	if i < 0 {
		return nil
	}
	return w.archive.File[i]
}

// count adds to the workbook's unpacked size, within the limit.
func (w *workbook) count(size int64) error {
	w.unpacked += size
	return w.file.CheckUnpacked(w.unpacked)
}

// readOutline opens a copy of the workbook without its cells and pictures, since excelize unpacks all that it is given.
func (w *workbook) readOutline() error {
	var packed bytes.Buffer
	outline := zip.NewWriter(&packed)
	for _, name := range []string{"_rels/.rels", outlinePart, linksPart, "xl/styles.xml"} {
		if part := w.find(name); part != nil {
			if err := outline.Copy(part); err != nil {
				return err
			}
		}
	}
	err := outline.Close()
	if err == nil {
		w.outline, err = excelize.OpenReader(&packed, excelize.Options{UnzipSizeLimit: MaxRecord})
	}
	if err != nil {
		return err
	}
	book := w.outline.WorkBook
	w.from1904 = book.WorkbookPr != nil && book.WorkbookPr.Date1904
	w.uncalculated = book.CalcPr != nil && book.CalcPr.FullCalcOnLoad != nil && *book.CalcPr.FullCalcOnLoad
	return nil
}

// readLinks finds the worksheets, and reads the texts that they share.
func (w *workbook) readLinks() error {
	return w.walk(linksPart, func(in *xmlReader, link xml.StartElement) error {
		target := attribute(link, "Target")
		part, fromTop := strings.CutPrefix(target, "/")
		if !fromTop {
			part = path.Join("xl", target)
		}
		switch path.Base(attribute(link, "Type")) {
		case "worksheet":
			w.parts[attribute(link, "Id")] = part
		case "sharedStrings":
			return w.readStrings(part)
		}
		return nil
	})
}

// chooseSheet returns the part of the sheet that is named, or else of the only visible one that has rows and is no note.
func (w *workbook) chooseSheet(layout Layout) (part string, err error) {
	var all, tables []string
	wanted := layout.Sheet
	for _, sheet := range w.outline.WorkBook.Sheets.Sheet {
		own, isWorksheet := w.parts[sheet.ID]
		if !isWorksheet {
			continue
		}
		if strings.EqualFold(sheet.Name, wanted.Name) {
			return own, nil
		}
		all = append(all, sheet.Name)
		if wanted.Name != "" || sheet.State == "hidden" || sheet.State == "veryHidden" {
			continue
		}
		top, err := w.readSheet(own, topLines)
		if err != nil {
			return "", err
		}
		switch {
		case len(top.rows) == 0:
		case top.isNote(layout):
			part = cmp.Or(part, own) // if there is no table, reading it says what it lacks
		default:
			part, tables = own, append(tables, sheet.Name)
		}
	}
	cure := "save the one to read as a file of its own"
	if wanted.How != "" {
		cure = "name one with " + wanted.How
	}
	switch {
	case wanted.Name != "":
		return "", fault.Inputf("%s has no sheet %s: it has %s", w.file.Name, Quote(wanted.Name), Listed(all))
	case part == "":
		return "", fault.Inputf("%s has no visible sheet with rows", w.file.Name)
	case len(tables) > 1:
		return "", fault.Inputf("%s has rows in the sheets %s: %s", w.file.Name, Listed(tables), cure)
	}
	return part, nil
}

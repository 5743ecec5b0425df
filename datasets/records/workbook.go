package records

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"math"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/textfile"
)

// A Sheet is what the user has said of the sheet to read, should a file be a workbook.
type Sheet struct {
	Name string
	How  string // completes "name one with"; empty if there is no way
}

// A workbook is an open .xlsx file. Its parts are read as streams, and not with excelize, whose rows hide a
// damaged sheet, a cell's type and a formula without a value, and whose styles take time and memory without limit.
type workbook struct {
	file     *textfile.File
	members  map[string]*zip.File // by name in lower case
	sheets   []sheetEntry
	parts    map[string]string // the members that are worksheets, by a sheetEntry's id
	strings  []string          // the texts, which cells give by number
	formats  []numberFormat    // by the number of a cell's style
	unpacked int64

	from1904     bool // its dates count from 1904
	uncalculated bool // a library has written it, and left the formulas to the program that opens it
}

// A sheetEntry is a sheet as the workbook lists it.
type sheetEntry struct {
	name, id string
	hidden   bool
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
	w := &workbook{file: r.file, members: map[string]*zip.File{}, parts: map[string]string{}}
	for _, member := range archive.File {
		w.members[strings.ToLower(member.Name)] = member
	}
	if w.members[outlinePart] == nil {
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

// entrySize is what a sheet, a shared text or a style counts towards the unpacked size, since even an empty one takes memory.
const entrySize = 16

// count adds to the workbook's unpacked size, within the limit.
func (w *workbook) count(size int64) error {
	w.unpacked += size
	return w.file.CheckUnpacked(w.unpacked)
}

// readOutline reads the list of sheets, and the settings that change what a cell means.
func (w *workbook) readOutline() error {
	return w.walk(outlinePart, func(_ *xmlReader, element xml.StartElement) error {
		switch element.Name.Local {
		case "sheet":
			hidden := attribute(element, "state") == "hidden" || attribute(element, "state") == "veryHidden"
			w.sheets = append(w.sheets, sheetEntry{attribute(element, "name"), attribute(element, "id"), hidden})
			return w.count(entrySize)
		case "workbookPr":
			w.from1904 = w.from1904 || isTrue(attribute(element, "date1904"))
		case "calcPr":
			w.uncalculated = isTrue(attribute(element, "fullCalcOnLoad"))
		}
		return nil
	})
}

// readLinks finds the worksheets, and reads the texts and the styles that they share.
func (w *workbook) readLinks() error {
	var texts, styles string
	err := w.walk(linksPart, func(_ *xmlReader, link xml.StartElement) error {
		target := attribute(link, "Target")
		part, fromTop := strings.CutPrefix(target, "/")
		if !fromTop {
			part = path.Join("xl", target)
		}
		switch path.Base(attribute(link, "Type")) {
		case "worksheet":
			w.parts[attribute(link, "Id")] = part
		case "sharedStrings":
			texts = part
		case "styles":
			styles = part
		}
		return nil
	})
	if err == nil && texts != "" {
		err = w.readStrings(texts)
	}
	if err == nil && styles != "" {
		err = w.readFormats(styles)
	}
	return err
}

// chooseSheet returns the part of the sheet that is named, or else of the only visible one that has rows and is no note.
func (w *workbook) chooseSheet(layout Layout) (part string, err error) {
	var all, tables []string
	wanted := layout.Sheet
	for _, sheet := range w.sheets {
		own, isWorksheet := w.parts[sheet.id]
		if !isWorksheet {
			continue
		}
		if strings.EqualFold(sheet.name, wanted.Name) {
			return own, nil
		}
		all = append(all, sheet.name)
		if wanted.Name != "" || sheet.hidden {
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
			part, tables = own, append(tables, sheet.name)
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

package drawing

import (
	"bytes"
	"io"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
)

// PDF writes the drawing as one page of its own size, with the characters it
// uses embedded as TrueType, which is what publishers ask for.
func (d *Drawing) PDF(w io.Writer) error {
	page := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: d.Width, Ht: d.Height}})
	// Left unset, the dates would be today's and the order of objects a map's.
	epoch := time.Unix(0, 0).UTC()
	page.SetCreationDate(epoch)
	page.SetModificationDate(epoch)
	page.SetCatalogSort(true)
	// fpdf writes into the font's bytes while it makes the subset.
	page.AddUTF8FontFromBytes("LiberationSans", "", bytes.Clone(liberationsansregular.TTF))
	page.SetLineCapStyle("butt")
	page.SetLineJoinStyle("round")
	page.AddPage()
	page.SetFont("LiberationSans", "", 0)

	var paths []byte
	for _, p := range d.Paths {
		paths = p.appendPDF(paths, d.Height)
	}
	page.RawWriteStr("q\n" + string(paths) + "Q")
	for _, t := range d.Texts {
		at := t.origin()
		page.SetFontSize(t.Size)
		page.TransformBegin()
		if t.Upwards {
			page.TransformRotate(90, at.X, at.Y)
		}
		page.Text(at.X, at.Y, spell(t.Text))
		page.TransformEnd()
	}
	return page.Output(w)
}

// appendPDF writes the path's operators (ISO 32000, 8.5). A PDF page counts
// from its bottom.
func (p Path) appendPDF(out []byte, height float64) []byte {
	operate := func(operator string, operands ...float64) {
		for _, x := range operands {
			out = append(appendLength(out, x), ' ')
		}
		out = append(append(out, operator...), '\n')
	}
	if painted(p.Fill) {
		operate("rg", float64(p.Fill.R)/255, float64(p.Fill.G)/255, float64(p.Fill.B)/255)
	}
	if painted(p.Stroke) {
		operate("RG", float64(p.Stroke.R)/255, float64(p.Stroke.G)/255, float64(p.Stroke.B)/255)
		operate("w [", p.Width)
		operate("] 0 d", p.Dashes...)
	}
	operate("m", p.Points[0].X, height-p.Points[0].Y)
	for _, point := range p.Points[1:] {
		operate("l", point.X, height-point.Y)
	}
	if p.Closed {
		operate("h")
	}
	switch {
	case !painted(p.Stroke):
		operate("f")
	case painted(p.Fill):
		operate("B")
	default:
		operate("S")
	}
	return out
}

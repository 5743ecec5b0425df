package figure

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
)

// A Picture is a finished figure. Its formats can be written at the same time.
type Picture struct {
	Title         string // for screen readers and window titles
	Width, Height vg.Length
	actions       []recorder.Action
	svg           func() string // made once, for the file and for report.html
}

// DrawOn draws the picture on a canvas of its size.
func (p *Picture) DrawOn(c vg.Canvas) {
	c.Push()
	c.Translate(vg.Point{Y: p.Height})
	for _, action := range p.actions {
		if written, ok := action.(*recorder.FillString); ok {
			c.FillString(face(written.Size), written.Point, written.String)
		} else {
			action.ApplyTo(c)
		}
	}
	c.Pop()
}

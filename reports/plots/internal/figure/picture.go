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
}

// DrawOn draws the picture on a canvas of its size, passing each text through spell.
func (p *Picture) DrawOn(c vg.Canvas, spell func(string) string) {
	c.Push()
	c.Translate(vg.Point{Y: p.Height})
	for _, action := range p.actions {
		if written, ok := action.(*recorder.FillString); ok {
			c.FillString(face(written.Size), written.Point, spell(written.String))
		} else {
			action.ApplyTo(c)
		}
	}
	c.Pop()
}

package drawing

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"testing"
)

// inked returns the area that the drawing's PNG covers, in square points.
func inked(t *testing.T, d Drawing) float64 {
	t.Helper()
	d.Width, d.Height = 60, 60
	var file bytes.Buffer
	if err := d.PNG(&file); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	total := 0.0
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			red, _, _, _ := picture.At(x, y).RGBA()
			total += 1 - float64(red)/0xffff
		}
	}
	return total / pixelsPerPoint / pixelsPerPoint
}

func TestPathsCoverTheirArea(t *testing.T) {
	black, box := color.RGBA{A: 255}, []Point{{10, 10}, {50, 10}, {50, 50}, {10, 50}}
	for _, c := range []struct {
		path Path
		area float64
	}{
		{Path{Points: box, Fill: black}, 1600},
		{Path{Points: box, Closed: true, Stroke: black, Width: 4}, 44*44 - 36*36 - 4*2},
		{Path{Points: []Point{{10, 10}, {10, 50}, {50, 50}}, Stroke: black, Width: 4}, 2*160 - 4 + 2},
		{Path{Points: []Point{{5, 5}, {8, 9}, {35, 45}}, Stroke: black, Width: 2, Dashes: []float64{6, 4}}, 60},
		{Path{Points: []Point{{30, 30}, {90, 30}, {90, 90}, {30, 90}}, Fill: black}, 900},
	} {
		if got := inked(t, Drawing{Paths: []Path{c.path}}); math.Abs(got/c.area-1) > 0.02 {
			t.Errorf("%+v covers %g, want %g", c.path, got, c.area)
		}
	}
}

func TestAccentsAndGreekAreSetAndOtherScriptsAreBoxed(t *testing.T) {
	ink := func(text string, upwards bool) (float64, bool) {
		d := Drawing{Texts: []Text{{At: Point{30, 30}, Text: text, Size: 20, Upwards: upwards}}}
		return inked(t, d), d.HasMissing()
	}
	e, _ := ink("e", false)
	box, _ := ink(string(Missing), false)
	for text, want := range map[string]bool{"é": false, "e\u0301": false, "ε": false, "ж": false, "ह": true, "א": true} {
		got, missing := ink(text, false)
		turned, _ := ink(text, true)
		if missing != want || (got == box) != want || got == e || got == 0 || math.Abs(turned/got-1) > 0.02 {
			t.Errorf("%s: missing %v, with ink %g, and %g when turned", text, missing, got, turned)
		}
	}
}

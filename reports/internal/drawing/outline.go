package drawing

import (
	"math"
	"slices"
)

// outline returns polygons, all turning the same way, that cover the path's
// stroke: one for each straight piece, and a bevel where two pieces meet.
func (p Path) outline() [][]Point {
	points := p.Points
	if p.Closed {
		points = slices.Concat(points, points[:2])
	}
	var polygons [][]Point
	for _, line := range dashed(points, p.Dashes) {
		var last Point
		for i, to := range line[1:] {
			from := line[i]
			length := math.Hypot(to.X-from.X, to.Y-from.Y)
			if length == 0 {
				continue
			}
			side := Point{(from.Y - to.Y) / length * p.Width / 2, (to.X - from.X) / length * p.Width / 2}
			polygons = append(polygons, []Point{from.plus(side, 1), to.plus(side, 1), to.plus(side, -1), from.plus(side, -1)})
			if turn := last.X*side.Y - last.Y*side.X; turn > 0 {
				polygons = append(polygons, []Point{from, from.plus(side, -1), from.plus(last, -1)})
			} else if turn < 0 {
				polygons = append(polygons, []Point{from, from.plus(last, 1), from.plus(side, 1)})
			}
			last = side
		}
	}
	return polygons
}

// dashed cuts a line into its dashes.
func dashed(points []Point, dashes []float64) [][]Point {
	if len(dashes) == 0 {
		return [][]Point{points}
	}
	var lines [][]Point
	line, dash, left := []Point{points[0]}, 0, dashes[0]
	for _, to := range points[1:] {
		for {
			from := line[len(line)-1]
			length := math.Hypot(to.X-from.X, to.Y-from.Y)
			if length <= left {
				line, left = append(line, to), left-length
				break
			}
			cut := from.plus(to.plus(from, -1), left/length)
			if dash%2 == 0 {
				lines = append(lines, append(line, cut))
			}
			dash++
			line, left = []Point{cut}, dashes[dash%len(dashes)]
		}
	}
	if dash%2 == 0 {
		lines = append(lines, line)
	}
	return lines
}

func (p Point) plus(q Point, times float64) Point { return Point{p.X + q.X*times, p.Y + q.Y*times} }

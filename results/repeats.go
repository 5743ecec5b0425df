package results

import "slices"

// A system with the key "repeats" has a cell for each repeat. They differ only on one axis, which numbers them from 1.

// RepeatKey is the key of that axis.
const RepeatKey = "repeat"

// RepeatAxis returns the axis of repeat n.
func RepeatAxis(n int) Axis { return Axis{Key: RepeatKey, Value: int64(n), Repeat: true} }

func isRepeat(axis Axis) bool { return axis.Repeat }

// IsRepeat reports whether the cell is one of a system's repeats.
func (c Cell) IsRepeat() bool { return slices.ContainsFunc(c.Axes, isRepeat) }

// WithoutRepeat returns the cell under the name that all the repeats of its system share.
func (c Cell) WithoutRepeat() Cell {
	if c.IsRepeat() {
		c.Axes = slices.DeleteFunc(slices.Clone(c.Axes), isRepeat)
	}
	return c
}

package records

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/textfile"
)

// This file has what Parquet files and workbooks share.

func newBinaryReader(file *textfile.File, layout Layout, open func(*Reader) error) *Reader {
	r := &Reader{Name: file.Name, Unit: "row", layout: layout, file: file}
	r.row.reader = r
	r.decode(func() error { return open(r) })
	return r
}

// decode runs a step of reading a Parquet file or a workbook, and refuses the file if it fails.
// The libraries that read those trust much of what a file says, so damage can make them panic.
func (r *Reader) decode(step func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			r.failDamaged(fmt.Errorf("%v", cause))
		}
	}()
	r.failDamaged(step())
}

func (r *Reader) failDamaged(err error) {
	switch {
	case err == nil, r.err != nil:
	case fault.IsInput(err):
		r.err = err
	default:
		r.err = fault.Inputf("%s is %s that is damaged or cut short (%w): fetch or save it again", r.Name, r.file.Kind, err)
	}
}

// floatText writes a float of so many bits. From exact up, the float can't hold every whole number.
// Such a one gets an exponent, by which CheckID knows a long id that has been rounded.
func floatText(x float64, bits int, exact float64) string {
	if size := math.Abs(x); size >= exact || size < 1e-6 && size > 0 {
		return strconv.FormatFloat(x, 'E', -1, bits)
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}

const clockLayout = "15:04:05.999999999"

// timeText writes a moment without a zone as ISO 8601 does. Midnight is only its date.
func timeText(t time.Time) string {
	if t.Format(clockLayout) == "00:00:00" {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.DateOnly + "T" + clockLayout)
}

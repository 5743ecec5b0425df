package textfile

import (
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// A Kind is the way in which a file holds its content, once it is unpacked.
type Kind string

// The kinds of file that are read.
const (
	Text     Kind = "a text file"
	Parquet  Kind = "a Parquet file"
	Workbook Kind = "a workbook"
)

// signatureSize is enough of a file's first bytes to tell its kind.
const signatureSize = 16

const zipSignature = "PK\x03\x04"

// kindOf tells a file's kind by its first bytes. It names the common kinds that are not read.
func kindOf(name, head string) (Kind, error) {
	const unpack, export = "unpack it, or pack it with gzip", "save the table as Parquet, CSV or JSON Lines"
	starts := func(signature string) bool { return strings.HasPrefix(head, signature) }
	var is, cure string
	switch {
	case starts("PAR1\x15"):
		return Parquet, nil
	case starts(zipSignature):
		return Workbook, nil
	case starts("\xd0\xcf\x11\xe0"):
		is, cure = "an .xls workbook or one with a password", "save it as .xlsx without a password, or as CSV"
	case starts("\xfd7zXZ\x00"):
		is, cure = "packed with xz", unpack
	case starts("BZh") && strings.Contains(head, "1AY&SY"):
		is, cure = "packed with bzip2", unpack
	case starts("\x28\xb5\x2f\xfd"):
		is, cure = "packed with zstd", unpack
	case starts("\x1f\x9d"):
		is, cure = "packed with compress", unpack
	case starts("7z\xbc\xaf"), starts("Rar!\x1a"):
		is, cure = "a 7z or RAR archive", unpack
	case starts("ARROW1\x00"), starts("\xff\xff\xff\xff"):
		is, cure = "an Arrow or Feather file", export
	case starts("\x80\x04\x95"), starts("\x80\x05\x95"):
		is, cure = "a Python pickle", export
	case starts("SQLite format 3\x00"):
		is, cure = "an SQLite database", export
	default:
		return Text, nil
	}
	return "", fault.Inputf("%s is %s, which is not read: %s", name, is, cure)
}

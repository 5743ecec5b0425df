// Package terrier holds data from the Terrier search engine, under the licence in this folder.
package terrier

import _ "embed"

// StopList is Terrier's default stop list, one word a line.
//
//go:embed stopword-list.txt
var StopList string

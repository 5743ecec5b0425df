// Package tail keeps the end of a program's output, for the message about its failure.
package tail

import "strings"

// A Buffer keeps the end of what is written to it.
type Buffer []byte

func (b *Buffer) Write(p []byte) (int, error) {
	const kept = 4096
	*b = append(*b, p...)
	*b = (*b)[max(0, len(*b)-kept):]
	return len(p), nil
}

// LastLines returns at most n lines, without the space around them.
func (b *Buffer) LastLines(n int) string {
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(*b), "")), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}

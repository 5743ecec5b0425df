package lists

import (
	"fmt"
	"strings"
)

// FirstFew lists at most n things, and says how many more there are.
func FirstFew(things []string, n int) string {
	if len(things) > n {
		return fmt.Sprintf("%s and %d more", strings.Join(things[:n], ", "), len(things)-n)
	}
	return strings.Join(things, ", ")
}

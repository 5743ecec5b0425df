package tomltext

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

// quotedValue finds where a message of the library repeats more than a few characters of a value.
var quotedValue = regexp.MustCompile(`(found|integer|float|float:|number:|datetime:) ["'][^"']{6,}["']`)

// syntaxError gives the place and the likely cause of err. It quotes neither
// the line nor a long value, since either may hold a key pasted by mistake.
func (p part) syntaxError(err error) error {
	parseErr, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return err
	}
	message := quotedValue.ReplaceAllString(parseErr.Message, `$1 "…"`)
	at := parseErr.Position
	lines := strings.Split(p.text, "\n")
	if at.Line >= 1 && at.Line <= len(lines) {
		message += hint(lines[at.Line-1])
	}
	return fmt.Errorf("line %d, column %d: %s", p.line+at.Line-1, at.Col, message)
}

func hint(line string) string {
	switch {
	case strings.ContainsAny(line, "“”‘’„«»"):
		return " (use straight quotes)"
	case strings.ContainsRune(line, '\u00a0'):
		return " (the line has a no-break space)"
	case strings.Contains(line, `\`):
		return ` (write a path with \ in single quotes, or use /)`
	}
	return ""
}

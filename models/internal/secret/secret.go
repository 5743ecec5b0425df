// Package secret keeps an API key out of what a server sends back.
package secret

import (
	"strings"
	"unicode"
)

const (
	mask = "[redacted]"

	// piece is the shortest part of a key that is worth hiding.
	piece = 8
)

// FromError hides the key in an error message. It hides any piece of the key
// as well, since servers shorten and escape what they echo.
func FromError(message, key string) string {
	width := min(piece, len(key))
	if width < piece/2 {
		return message
	}
	var out strings.Builder
	hiddenTo := -1
	for i := range len(message) {
		if i+width <= len(message) && strings.Contains(key, message[i:i+width]) {
			if i > hiddenTo {
				out.WriteString(mask)
			}
			hiddenTo = i + width
		}
		if i >= hiddenTo {
			out.WriteByte(message[i])
		}
	}
	return out.String()
}

// FromReply hides the key in a model's reply. A stand-in such as "none" or
// "password" is left, because a reply may use the word in earnest.
func FromReply(reply, key string) string {
	word := !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) })
	if len(key) < piece || word && len(key) < 2*piece {
		return reply
	}
	return strings.ReplaceAll(reply, key, mask)
}

// Package secret keeps API keys out of what a server sends back.
//
// A server may echo a key in JSON's or a URL's escapes, and may wrap that in
// JSON again. So keys are also sought in a text with its escapes undone.
package secret

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	mask = "[redacted]"

	// piece is the shortest part of a key that is worth hiding.
	piece = 8

	// mostLayers is how many times escapes are undone.
	mostLayers = 4
)

// FromError hides keys in an error message. It hides any piece of a key as
// well, since servers shorten what they echo.
func FromError(message string, keys ...string) string {
	var pieces []string
	for _, key := range keys {
		width := min(piece, len(key))
		for i := 0; width >= piece/2 && i+width <= len(key); i++ {
			pieces = append(pieces, key[i:i+width])
		}
	}
	return hide(message, pieces)
}

// FromReply hides keys in a model's reply. A dummy key such as "none" or
// "password" is left, because a reply may use the word in earnest.
func FromReply(reply string, keys ...string) string {
	return hide(reply, slices.DeleteFunc(slices.Clone(keys), isDummy))
}

func isDummy(key string) bool {
	word := !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(key) < piece || word && len(key) < 2*piece
}

// hide puts the mask in place of each stretch of text that spells some of the secrets.
func hide(text string, secrets []string) string {
	if len(secrets) == 0 {
		return text
	}
	hidden := find(text, secrets, mostLayers)
	if hidden == nil {
		return text
	}
	var out strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(mask)
		}
	}
	return out.String()
}

// find says for each byte of text whether it is part of a secret, as it stands or
// under at most so many layers of escapes. It returns nil if none is.
func find(text string, secrets []string, layers int) (hidden []bool) {
	mark := func(from, to int) {
		if hidden == nil {
			hidden = make([]bool, len(text))
		}
		for i := from; i < to; i++ {
			hidden[i] = true
		}
	}
	for _, secret := range secrets {
		for end := 0; strings.Contains(text[end:], secret); {
			start := end + strings.Index(text[end:], secret)
			end = start + len(secret)
			mark(start, end)
		}
	}
	if layers == 0 || !strings.ContainsAny(text, `\%`) {
		return hidden
	}
	plain := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		char, size := firstChar(text[at:])
		plain, at = append(plain, char), at+size
	}
	if len(plain) == len(text) {
		return hidden
	}
	at := 0
	for _, isSecret := range find(string(plain), secrets, layers-1) {
		_, size := firstChar(text[at:])
		if isSecret {
			mark(at, at+size)
		}
		at += size
	}
	return hidden
}

// firstChar returns the byte that text begins with, and the length of its
// spelling. It undoes only the escapes of ASCII, of which keys are made.
func firstChar(text string) (char byte, size int) {
	var digits string
	switch {
	case len(text) >= 2 && text[0] == '\\' && strings.IndexByte(`\/"`, text[1]) >= 0:
		return text[1], 2
	case len(text) >= 6 && text[:2] == `\u`:
		digits, size = text[2:6], 6
	case len(text) >= 3 && text[0] == '%':
		digits, size = text[1:3], 3
	default:
		return text[0], 1
	}
	code, err := strconv.ParseUint(digits, 16, 16)
	if err != nil || code >= utf8.RuneSelf {
		return text[0], 1
	}
	return byte(code), size
}

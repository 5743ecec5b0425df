package scripted

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"net/http"
	"strings"
)

// Echo replies with the last message.
func Echo(request Request) Reply { return Reply{Text: request.Last()} }

// Always returns a script with one reply.
func Always(reply Reply) func(Request) Reply { return func(Request) Reply { return reply } }

// Flaky fails 30% of a script's calls, but no request more than three times,
// with a 429, a 500, a reset, a cut body or an error under status 200. Which
// calls fail depends only on their bytes.
func Flaky(script func(Request) Reply) func(Request) Reply {
	failures := []Reply{
		{Status: http.StatusTooManyRequests},
		{Status: http.StatusInternalServerError},
		{Reset: true},
		{Cut: true},
		{Body: `{"error": {"message": "the upstream model failed"}}`},
	}
	return func(request Request) Reply {
		sum := sha256.Sum256(fmt.Append(nil, request.Attempt, request.Raw))
		if request.Attempt <= 3 && binary.BigEndian.Uint32(sum[:])%100 < 30 {
			return failures[int(sum[4])%len(failures)]
		}
		return script(request)
	}
}

// Dimensions is the length of a BagOfWords.
const Dimensions = 64

// BagOfWords counts a text's lower-cased words by their hashes, and scales the
// counts to unit length. Texts that share words are near each other.
func BagOfWords(text string) []float32 {
	vector := make([]float32, Dimensions)
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		vector[crc32.ChecksumIEEE([]byte(word))%Dimensions]++
	}
	var squares float64
	for _, count := range vector {
		squares += float64(count * count)
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(max(squares, 1)))
	}
	return vector
}

package words

import (
	"strings"
	"testing"
)

func TestNLTK(t *testing.T) {
	for _, tc := range []struct{ text, want39, want310 string }{
		{text: "Dr. Roy paid $3,000.50 in the U.S. He left.", want39: "dr. roy paid $ 3,000.50 in the u.s . he left ."},
		{text: `"It can't be," J. Vos said. (Really?) We cannot...`, want39: "`` it ca n't be , '' j. vos said . ( really ? ) we can not ..."},
		{text: "On 3. march it fell.Nobody's hurt", want39: "on 3. march it fell.nobody 's hurt"},
		{text: "ΟΔΟΣ İ", want39: "οδος i̇"},
		{"the 'big' dam—gone", "the 'big ' dam—gone", "the ' big ' dam — gone"},
		{"“It fell.” They ran", "“ it fell. ” they ran", "“ it fell . ” they ran"},
	} {
		if tc.want310 == "" {
			tc.want310 = tc.want39
		}
		if got := strings.Join(NLTK39(tc.text), " "); got != tc.want39 {
			t.Errorf("NLTK39(%q) = %q, want %q", tc.text, got, tc.want39)
		}
		if got := strings.Join(NLTK310(tc.text), " "); got != tc.want310 {
			t.Errorf("NLTK310(%q) = %q, want %q", tc.text, got, tc.want310)
		}
	}
}

func TestUnicode(t *testing.T) {
	for text, want := range map[string]string{
		"It's 45,000_x!":         "it s 45 000 x",
		"Cafe\u0301 Ｘ":           "café x",
		"हिन्दी भाषा।":           "हिन्दी भाषा",
		"می\u200cرود a\u200bb":   "میرود a b",
		"แมวกินปลา๒๕ตัวBangkok":  "แม ว กิ น ป ลา ๒๕ ตั ว bangkok",
		"桥塌了 한국어 ❤\ufe0f \u0301": "桥 塌 了 한국어",
	} {
		if got := strings.Join(Unicode(text), " "); got != want {
			t.Errorf("Unicode(%q) = %q, want %q", text, got, want)
		}
	}
}

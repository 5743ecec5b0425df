package entities

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/models"
)

// rules find numbers and dates: in digits of any script, and in English words.
// A text is first spelled with one letter for each token, and phrases are then
// patterns over those letters.
//
//	n  a number            y  a year           o  an ordinal      1  "one", "half"
//	c  a currency sign     p  percent, money   m  a month         M  "May", "March"
//	d  a whole date, "today", "Monday"         u  "year", "day"   r  "last", "next"
//	f  "few"    a  "ago", "old"    h  "a.m."   i  "in", "since"   -  a hyphen
//	t  "10:30"             ,  a comma          .  anything else
type rules struct {
	tokens, phrases *regexp.Regexp
	letters         map[string]byte
}

var sharedRules = sync.OnceValue(func() *rules {
	const (
		amount = `[n1y](?:-?[n1])*`
		day    = `(?:n|o|n-o)`
		dates  = `[dytm]|[ir]M|rm|(?:i|` + day + `)?[mM],?y|i?[mM]` + day + `(?:,?y)?|` + day + `m|[nt]h|` + // May 2020; May 5, 2020; 9 a.m.
			`r(?:f|` + amount + `)?u|(?:f|o|` + amount + `)-?u(?:-?a)?` // last year; 5 years ago
		numbers = `c?` + amount + `(?:-?o|-?p)?|o`
	)
	r := &rules{
		tokens: regexp.MustCompile(`\d{4}-\d\d-\d\d|\p{Nd}+(?:[.,:/]\p{Nd}+)*\p{Latin}*|(?i:[ap]\.m\.|per cent\b)|` +
			`\p{Latin}[\p{Latin}\p{M}\p{Nd}]*|\S`),
		phrases: regexp.MustCompile(`(` + dates + `)|` + numbers),
		letters: map[string]byte{},
	}
	r.phrases.Longest() // of two that are equally long, the date
	for letter, words := range map[byte]string{
		'n': "zero,two,three,four,five,six,seven,eight,nine,ten,eleven,twelve,thirteen,fourteen,fifteen,sixteen,seventeen,eighteen,nineteen," +
			"twenty,thirty,forty,fifty,sixty,seventy,eighty,ninety,dozen,dozens,hundred,hundreds,thousand,thousands," +
			"million,millions,billion,billions,trillion,trillions",
		'1': "one,half",
		'o': "first,second,third,thirds,fourth,fourths,quarters,fifth,fifths,sixth,seventh,eighth,ninth,tenth,tenths",
		'p': "%,percent,per cent,dollar,dollars,cent,cents,euro,euros,pound,pounds",
		'm': "january,february,april,june,july,august,september,october,november,december",
		'M': "May,March",
		'd': "today,tonight,yesterday,tomorrow,monday,tuesday,wednesday,thursday,friday,saturday,sunday",
		'u': "seconds,minute,minutes,hour,hours,day,days,night,week,weeks,month,months,year,years,decade,decades,century,centuries",
		'r': "last,next,past,this,coming",
		'f': "few,several,many",
		'a': "ago,old,later",
		'h': "a.m.,p.m.,pm",
		'i': "in,since,until",
		'-': "-",
	} {
		for word := range strings.SplitSeq(words, ",") {
			r.letters[word] = letter
		}
	}
	r.letters[","] = ','
	return r
})

// find returns the numbers and dates that lie outside the spans already taken,
// which are in order.
func (r *rules) find(text string, taken []models.Entity) []models.Entity {
	tokens := r.tokens.FindAllStringIndex(text, -1)
	spelled := make([]byte, len(tokens))
	for i, token := range tokens {
		for len(taken) > 0 && taken[0].End <= token[0] {
			taken = taken[1:]
		}
		spelled[i] = '.'
		if len(taken) == 0 || taken[0].Start >= token[1] {
			spelled[i] = r.letter(text[token[0]:token[1]])
		}
	}
	var found []models.Entity
	for _, match := range r.phrases.FindAllSubmatchIndex(spelled, -1) {
		first, last, group := match[0], match[1]-1, number
		if match[2] >= 0 {
			group = date
		}
		if spelled[first] == 'i' {
			first++
		}
		if first < last || spelled[first] != '1' { // alone, "one" is mostly a pronoun
			found = append(found, models.Entity{Label: group, Start: tokens[first][0], End: tokens[last][1]})
		}
	}
	return found
}

func (r *rules) letter(token string) byte {
	first, _ := utf8.DecodeRuneInString(token)
	switch {
	case unicode.IsDigit(first):
		return numeralLetter(token)
	case unicode.Is(unicode.Sc, first):
		return 'c'
	}
	for _, spelling := range []string{token, strings.ToLower(token)} {
		if letter, ok := r.letters[spelling]; ok {
			return letter
		}
	}
	return '.'
}

// numeralLetter sorts a token that starts with a digit.
func numeralLetter(token string) byte {
	digits := strings.TrimRightFunc(token, unicode.IsLetter)
	value, err := strconv.Atoi(digits)
	isYear := err == nil && len(digits) == 4 && value >= 1600 && value < 2100
	switch suffix := strings.ToLower(token[len(digits):]); {
	case suffix == "st", suffix == "nd", suffix == "rd", suffix == "th":
		return 'o'
	case suffix == "s" && (isYear || len(digits) == 2), suffix == "am", suffix == "pm", // 1990s, 80s, 9am
		strings.Contains(digits, "-"), strings.Count(digits, "/") == 2:
		return 'd'
	case suffix == "" && isYear:
		return 'y'
	}
	if _, minutes, ok := strings.Cut(digits, ":"); ok && len(minutes) == 2 {
		return 't'
	}
	return 'n'
}

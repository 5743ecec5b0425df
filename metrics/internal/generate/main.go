// Generate writes the tables that METEOR embeds. From the repository's root:
//
//	go run ./metrics/internal/generate -wordnet DIR -punkt FILE
//
// DIR holds the database files of WordNet 3.0, such as corpora/wordnet of
// NLTK's data. FILE is data/english.json of github.com/neurosnap/sentences v1.1.2.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	wordnet := flag.String("wordnet", "", "the folder of WordNet 3.0's data.* and *.exc files")
	punkt := flag.String("punkt", "", "the English Punkt parameters as JSON")
	out := flag.String("out", "metrics/internal", "the folder that holds the wordnet and punkt packages")
	flag.Parse()
	if err := errors.Join(
		write(filepath.Join(*out, "wordnet", "wordnet.txt.gz"), wordnetLines, *wordnet),
		write(filepath.Join(*out, "punkt", "english.tsv.gz"), punktLines, *punkt),
	); err != nil {
		log.Fatal(err)
	}
}

// write stores a table's distinct lines, sorted and gzipped.
func write(path string, read func(source string) ([]string, error), source string) error {
	lines, err := read(source)
	if err != nil {
		return err
	}
	slices.Sort(lines)
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, err = w.Write([]byte(strings.Join(slices.Compact(lines), "\n")))
	return errors.Join(err, w.Close(), os.WriteFile(path, packed.Bytes(), 0o644))
}

func punktLines(path string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var params struct{ AbbrevTypes, Collocations, SentStarters, OrthoContext map[string]int }
	if err := json.Unmarshal(data, &params); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	delete(params.SentStarters, "she") // the one entry that NLTK's parameters lack
	var lines []string
	for word := range params.AbbrevTypes {
		lines = append(lines, "abbreviation\t"+word)
	}
	for word := range params.SentStarters {
		lines = append(lines, "starter\t"+word)
	}
	for pair := range params.Collocations {
		lines = append(lines, "collocation\t"+strings.Replace(pair, ",", "\t", 1))
	}
	for word, bits := range params.OrthoContext {
		lines = append(lines, fmt.Sprintf("cases\t%s\t%d", word, bits))
	}
	return lines, nil
}

// wordnetLines gives "n LEMMA…" for each synset of nouns and "N FORM BASE…" for
// each irregular noun, and likewise for verbs (v), adjectives (a) and adverbs (r).
func wordnetLines(dir string) ([]string, error) {
	var lines []string
	for part, letter := range map[string]string{"noun": "n", "verb": "v", "adj": "a", "adv": "r"} {
		data, err := os.ReadFile(filepath.Join(dir, "data."+part))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(data)) {
			if lemmas := synset(line); slices.ContainsFunc(lemmas, canMatch) {
				lines = append(lines, letter+" "+strings.Join(lemmas, " "))
			}
		}
		data, err = os.ReadFile(filepath.Join(dir, part+".exc"))
		if err != nil {
			return nil, err
		}
		irregular := map[string][]string{} // of two lines for one form, NLTK keeps the later
		for line := range strings.Lines(string(data)) {
			fields := strings.Fields(line)
			irregular[fields[0]] = fields
		}
		for _, fields := range irregular {
			lines = append(lines, strings.ToUpper(letter)+" "+strings.Join(fields, " "))
		}
	}
	return lines, nil
}

// synset returns the sorted lemmas of a line of a data file, and none for a line of its header.
func synset(line string) []string {
	if strings.HasPrefix(line, " ") {
		return nil
	}
	fields := strings.Fields(line)
	var count int
	if _, err := fmt.Sscanf(fields[3], "%x", &count); err != nil {
		log.Fatalf("not a line of a WordNet data file: %q", line)
	}
	lemmas := make([]string, count)
	for i := range lemmas {
		lemmas[i], _, _ = strings.Cut(fields[4+2*i], "(") // an adjective's position, as in "galore(ip)"
	}
	slices.Sort(lemmas)
	return lemmas
}

// canMatch reports whether METEOR could take a lemma for a word of a reference,
// which is lower-cased and never a phrase.
func canMatch(lemma string) bool {
	return !strings.Contains(lemma, "_") && lemma == strings.ToLower(lemma)
}

package textfile

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/claimgrid/claimgrid/internal/fault"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func encode(enc encoding.Encoding, text string) string {
	encoded, err := enc.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

func gzipped(content string) string {
	var buffer bytes.Buffer
	w, _ := gzip.NewWriterLevel(&buffer, gzip.BestSpeed)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return buffer.String()
}

// zipped gives each member the same content.
func zipped(content string, members ...string) string {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range members {
		member, _ := archive.Create(name)
		_, _ = io.WriteString(member, content)
	}
	_ = archive.Close()
	return buffer.String()
}

func TestReadGivesOneText(t *testing.T) {
	const want = "name = “café”\n\nprice = 3 €, déjà « vu »\nà „groß“ für Müller, señor\n"
	crlf := strings.ReplaceAll(want, "\n", "\r\n")
	for name, content := range map[string]string{
		"plain":     want,
		"mark":      "\ufeff" + want,
		"two marks": "\ufeff\ufeff" + want,
		"CRLF":      crlf,
		"CR":        strings.ReplaceAll(want, "\n", "\r"),
		"UTF-16LE":  encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), crlf),
		"UTF-16BE":  encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), crlf),
		"gzip":      gzipped("\ufeff" + crlf),
		"zip":       zipped(crlf, "out/", "out/a.csv", "__MACOSX/out/._a.csv", "out/.DS_Store"),
	} {
		if got, err := Read(write(t, content)); got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

// blockSize is a multiple of every buffer's size on the way.
const blockSize = bufferSize

func TestBlockEdges(t *testing.T) {
	for before := blockSize - 8; before <= blockSize; before++ {
		pad := strings.Repeat("a", before)
		for content, want := range map[string]string{"\r\n😀\r\r\n": "\n😀\n\n", "😀é": "😀é"} {
			if got, err := Decode("f", []byte(pad+content)); got != pad+want || err != nil {
				t.Errorf("%q after %d bytes: got %q, %v", content, before, strings.TrimLeft(got, "a"), err)
			}
		}
	}
}

func readAs(t *testing.T, content, name string) (string, error) {
	f, err := OpenAs("f", write(t, content), Named(name))
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(f)
	return string(text), err
}

func TestNamedEncodings(t *testing.T) {
	want := strings.Repeat("SPÓŁKA zażółć gęślą\n", 20_000)
	for _, c := range []struct{ name, content string }{
		{"windows-1250", encode(charmap.Windows1250, strings.ReplaceAll(want, "\n", "\r\n"))},
		{"CP1250", gzipped(encode(charmap.Windows1250, want))},
		{"iso-8859-2", encode(charmap.ISO8859_2, want)},
		{"utf-16be", encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), want)},
		{"utf-8", want},
		{"windows-1250", "\ufeff" + want},
		{"windows-1250", encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), want)},
	} {
		if got, err := readAs(t, c.content, c.name); got != want || err != nil {
			t.Errorf("%s: got %.40q, %v", c.name, got, err)
		}
	}
	for _, c := range []struct{ name, content, want string }{
		{"", "a\ncaf\xe9", `line 2: the text is not UTF-8: save the file as UTF-8, or name its encoding, such as windows-1252, with the key "encoding"`},
		{"utf-8", "a\ncaf\xe9", "line 2: the text is not utf-8"},
		{"windows-1250", "a\r\nb\r\n\x81", "line 3: the text is not windows-1250"},
		{"shift_jis", "a\n\x82", "line 2: the text is not shift_jis"},
		{"windows-1250", want, "f is valid UTF-8, which reading it as windows-1250 would garble"},
		{"polish", "a", `unknown encoding "polish"`},
	} {
		if _, err := readAs(t, c.content, c.name); !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an input error with %q", err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	pad := strings.Repeat("a", blockSize) + "\n"
	packed := gzipped(pad)
	for _, c := range []struct{ content, want string }{
		{"a\r\ncaf\xe9\r\n", "line 2: the text is not UTF-8: save the file as UTF-8"},
		{"café\n" + pad + "caf\xe9\n", "line 3: the text is not UTF-8"},
		{"\ufeffcafé \xc3", "line 1: the text is not UTF-8"},
		{encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "text"), "line 1: a NUL byte"},
		{encode(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "text"), "line 1: a NUL byte"},
		{"some text\nand\x00", "line 2: a NUL byte"},
		{packed[:len(packed)-9], "damaged or cut short"},
		{zipped("a", "a.csv")[:20], "damaged or cut short"},
		{zipped("a"), "no file in it"},
		{zipped("a", "a.csv", "b.csv"), `holds 2 files, among them "a.csv" and "b.csv"`},
		{strings.Repeat("a", MaxWhole+1), "larger than 16 MiB"},
	} {
		if _, err := Read(write(t, c.content)); !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an input error with %q", err, c.want)
		}
	}
	if _, err := Read(filepath.Join(t.TempDir(), "absent")); !fault.IsInput(err) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v", err)
	}
	if _, err := Read(t.TempDir()); !fault.IsInput(err) || !strings.Contains(err.Error(), "is a folder") {
		t.Errorf("a folder: got %v", err)
	}
}

func TestUnpackedSizeIsBounded(t *testing.T) {
	f, err := Open("f", write(t, strings.Repeat(gzipped(strings.Repeat("a", 1<<20)), 200)))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if n, err := io.Copy(io.Discard, f); n > FreeUnpacked || !fault.IsInput(err) || !strings.Contains(err.Error(), "unpacks to more than 64 MiB") {
		t.Errorf("got %d bytes, %v", n, err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a\r\nb\r", "\xff\xfea\x00", "a\x00b\x00c\x00", "caf\xe9", "\ufeffé"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Decode("f", data)
		if err != nil && !fault.IsInput(err) || !utf8.ValidString(got) || strings.ContainsAny(got, "\r\x00") {
			t.Errorf("got %q, %v", got, err)
		}
		if clean := string(data); utf8.Valid(data) && !strings.ContainsAny(clean, "\r\x00\ufeff") && got != clean {
			t.Errorf("clean text became %q, %v", got, err)
		}
	})
}

// Generate copies the stop list out of Terrier's Maven artifact, unchanged. From the repository's root:
//
//	mvn dependency:copy -Dartifact=org.terrier:terrier-core:5.8 -DoutputDirectory=DIR
//	go run ./retrievers/internal/terrier/generate -jar DIR/terrier-core-5.8.jar
package main

import (
	"archive/zip"
	"flag"
	"io/fs"
	"log"
	"os"
	"path/filepath"
)

const listName = "stopword-list.txt"

func main() {
	jar := flag.String("jar", "", "the jar of org.terrier:terrier-core:5.8")
	out := flag.String("out", "retrievers/internal/terrier", "the folder of the package terrier")
	flag.Parse()
	if err := extract(*jar, *out); err != nil {
		log.Fatal(err)
	}
}

func extract(jar, out string) error {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return err
	}
	defer archive.Close()
	list, err := fs.ReadFile(archive, listName)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, listName), list, 0o644)
}

// Command release builds claimgrid's archives: for each system the program, the
// manual, the papers' configs and the notices of the code that it holds, with a
// file of checksums. Run it at the root of a clean checkout:
//
//	go run ./internal/release -out dist
//
// The version is the one that Go takes from git, and one commit gives the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
)

const program = "./cmd/claimgrid"

func main() {
	out := flag.String("out", "dist", "folder for the archives")
	targets := flag.String("targets", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64", "systems to build for")
	flag.Parse()
	log.SetFlags(0)
	if err := release(*out, strings.Split(*targets, ",")); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(out string, targets []string) error {
	var sums []byte
	for _, name := range targets {
		system, processor, ok := strings.Cut(name, "/")
		if !ok {
			return fmt.Errorf("target %q: want SYSTEM/PROCESSOR, as in linux/amd64", name)
		}
		file, content, err := target{system, processor}.archive()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := atomicfile.WriteFile(filepath.Join(out, file), content); err != nil {
			return err
		}
		log.Println(filepath.Join(out, file))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), file)
	}
	return atomicfile.WriteFile(filepath.Join(out, "SHA256SUMS"), sums)
}

type target struct{ system, processor string }

// tool runs the go command for the target.
func (t target) tool(args ...string) ([]byte, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.processor)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return output, nil
}

// archive returns the name and the bytes of the target's archive.
func (t target) archive() (string, []byte, error) {
	binary, err := t.build()
	if err != nil {
		return "", nil, err
	}
	version, committed, err := stamp(binary.content)
	if err != nil {
		return "", nil, err
	}
	notices, err := t.notices()
	if err != nil {
		return "", nil, err
	}
	files, err := manual()
	if err != nil {
		return "", nil, err
	}
	files = append([]file{binary, {"THIRD-PARTY-NOTICES.txt", 0o644, notices}}, files...)

	folder := strings.Join([]string{"claimgrid", version, t.system, t.processor}, "_")
	for i := range files {
		files[i].name = path.Join(folder, files[i].name)
	}
	pack, extension := packTar, ".tar.gz"
	if t.system == "windows" {
		pack, extension = packZip, ".zip"
	}
	var archive bytes.Buffer
	err = pack(&archive, files, committed)
	return folder + extension, archive.Bytes(), err
}

func (t target) build() (file, error) {
	scratch, err := os.MkdirTemp("", "claimgrid-release-")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(scratch)
	binary := file{name: "claimgrid", mode: 0o755}
	if t.system == "windows" {
		binary.name += ".exe"
	}
	place := filepath.Join(scratch, binary.name)
	if _, err := t.tool("build", "-buildvcs=true", "-trimpath", "-ldflags=-s -w", "-o", place, program); err != nil {
		return file{}, err
	}
	binary.content, err = os.ReadFile(place)
	return binary, err
}

// stamp returns the version of a program, and the time of its commit.
func stamp(binary []byte) (version string, committed time.Time, err error) {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return "", committed, err
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			committed, err = time.Parse(time.RFC3339, setting.Value)
			return info.Main.Version, committed, err
		}
	}
	return "", committed, errors.New("the program has no version: build it in a git checkout")
}

// manual returns the files for people to read.
func manual() (files []file, err error) {
	root := os.DirFS(".")
	for _, pattern := range []string{"*.md", "LICENSE", "benchmarks/README.md", "docs/*.*", "docs/*/*.*", "configs/*.toml"} {
		names, _ := fs.Glob(root, pattern) // the patterns are valid
		for _, name := range names {
			content, err := fs.ReadFile(root, name)
			if err != nil {
				return nil, err
			}
			files = append(files, file{name, 0o644, content})
		}
	}
	return files, nil
}

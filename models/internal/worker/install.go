package worker

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/filelock"
	"github.com/claimgrid/claimgrid/internal/tail"
)

//go:generate uv pip compile --quiet --universal --generate-hashes --python-version 3.11 --no-header --no-annotate requirements.in -o requirements.txt

//go:embed requirements.txt claimgrid_worker/*.py
var program embed.FS

// pythons are the versions for which the locked packages are built.
const pythons = ">=3.11,<3.15"

// install has uv make an environment of exactly the locked packages in the
// user's cache folder. It returns the program's folder and the interpreter.
// Each version of the lock file, and of the program, has a folder of its own.
func install(ctx context.Context, notify func(string)) (dir, python string, err error) {
	uv, err := exec.LookPath("uv")
	if err != nil {
		return "", "", fault.Inputf(`provider "local" needs the program uv, which is not on the PATH: ` +
			`install it with "pipx install uv", or see https://docs.astral.sh/uv/getting-started/installation/`)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", "", fault.Fatal(fmt.Errorf("the local worker has no folder to be installed in: %w", err))
	}
	root := filepath.Join(cache, "claimgrid", "worker", digest("requirements.txt"))
	dir, python = filepath.Join(root, digest("claimgrid_worker/*.py")), filepath.Join(root, "env", "bin", "python")
	if runtime.GOOS == "windows" {
		python = filepath.Join(root, "env", "Scripts", "python.exe")
	}
	if err := prepare(ctx, uv, root, dir, python, notify); err != nil {
		return "", "", fault.Fatal(fmt.Errorf("installing the local worker in %s: %w", root, err))
	}
	return dir, python, nil
}

func prepare(ctx context.Context, uv, root, dir, python string, notify func(string)) error {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	locks := filelock.New(filepath.Join(root, "lock"))
	defer locks.Close()
	if err := locks.Check(); err != nil {
		return err
	}
	if err := locks.Wait(ctx, "install"); err != nil {
		return err
	}
	if err := unpack(dir); err != nil {
		return err
	}
	call := func(args ...string) error {
		var output tail.Buffer
		cmd := exec.CommandContext(ctx, uv, args...)
		cmd.Dir, cmd.Stderr = dir, &output
		if err := run(cmd); err != nil {
			return fmt.Errorf("uv %s failed (%w):\n%s", args[0], err, output.LastLines(12))
		}
		return nil
	}
	if _, err := os.Stat(python); err != nil {
		notify("installing PyTorch and transformers for local models, once: this may take 6 GB in " + root)
		env := filepath.Join(root, "env")
		if err := os.RemoveAll(env); err != nil { // its interpreter may have been uninstalled
			return err
		}
		if err := call("venv", "--quiet", "--no-project", "--python", pythons, env); err != nil {
			return err
		}
	}
	// With everything in place, this takes milliseconds and no network.
	return call("pip", "sync", "--quiet", "--require-hashes", "--only-binary", ":all:", "--python", python, "requirements.txt")
}

// unpack writes the files of the program that dir lacks.
func unpack(dir string) error {
	return fs.WalkDir(program, ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if _, absent := os.Stat(path); err != nil || entry.IsDir() || absent == nil {
			return err
		}
		content, _ := program.ReadFile(name)
		return atomicfile.WriteFile(path, content)
	})
}

// digest names the content of the embedded files that match a pattern.
func digest(pattern string) string {
	hash := sha256.New()
	names, _ := fs.Glob(program, pattern)
	for _, name := range names {
		content, _ := program.ReadFile(name)
		fmt.Fprintf(hash, "%s %d\n%s", name, len(content), content)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

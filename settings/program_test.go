package settings_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/settings"
)

var programFolder = map[string]string{
	"mine.py": "import os, features as f\nfrom pkg.rules import (\n  first,\n)\n# the report is made elsewhere\n" +
		"from os import report  # import report\ndef late():\n    import lazy\nimportlib.import_module('plugin')\n",
	"features.py": "from deep import thing\nimport mine\n", "deep.py": "", "lazy.py": "", "plugin.py": "", "report.py": "",
	"pkg/__init__.py": "", "pkg/rules.py": "from . import inner", "pkg/inner.py": "", "pkg/notes.txt": "",
	"src/main.py": "import beside", "src/beside.py": "",
	"run.sh": "exec python3 src/main.py", "main.js": "const u = require('./util');\nimport {\n a } from './other.js'", "util.js": "", "other.js": "",
	"plain": "#!/usr/bin/env python3\nsys.path.insert(0, Path(__file__).parent / 'lib')\nimport far\nrun(['python3', 'deep.py'])", "lib/far.py": "",
	"module.sh": "cd \"$(dirname \"$0\")\"\npython3 -m pkg.rules", "here.sh": "python3 $(dirname \"$0\")/lib/far.py",
	"src/installed/__init__.py": "", "a/b/rooted.py": "sys.path.append(ROOT)\nimport above", "a/above.py": "",
	"weights.json": "", "model/a/b.bin": "", "model/.lock": "", "model/__pycache__/x.pyc": "", "tool": "", "README.md": "",
}

func writeProgramFolder(t *testing.T) string {
	folder := t.TempDir()
	for name, text := range programFolder {
		path := filepath.Join(folder, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAProgramsChecksumCoversJustItsFiles(t *testing.T) {
	const ofMine = "mine.py features.py deep.py lazy.py plugin.py pkg/__init__.py pkg/rules.py pkg/inner.py"
	for _, tc := range []struct{ command, files, want string }{
		{"python3 mine.py", "", ofMine},
		{"python3 -m mine", "", ofMine},
		{"python3 src/main.py --weights=weights.json", "model", "src/main.py src/beside.py weights.json model/a/b.bin"},
		{"./plain", "", "plain lib/far.py deep.py"},
		{"sh run.sh", "", "run.sh src/main.py src/beside.py"},
		{"node main.js", "", "main.js util.js other.js"},
		{"sh -c exec·python3·src/main.py", "", "src/main.py src/beside.py"},
		{"sh -c cd·lib·&&·python3·far.py", "", "lib/far.py"},
		{"python3 -c import·features;·features.main()", "", ofMine},
		{"node -e require('./util')", "", "util.js"},
		{"env PYTHONPATH=lib python3 -mfar", "", "lib/far.py"},
		{"python3 -m installed", "", "src/installed/__init__.py"},
		{"python3 a/b/rooted.py", "", "a/b/rooted.py a/above.py"},
		{"sh module.sh", "", "module.sh pkg/__init__.py pkg/rules.py pkg/inner.py"},
		{"sh here.sh", "", "here.sh lib/far.py"},
		{"make run", "", ""},
		{"./tool weights.json model", "", "tool weights.json"},
	} {
		t.Run(tc.command, func(t *testing.T) {
			program := settings.Program{Command: strings.Fields(tc.command), Files: strings.Fields(tc.files)}
			for i, argument := range program.Command {
				program.Command[i] = strings.ReplaceAll(argument, "·", " ")
			}
			before, err := program.Source(writeProgramFolder(t))
			if err != nil || settings.HasNoFiles(before) != (tc.want == "") {
				t.Fatalf("it has no files: %t (%v)", settings.HasNoFiles(before), err)
			}
			folder := writeProgramFolder(t)
			for name, text := range programFolder {
				_ = os.WriteFile(filepath.Join(folder, name), []byte(text+"\n"), 0o600)
				after, err := program.Source(folder)
				counts := after.SHA256 != before.SHA256
				if err != nil || counts != strings.Contains(" "+tc.want+" ", " "+name+" ") {
					t.Errorf("an edit to %s counts: %t (%v)", name, counts, err)
				}
				_ = os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600)
			}
		})
	}
}

func TestAModuleOnAnAbsolutePathIsWatched(t *testing.T) {
	folder, library := t.TempDir(), t.TempDir()
	_ = os.WriteFile(filepath.Join(folder, "mine.py"), fmt.Appendf(nil, "sys.path.append(%q)\nimport far", library), 0o600)
	sums := map[string]bool{}
	for _, text := range []string{"a", "b"} {
		_ = os.WriteFile(filepath.Join(library, "far.py"), []byte(text), 0o600)
		source, err := settings.Program{Command: []string{"python3", "mine.py"}}.Source(folder)
		if err != nil || sums[source.SHA256] {
			t.Errorf("the edit is not noticed (%v)", err)
		}
		sums[source.SHA256] = true
	}
}

func TestFilesThatAProgramCannotHave(t *testing.T) {
	for name, want := range map[string]string{"absent.json": "absent.json", ".": "holds the config", "..": "holds the config"} {
		_, err := settings.Program{Command: []string{"python3"}, Files: []string{name}}.Source(t.TempDir())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCommandsHaveDistinctLines(t *testing.T) {
	one, other := settings.Program{Command: []string{"sh", "-c", "a b"}}, settings.Program{Command: []string{"sh", "-c", "a", "b"}}
	if one.CommandLine() != `sh -c "a b"` || other.CommandLine() != "sh -c a b" {
		t.Errorf("got %s and %s", one.CommandLine(), other.CommandLine())
	}
}

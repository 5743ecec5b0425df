package examples_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new exported names to testdata/api.txt")

// TestExportedNamesAreThosePromised holds the promise that a program written
// against one release builds with the next. No flag takes a line off the list.
func TestExportedNamesAreThosePromised(t *testing.T) {
	const list = "testdata/api.txt"
	text, err := os.ReadFile(list)
	if err != nil {
		t.Fatal(err)
	}
	exported := exportedNames(t)
	promised := slices.Collect(strings.Lines(strings.ReplaceAll(string(text), "\r", "")))
	for _, line := range promised {
		if !slices.Contains(exported, line) {
			t.Errorf("changed or removed: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(list, []byte(strings.Join(exported, "")), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range exported {
		if !slices.Contains(promised, line) {
			t.Errorf("new, so move it under internal/ or promise it with -update: %s", line)
		}
	}
}

// exportedNames returns a line for each name that another module can use.
func exportedNames(t *testing.T) (lines []string) {
	module := os.DirFS("..")
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if base := entry.Name(); entry.IsDir() && (base == "internal" || base == "testdata" || name != "." && base[0] == '.') {
			return fs.SkipDir
		} else if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.SkipObjectResolution)
		if err != nil || file.Name.Name == "main" {
			return err
		}
		ast.FileExports(file)
		for _, decl := range file.Decls {
			describe(decl, func(member, kind string) { lines = append(lines, fmt.Sprintln(path.Dir(name)+"."+member, kind)) })
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func describe(decl ast.Decl, add func(name, kind string)) {
	if f, ok := decl.(*ast.FuncDecl); ok {
		name := f.Name.Name
		if f.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + name
		}
		if ast.IsExported(name) {
			add(name, spell(f.Type))
		}
		return
	}
	group := decl.(*ast.GenDecl)
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				add(name.Name, group.Tok.String())
			}
		case *ast.TypeSpec:
			s, isStruct := spec.Type.(*ast.StructType)
			if !isStruct {
				add(spec.Name.Name, "type "+spell(spec.Type))
				continue
			}
			add(spec.Name.Name, "struct")
			for _, field := range s.Fields.List {
				if field.Names == nil {
					add(spec.Name.Name, "embeds "+spell(field.Type))
				}
				for _, name := range field.Names {
					add(spec.Name.Name+"."+name.Name, spell(field.Type))
				}
			}
		}
	}
}

// spell writes a type without the names of parameters, which a caller can't depend on.
func spell(typ ast.Expr) string {
	ast.Inspect(typ, func(node ast.Node) bool {
		if f, ok := node.(*ast.FuncType); ok {
			for _, fields := range []*ast.FieldList{f.Params, f.Results} {
				if fields == nil {
					continue
				}
				var bare []*ast.Field
				for _, field := range fields.List {
					bare = append(bare, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
				}
				fields.List = bare
			}
		}
		return true
	})
	return types.ExprString(typ)
}

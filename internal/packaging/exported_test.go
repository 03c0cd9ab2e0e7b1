// Package packaging holds the scripts that install and pack the program, and the checks of what other modules import.
package packaging

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new names to "+promisedFile)

const promisedFile = "testdata/exported.txt"

// TestExportedNamesStay also fails on a name that is not listed, so that none is promised by accident.
func TestExportedNamesStay(t *testing.T) {
	text, err := os.ReadFile(promisedFile)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.Fields(string(text))
	var exported []string
	for _, pkg := range []string{"commands", "partition", "qos", "shell", "sm", "traps"} {
		exported = append(exported, exportedBy(t, pkg)...)
	}
	for _, name := range promised {
		if !slices.Contains(exported, name) {
			t.Errorf("%s is gone, and other modules may use it", name)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, exported...))))
		if err := os.WriteFile(promisedFile, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, name := range exported {
		if !slices.Contains(promised, name) {
			t.Errorf("%s is new: unexport it, or promise it with go test ./internal/packaging -update", name)
		}
	}
}

func exportedBy(t *testing.T, pkg string) (names []string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("..", "..", pkg, "*.go")) // the pattern is sound
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range declaredIn(file) {
			if !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return !token.IsExported(part) }) {
				names = append(names, pkg+"."+name)
			}
		}
	}
	return names
}

// declaredIn lists a file's names, with a method or a field behind its type.
func declaredIn(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			name := node.Name.Name
			if node.Recv != nil {
				name = typeName(node.Recv.List[0].Type) + "." + name
			}
			names = append(names, name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		case *ast.TypeSpec:
			names = append(names, withMembers(node.Name.Name, node.Type)...)
		default:
			return true
		}
		return false
	})
	return names
}

func withMembers(name string, typ ast.Expr) []string {
	var members []*ast.Field
	switch typ := typ.(type) {
	case *ast.StructType:
		members = typ.Fields.List
	case *ast.InterfaceType:
		members = typ.Methods.List
	}
	names := []string{name}
	for _, member := range members {
		if member.Names == nil {
			names = append(names, name+"."+typeName(member.Type))
		}
		for _, own := range member.Names {
			names = append(names, withMembers(name+"."+own.Name, member.Type)...)
		}
	}
	return names
}

// typeName gives T for *T, pkg.T and T[P].
func typeName(typ ast.Expr) string {
	name, _, _ := strings.Cut(types.ExprString(typ), "[")
	return name[strings.LastIndexAny(name, "*.")+1:]
}

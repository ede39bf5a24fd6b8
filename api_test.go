package roamcheck_test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/roamcheck/roamcheck"

// publicPackages loads the packages that users can import.
func publicPackages(t *testing.T) (public []*types.Package) {
	out, err := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}",
		".", "./spec/...", "./traces/...", "./checker", "./results", "./program", "./fuzz/...", "./report", "./cli", "./impl").Output()
	if err != nil {
		t.Fatal(err)
	}
	compiled := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for path := range compiled {
		if strings.HasPrefix(path, module) && !strings.Contains(path, "/internal/") {
			pkg, err := loader.Import(path)
			if err != nil {
				t.Fatal(err)
			}
			public = append(public, pkg)
		}
	}
	return public
}

// A package imports none that is listed after it, and no algorithm.
func TestImportsRunOneWay(t *testing.T) {
	var layers []string
	for _, layer := range []string{
		"spec/step", "internal/engine/canon", "internal/engine/watchdog", "internal/engine/semantics", "internal/engine/determinism", "internal/engine/memo",
		"internal/engine/coverage", "internal/engine/parallel", "internal/engine/stateset", "internal/engine/graph", "internal/engine/liveness", "internal/engine/steps",
		"spec", "spec/reliable",
		"internal/viewer", "traces", "results", "internal/engine/record", "internal/engine/verdict",
		"internal/engine/sched", "internal/engine/shrink",
		"internal/program/seeded", "internal/program/overlay", "internal/program/cover", "internal/program/rebuild", "internal/program/kernel", "internal/program/plan",
		"internal/program/wire", "internal/program/director", "internal/program/reentry", "internal/program/runner", "program",
		"traces/replay", "internal/engine/search", "checker", "internal/campaign", "fuzz", "report", "", "fuzz/rapidcheck", "internal/explorer", "cli",
	} {
		layers = append(layers, path.Join(module, layer))
	}
	out, err := exec.Command("go", append([]string{"list", "-f", `{{.ImportPath}} {{join .Imports " "}}`}, layers...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(line)
		for _, imported := range names[1:] {
			if slices.Index(layers, imported) > slices.Index(layers, names[0]) || strings.HasPrefix(imported, module+"/impl") {
				t.Errorf("%s imports %s", names[0], imported)
			}
		}
	}
}

// members lists the exported fields and methods of a type, with those that it embeds.
func members(of types.Type) (found []types.Object) {
	for selection := range types.NewMethodSet(types.NewPointer(of)).Methods() {
		found = append(found, selection.Obj())
	}
	if pointer, ok := of.(*types.Pointer); ok {
		of = pointer.Elem()
	}
	if fields, ok := of.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			found = append(found, field)
			if field.Embedded() {
				found = append(found, members(field.Type())...)
			}
		}
	}
	return found
}

// Users cannot name an internal type, unless a public package gives it an alias.
func TestPublicAPINamesNoInternalType(t *testing.T) {
	aliased := map[string]bool{}
	var api []types.Object
	for _, pkg := range publicPackages(t) {
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			api = append(api, object)
			if named, ok := object.(*types.TypeName); ok && named.Exported() {
				aliased[types.Unalias(named.Type()).String()] = true
				api = append(api, members(named.Type())...)
			}
		}
	}
	internal := regexp.MustCompile(regexp.QuoteMeta(module) + `/internal/[\w/]+\.\w+`)
	for _, object := range api {
		shown := object.Type()
		if _, isType := object.(*types.TypeName); isType {
			shown = types.Unalias(shown)
		}
		for _, name := range internal.FindAllString(shown.String(), -1) {
			if object.Exported() && !aliased[name] {
				t.Errorf("%v names %s", object, name)
			}
		}
	}
}

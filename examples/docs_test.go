// Package examples_test keeps the documentation true to the examples.
package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// words reads a file with each run of white space as one space.
func words(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(text)), " ")
}

// Each block of Go in these pages is quoted from an example, which go test compiles and runs.
func TestDocsQuoteTheExamples(t *testing.T) {
	paths, _ := filepath.Glob("*/*.go") // the pattern is well formed
	var sources []string
	for _, path := range paths {
		sources = append(sources, words(t, path))
	}
	for _, page := range []string{"tutorial.md", "go-test.md", "../README.md"} {
		blocks := regexp.MustCompile("```go (.*?) ```").FindAllStringSubmatch(words(t, filepath.Join("..", "docs", page)), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no code", page)
		}
		for _, block := range blocks {
			if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, block[1]) }) {
				t.Errorf("%s has code that is in no example: %s", page, block[1])
			}
		}
	}
}

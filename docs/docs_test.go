// Package docs_test keeps the manual true, and takes its pictures.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	code        = regexp.MustCompile("```go (.*?) ```")
	fenced      = regexp.MustCompile("(?s)```.*?```")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func anchors(page string) (names []string) {
	for _, h := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return names
}

func matching(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern) // the patterns are well formed
		paths = append(paths, found...)
	}
	return paths
}

var pages = matching("*.md", "../*.md")

// Each block of Go is quoted from an example, which go test compiles and runs.
func TestCodeIsQuotedFromExamples(t *testing.T) {
	words := func(path string) string { return strings.Join(strings.Fields(read(t, path)), " ") }
	var sources []string
	for _, path := range matching("../*example_test.go", "../examples/*/*.go", "../*/example*_test.go", "../*/*/example*_test.go", "../internal/*/*/example*_test.go") {
		sources = append(sources, words(path))
	}
	for _, page := range pages {
		for _, block := range code.FindAllStringSubmatch(words(page), -1) {
			if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, block[1]) }) {
				t.Errorf("%s has code that is in no example: %s", page, block[1])
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages {
		for _, l := range link.FindAllStringSubmatch(fenced.ReplaceAllString(read(t, page), ""), -1) {
			target := page
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(page), l[1])
			}
			if _, err := os.Stat(target); err != nil || l[2] != "" && !slices.Contains(anchors(read(t, target)), l[2]) {
				t.Errorf("%s has a broken link: %s", page, l[0])
			}
		}
	}
}

package cover

import (
	"encoding/binary"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/roamcheck/roamcheck/results"
)

// ProfileName is the file in which the seeded runtime leaves a profile, beside Go's other files of coverage.
const ProfileName = "profile"

// A Profile says which blocks were reached. For each package it holds a varint for
// each block: twice the number of its statements, plus 1 if it was reached.
// That is small enough for the file of a shard.
type Profile map[string][]byte

// Parse reads the format of go test -coverprofile. After the mode it has a line for each block, such as
//
//	example.com/store/log.go:12.30,14.2 3 1
//
// with the number of statements and then the count.
func Parse(text []byte) (mode string, _ Profile, _ error) {
	first, blocks, _ := strings.Cut(string(text), "\n")
	p := Profile{}
	for line := range strings.Lines(blocks) {
		colon := strings.LastIndexByte(line, ':')
		fields := strings.Fields(line[colon+1:])
		if colon < 0 || len(fields) != 3 {
			return "", nil, fmt.Errorf("%q is no line of a coverage profile", line)
		}
		statements, err := strconv.ParseUint(fields[1], 10, 32)
		if err != nil {
			return "", nil, err
		}
		block := 2 * statements
		if fields[2] != "0" {
			block++
		}
		pkg := path.Dir(line[:colon])
		p[pkg] = binary.AppendUvarint(p[pkg], block)
	}
	return strings.TrimPrefix(first, "mode: "), p, nil
}

func blocksIn(encoded []byte) (blocks []uint64) {
	for {
		block, size := binary.Uvarint(encoded)
		if size <= 0 {
			return blocks
		}
		blocks = append(blocks, block)
		encoded = encoded[size:]
	}
}

// Union returns what any of some profiles has reached. It reports false if they are of different code.
func Union(profiles ...Profile) (Profile, bool) {
	if len(profiles) == 0 {
		return nil, true
	}
	union := Profile{}
	for pkg, encoded := range profiles[0] {
		blocks := blocksIn(encoded)
		for _, p := range profiles[1:] {
			others := blocksIn(p[pkg])
			if len(p) != len(profiles[0]) || !slices.EqualFunc(blocks, others, func(a, b uint64) bool { return a/2 == b/2 }) {
				return nil, false
			}
			for i := range blocks {
				blocks[i] |= others[i]
			}
		}
		for _, block := range blocks {
			union[pkg] = binary.AppendUvarint(union[pkg], block)
		}
	}
	return union, true
}

// Summary counts the statements of each package.
func (p Profile) Summary() (packages []results.Package) {
	for _, pkg := range slices.Sorted(maps.Keys(p)) {
		counted := results.Package{Path: pkg}
		for _, block := range blocksIn(p[pkg]) {
			counted.Statements += int(block / 2)
			counted.Reached += int(block / 2 * (block % 2))
		}
		if counted.Statements > 0 {
			packages = append(packages, counted)
		}
	}
	return packages
}

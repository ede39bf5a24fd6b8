// Package cover measures which of the user's statements the runs of programs reach.
//
// Go's own cover tool instruments the binary of the runs. Each run saves its raw
// counters as it ends, even by a fatal error, and the parent adds them up. Then one
// more child takes the sum for its own counters, and has Go's runtime write them
// out: as a profile, and as the files that go test and go tool covdata read.
package cover

import (
	"encoding/binary"
	"iter"
	"math"
)

// Counters is a copy of all the counters in a binary. A function that has run has
// a header, which starts with its number of blocks, and then a counter for each
// block. The words of all other functions are 0.
type Counters []uint32

const headerWords = 3

// Decode reads the bytes that a run has saved.
func Decode(data []byte) Counters {
	c := make(Counters, len(data)/4)
	_, _ = binary.Decode(data, binary.NativeEndian, []uint32(c)) // the data is long enough
	return c
}

// Encode is the inverse of [Decode].
func (c Counters) Encode() []byte {
	data, _ := binary.Append(nil, binary.NativeEndian, []uint32(c)) // the type has a fixed size
	return data
}

// Reached yields the index of each block that has run. In one binary, an index always means the same block.
func (c Counters) Reached() iter.Seq[int] {
	return func(yield func(int) bool) {
		blocksFrom, end := 0, 0
		for i, word := range c {
			switch {
			case word == 0:
			case i >= end:
				blocksFrom = i + headerWords
				end = blocksFrom + int(word)
			case i >= blocksFrom && !yield(i):
				return
			}
		}
	}
}

// Add adds the counters of another run of the same binary.
func (c *Counters) Add(other Counters) {
	if len(*c) < len(other) {
		*c = append(*c, make(Counters, len(other)-len(*c))...)
	}
	sum := *c
	for i := range other.Reached() {
		sum[i] += min(other[i], math.MaxUint32-sum[i])
	}
	// This brings in the headers of the functions that are new, and changes no counter.
	for i, word := range other {
		sum[i] = max(sum[i], word)
	}
}

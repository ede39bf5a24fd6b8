package checker

import "unsafe"

// A block is a zeroed array. A large one lies outside the Go heap where the
// system allows, so that it costs nothing until touched and is freed at once.
type block[T uint32 | uint64] struct {
	data   []T
	mapped []byte
}

const smallestMapping = 1 << 20

func allocate[T uint32 | uint64](n int) block[T] {
	if size := n * int(unsafe.Sizeof(T(0))); size >= smallestMapping {
		if mapped := mapMemory(size); mapped != nil {
			return block[T]{unsafe.Slice((*T)(unsafe.Pointer(&mapped[0])), n), mapped}
		}
	}
	return block[T]{data: make([]T, n)}
}

func (b *block[T]) free() {
	if b.mapped != nil {
		unmapMemory(b.mapped)
	}
	*b = block[T]{}
}
